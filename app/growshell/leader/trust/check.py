"""Asking the model, apart from its pick, whether a call is right for a request."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growshell.models.interface import Prompt, Reply
from growshell.prompts import render
from growshell.shell import Shell


class Claim(NamedTuple):
    """That a call serves a request."""

    request: str
    function: str
    description: str
    arguments: Mapping[str, object]
    background: Sequence[str] = ()

    @property
    def call(self) -> str:
        return f"{self.function}({', '.join(f'{name}={value!r:.200}' for name, value in self.arguments.items())})"


def chance_of(shell: Shell, claim: Claim) -> float:
    """The probability of a yes. Where the server gives no probabilities, it is 1 or 0."""
    tokens = 20 if shell.model.remote else 1
    (reply,) = shell.model.replies([Prompt("check", render("check", claim=claim), tokens, probabilities=True)])
    yes, no = _share(reply, "yes"), _share(reply, "no")
    return yes / (yes + no) if yes else 0.0


def _share(reply: Reply, word: str) -> float:
    if not reply.first_token:
        return float(reply.text.strip(" *\n").lower().startswith(word))
    return sum(chance for token, chance in reply.first_token.items() if token.strip().lower() == word)
