"""The user says that the last result was wrong: mend the code, or forget the phrasing that led to the wrong code."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from growshell.data_manager.phrasings.spans import shape
from growshell.data_manager.state.conversations import Turn
from growshell.errors import BadInput, CapabilityFailed, Declined, ModelUnavailable
from growshell.evolution.correct import Complaint, corrected
from growshell.evolution.next_version import Unsure, changeable
from growshell.front import Question
from growshell.gate.proposal import Proposal
from growshell.gate.rows import rows_in
from growshell.gate.submit import submit
from growshell.leader.building import build
from growshell.leader.proof import is_provable, rivals_for
from growshell.leader.request import Request
from growshell.leader.reusing import run_and_remember
from growshell.leader.routing import Stored, shortlist
from growshell.leader.understanding import understand
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import Piped, bind
from growshell.runner.arguments.conversion import convert
from growshell.runner.arguments.written import unwritten
from growshell.runner.call import Call, find_function
from growshell.runner.data import read_data
from growshell.runner.pending import perform_or_hold
from growshell.runner.replay import data_left, hidden_call, keeps_data, replay, stored_subject
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.testfile import test_sources

_USES_SEARCHED = 5_000


class LastCall(NamedTuple):
    time: float
    request: str
    route: str | None
    call: Call


def last_call(shell: Shell, turn: Turn | None = None) -> LastCall | None:
    """The conversation's last call, unless a `run` came after it; with no conversation, the ledger's."""
    ran = (None, CapabilityFailed.kind)
    uses = (use for use in shell.ledger.recent(200) if use.function and (use.error and use.error.split(":")[0]) in ran)
    use = next(uses, None)
    last = turn if turn and not (use and use.request.startswith("/") and use.time > turn.time) else use
    if not (last and last.capability and last.function):
        return None
    return LastCall(last.time, last.request, last.route, Call(last.capability, last.function, last.arguments or {}))


def correct(shell: Shell, last: LastCall, value: object, piped: bytes = b"") -> Outcome:
    """`value` is the right result, as text or JSON. The input of a call that was piped must be `piped` again."""
    complaint = _complaint(shell, last, value, piped)
    call = last.call._replace(arguments=complaint.given)
    subject, data = stored_subject(shell, complaint.entry), read_data(shell.home, call.capability)
    real = hidden_call(complaint.function.signature, complaint.arguments, data)
    (cell,) = replay(shell, subject, [replace(complaint.test(real.source), given=real.given)])
    if keeps_data(complaint.function.signature) and not cell.crashed and rows_in(data_left(cell)) != rows_in(data):
        raise Declined(
            f"That call changes the data of {call.capability}, so it cannot be made again to test it. "
            f"Take it back with `growshell undo`, and say what is wrong: growshell revise {call.capability} WISH"
        )
    if not cell.crashed and same_value(cell.returned, (complaint.expected,)):
        return Outcome("answered", result=f"{call} gives that already. Nothing was changed.")
    # A result that only rounds to the user's value was wrong to them, so they meant the value exactly.
    complaint = complaint._replace(rounded=not cell.passed)
    doubtful = _was_routed(shell, last)
    if doubtful and (rival := _rival(shell, last, complaint)):
        _forget(shell, last)
        return run_and_remember(shell, Request(last.request, piped), rival)
    changeable(shell, call.capability)
    try:
        version, cautions, _, overturned = corrected(shell, complaint)
    except Unsure as unsure:
        hint = " If it was the wrong capability for the request: growshell correct --routing" * doubtful
        raise Declined(f"{unsure}{hint}") from None
    if doubtful and 2 * overturned > len(test_sources(shell.text(complaint.entry.tests_path))) > 1:
        return reroute(shell, last, piped)  # what gives that result is another function altogether
    summary, expectation = f"Correct {call.capability}: {call.function}", f"{call} gives {complaint.expected!r:.200}."
    submit(shell, Proposal((version,), summary, last.request, expectation=expectation, cautions=cautions))
    return perform_or_hold(shell, call)._replace(route="revised")


def reroute(shell: Shell, last: LastCall, piped: bytes = b"") -> Outcome:
    """Forget the phrasing, and serve the request again without the function that it reached."""
    if last.request.startswith("/") or last.route == "revised":
        raise BadInput(f"No phrasing led to {last.call.capability}. Give the right result: growshell correct VALUE")
    _forget(shell, last)
    request, reason = Request(last.request, piped), ""
    with suppress(ModelUnavailable):
        try:
            if (piped or "-" not in last.call.arguments.values()) and (job := understand(shell, request).job):
                others = [each for each in shortlist(shell, request) if _call_of(each, {})[:2] != last.call[:2]]
                return build(shell, request, job, rivals_for(shell, job, None, others), others)
        except Declined as error:
            reason = str(error)
    told = f"That phrasing no longer leads to {last.call.capability}. Ask again, in other words if need be."
    return Outcome("answered", result=told, notes=(reason,) * bool(reason))


def asked_value(shell: Shell, last: LastCall) -> str:
    answer = shell.ask(Question(f"What should {last.call} give?", (), approvable=False))
    if not answer:
        raise BadInput("Nothing was changed, for want of the right result. Give it: growshell correct VALUE")
    return answer


def _complaint(shell: Shell, last: LastCall, value: object, piped: bytes) -> Complaint:
    entry, function = find_function(shell, f"{last.call.capability}.{last.call.function}")
    if "-" in last.call.arguments.values() and not piped:
        raise BadInput("The input of that call was piped, and is not kept. Pipe it into `growshell correct` again.")
    given = {name: Piped(piped) if each == "-" else each for name, each in last.call.arguments.items()}
    try:
        arguments = bind(function.signature, given, shell.home)
    except BadInput as error:
        raise BadInput(f"The last call cannot be made again from here. {error}") from None
    passed_on = frozenset(unwritten(given, last.request) if not last.request.startswith("/") else ())
    return Complaint(entry, function, given, arguments, _typed(function.signature.returns, value), passed_on)


def _typed(annotation: str, value: object) -> object:
    """As the function's type of result reads it; else as JSON, since the type may be what is wrong."""
    with suppress(BadInput):
        wanted = parse_type(annotation)
        if not (wanted.is_path or wanted.is_rows or wanted.kind in ("any", "list", "dict", "union")):
            return convert(wanted, value, None)
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def _was_routed(shell: Shell, last: LastCall) -> bool:
    """Whether the words were taken to mean a capability that was not built for them."""
    return (
        last.route == "reused"
        and not last.request.startswith("/")
        and not any(
            (use.route, use.capability) == ("built", last.call.capability) and shape(use.request) == shape(last.request)
            for use in shell.ledger.recent(_USES_SEARCHED)
        )
    )


def _rival(shell: Shell, last: LastCall, complaint: Complaint) -> Call | None:
    """The one other stored function that gives the expected result for the same values. Yes or no proves too little."""
    found = []
    for stored in shortlist(shell, Request(last.request)) if not isinstance(complaint.expected, bool) else ():
        signature = stored.function.signature
        names = [parameter.name for parameter in signature.inputs]
        values = [
            complaint.given[each.name] for each in complaint.function.signature.inputs if each.name in complaint.given
        ]
        call = _call_of(stored, dict(zip(names, values, strict=False)))
        if call[:2] != last.call[:2] and len(values) <= len(names) and is_provable(shell, stored):
            with suppress(BadInput):
                real = hidden_call(signature, bind(signature, call.arguments, shell.home), {})
                test = replace(complaint.test(real.source), given=real.given)
                found += [call] * replay(shell, stored_subject(shell, stored.entry), [test])[0].passed
    return found[0] if len(found) == 1 else None


def _call_of(stored: Stored, arguments: Mapping[str, Any]) -> Call:
    return Call(stored.entry.name, stored.function.signature.name, arguments)


def _forget(shell: Shell, last: LastCall) -> None:
    shell.phrasings.forget(last.request)
    shell.notice(f"That request should not have reached {last.call.capability}, so the phrasing is forgotten.")
