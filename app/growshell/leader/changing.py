"""A request to change an earlier job: a revision, a correction, or a fault of routing."""

import re
import time
from collections.abc import Sequence
from typing import Any

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.search.words import stems
from growshell.errors import BadInput, Declined
from growshell.leader.consulting import consult
from growshell.leader.correcting import LastCall, asked_value, correct, last_call, reroute
from growshell.leader.grounding import is_written
from growshell.leader.request import Request
from growshell.leader.revising import revise
from growshell.leader.routing import Stored
from growshell.models.interface import Prompt
from growshell.outcome import Outcome
from growshell.prompts import render
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import missing
from growshell.runner.call import find_function
from growshell.runner.pending import perform_or_hold
from growshell.runner.replay import keeps_data
from growshell.shell import Shell

_RECENT_SECONDS = 3600
"""How long "that" may mean a call that was no part of this conversation."""
_CORRECTION = re.compile(
    r"(?:no\W+)?(?:(?:that|this|it)(?:['’]?s| is| was) )?(?:wrong|incorrect|not right|no)\W+"
    r"(?:(?:it|that|the \w+) )?(?:should (?:be|have been|give|return)|is)\s+"
    r"""(?:"(?P<double>.*)"|'(?P<single>.*)'|(?P<bare>[\[{].*[\]}]|\S*[^\s.!]))[.!]*""",
    re.IGNORECASE | re.DOTALL,
)
_WAYS = "Name what is to change: `growshell revise NAME WISH`, or for the last result `growshell correct VALUE`."


def is_plain_correction(request: Request) -> bool:
    """Whether the words, as in "that's wrong, it should be 42", need no model to be understood."""
    return not request.whole and bool(_CORRECTION.fullmatch(request.text))


def change(shell: Shell, request: Request, offered: Sequence[Stored]) -> Outcome:
    last = last_call(shell, request.last)
    if last and not request.last and time.time() - last.time > _RECENT_SECONDS:
        last = None
    if plain := _CORRECTION.fullmatch(request.text):
        if last is None:
            raise Declined("There is no recent result to correct. Make the request again first.")
        return correct(shell, last, plain[plain.lastgroup or 0], request.piped)
    targets = _targets(shell, request, offered, last)
    if not targets:
        raise Declined(f"Nothing in the library seems to be what that would change. {_WAYS}")
    reply = _understood(shell, request, targets, last)
    if last and reply["kind"] == "routing":
        return reroute(shell, last, request.piped)
    if last and reply["kind"] == "correct":
        value = reply.get("result")
        stated = isinstance(value, bool) or (value is not None and is_written(value, request.text))
        return correct(shell, last, value if stated else asked_value(shell, last), request.piped)
    if reply["kind"] != "revise":
        raise Declined(f"It is not clear what that would change. {_WAYS}")
    outcome = revise(shell, reply["module"], request.text)
    if last and last.call.capability == outcome.capability and _is_harmless(shell, last):
        return perform_or_hold(shell, last.call)._replace(route="revised")
    return outcome


def _targets(shell: Shell, request: Request, offered: Sequence[Stored], last: LastCall | None) -> dict[str, Entry]:
    """The capability that was just used, and those that the words speak of. A small model would pick any."""
    said = set(stems(request.text)) - {"add", "chang", "make"}
    named = [
        stored.entry for stored in offered if said & set(stems(f"{stored.entry.name} {stored.function.signature.name}"))
    ]
    recent = shell.index.named(last.call.capability) if last else []
    return {entry.name: entry for entry in [*recent, *named]}


def _understood(shell: Shell, request: Request, targets: dict[str, Entry], last: LastCall | None) -> dict[str, Any]:
    fields: dict[str, dict[str, Any]] = {"revise": {"module": {"enum": list(targets)}}, "none": {}}
    fields |= {"correct": {"result": {}}, "routing": {}} if last else {}
    options = [
        {"type": "object", "properties": {"kind": {"const": kind}} | more, "required": ["kind", *more]}
        | {"additionalProperties": False}
        for kind, more in fields.items()
    ]

    def read(reply: dict[str, Any], _: bool) -> dict[str, Any]:
        if str(reply.get("kind")) not in fields:
            raise BadInput(f'"kind" must be one of {", ".join(fields)}')
        if reply["kind"] == "revise" and str(reply.get("module")) not in targets:
            raise BadInput(f'"module" must be one of {", ".join(targets)}')
        return reply

    messages = render("change", modules=targets.values(), last=last, request=request.text)
    return consult(shell, Prompt("change", messages, 100 + len(request.text), schema={"anyOf": options}), read, tries=2)


def _is_harmless(shell: Shell, last: LastCall) -> bool:
    """Whether the call can be made again unasked, to show the new result."""
    entry, function = find_function(shell, f"{last.call.capability}.{last.call.function}")
    signature = function.signature
    acts = keeps_data(signature) or "requests" in entry.dependencies
    acts |= any(parse_type(parameter.annotation).is_path for parameter in signature.inputs)
    return not acts and "-" not in last.call.arguments.values() and not missing(signature, last.call.arguments)
