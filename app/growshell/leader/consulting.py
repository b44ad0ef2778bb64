"""Asking the model for JSON, until it gives some that can be used."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from growshell.errors import BadInput, Declined
from growshell.models.interface import Message, Prompt
from growshell.shell import Shell

T = TypeVar("T")


class Misunderstood(Declined):
    kind = "misunderstood"


class Hint(Exception):
    """Ask afresh with this among the notes. Shown its own reply and a correction, a small model mostly repeats it."""


def consult(shell: Shell, prompt: Prompt, read: Callable[[dict[str, Any], bool], T], tries: int) -> T:
    """What `read` makes of the reply. It raises BadInput to send the model back, and is told of the last try."""
    asked, problem = prompt, ""
    for attempt in range(1, tries + 1):
        (reply,) = shell.model.replies([asked])
        try:
            if reply.problem:
                raise BadInput(reply.problem)
            return read(_object_in(reply.text), attempt == tries)
        except Hint as hint:
            *earlier, last = prompt.messages
            asked = replace(prompt, messages=(*earlier, Message("user", f"({hint})\n{last.content}")), seed=attempt)
            continue
        except BadInput as error:
            problem = str(error).rstrip(".")
        correction = Message("user", f"That is wrong: {problem[:400]}. Reply again with the corrected JSON.")
        messages = (*prompt.messages, Message("assistant", reply.text[:1000] or "{}"), correction)
        asked = replace(prompt, messages=messages, temperature=0.4, seed=attempt)
    raise Misunderstood(
        f"The model gave no usable account of the request: {problem}. Rephrase it, or try a stronger model."
    )


def _object_in(text: str) -> dict[str, Any]:
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise BadInput("the reply is not a JSON object") from None
    return found
