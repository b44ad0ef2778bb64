"""Yes-or-no questions, which a small model answers far better than it picks among actions."""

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
    return _chance_of_yes(shell, "check", claim=claim)


def is_general(shell: Shell, request: str) -> bool:
    """Whether a job on a table would suit other tables too, and so is worth a capability."""
    return _chance_of_yes(shell, "general", request=request) > 0.5


def is_used_as_path(shell: Shell, request: str, word: str) -> bool:
    """In doubt it is: a request cannot be served without a folder that it needs."""
    return _chance_of_yes(shell, "path", request=request, word=word) > 0.4


def _chance_of_yes(shell: Shell, purpose: str, **values: object) -> float:
    """Where the server gives no probabilities, it is 1 or 0."""
    tokens = 20 if shell.model.remote else 1
    (reply,) = shell.model.replies([Prompt(purpose, render(purpose, **values), tokens, probabilities=True)])
    yes, no = _share(reply, "yes"), _share(reply, "no")
    return yes / (yes + no) if yes else 0.0


def _share(reply: Reply, word: str) -> float:
    if not reply.first_token:
        return float(reply.text.strip(" *\n").lower().startswith(word))
    return sum(chance for token, chance in reply.first_token.items() if token.strip().lower() == word)
