"""The user says that the last result was wrong: mend the code, or forget the phrasing that led to the wrong code."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from growshell.data_manager.phrasings.spans import shape
from growshell.data_manager.state.computations import object_to
from growshell.data_manager.state.conversations import Turn
from growshell.data_manager.state.ledger import Use
from growshell.errors import BadInput, CapabilityFailed, Declined
from growshell.evolution.harness.cases import note_correction
from growshell.evolution.next_version import Unchanged, changeable
from growshell.evolution.wrong_result import Complaint, corrected
from growshell.gate.proposal import Proposal
from growshell.gate.rows import rows_in
from growshell.gate.submit import submit
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import Piped, bind
from growshell.runner.arguments.conversion import convert
from growshell.runner.arguments.written import is_written, unwritten
from growshell.runner.call import Call, find_function
from growshell.runner.data import read_data
from growshell.runner.functions import StoredFunction, functions_of, is_repeatable
from growshell.runner.pending import perform_or_hold
from growshell.runner.replay import data_left, hidden_call, replay, stored_subject
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.matrix import Cell
from growshell_validators.testfile import test_sources

_LATEST_USES = 200
_USES_SEARCHED = 5_000


class LastCall(NamedTuple):
    time: float
    request: str
    route: str | None
    call: Call

    @property
    def was_named(self) -> bool:
        """Whether the user ran it by its name, so that no model chose it."""
        return self.request.startswith("/")


class Misrouted(Declined):
    """The request reached the wrong function. Its phrasing is forgotten, and it is to be served again."""

    def __init__(self, last: LastCall) -> None:
        super().__init__(
            f"That phrasing no longer leads to {last.call.capability}. Ask again, in other words if need be."
        )
        self.last = last


class NothingToMend(Declined):
    def __init__(self) -> None:
        super().__init__("The last result came from no capability. Ask again, and say more exactly what you want.")


def last_call(shell: Shell, objection: str, turn: Turn | None = None) -> LastCall | None:
    """The conversation's last call, unless a `run` came after it; with no conversation, the user's last of all.

    If the last result was computed instead, the `objection` is kept with its program.
    """
    use = next((use for use in shell.ledger.recent(_LATEST_USES) if _gave_the_user_a_result(use)), None)
    if use and not use.function:
        object_to(shell.home, use.request, objection)
        raise NothingToMend
    ran_since = turn and use and use.request.startswith("/") and use.time > turn.time
    last = use if turn is None or ran_since else turn
    if not (last and last.capability and last.function):
        return None
    return LastCall(last.time, last.request, last.route, Call(last.capability, last.function, last.arguments or {}))


def _gave_the_user_a_result(use: Use) -> bool:
    ran = use.error is None or use.error.startswith(CapabilityFailed.kind)
    return bool(use.function or use.route == "computed") and ran and not use.scheduled


def correct(shell: Shell, last: LastCall, value: object, piped: bytes = b"") -> Outcome:
    """`value` is the right result, as text or JSON. The input of a call that was piped must be `piped` again."""
    complaint = _complaint(shell, last, value, piped)
    call = last.call._replace(arguments=complaint.given)
    cell = _as_it_is(shell, complaint)
    if not cell.crashed and same_value(cell.returned, (complaint.expected,)):
        return Outcome("answered", result=f"{call} gives that already. Nothing was changed.")
    # A result that only rounds to the user's value was wrong to them, so they meant the value exactly.
    complaint = complaint._replace(rounded=not cell.passed)
    routed = _was_routed(shell, last)
    if routed and (other := _other_function(shell, last, complaint)):
        _forget(shell, last)
        values = [value for value in last.call.arguments.values() if value != "-"]
        as_given = dict(zip(other.arguments, last.call.arguments.values(), strict=False))
        shell.phrasings.remember(last.request, *other[:2], as_given, replayable=is_written(values, last.request))
        return perform_or_hold(shell, other)
    changeable(shell, call.capability)
    try:
        version, cautions, _, overturned = corrected(shell, complaint)
    except Unchanged as unchanged:
        if routed:
            hint = "If it was the wrong capability for the request: growshell correct --routing"
            raise Declined(f"{unchanged} {hint}") from None
        raise
    stored_tests = len(test_sources(shell.text(complaint.entry.tests_path)))
    if routed and stored_tests > 1 and 2 * overturned > stored_tests:
        raise misrouted(shell, last)  # what gives that result is another function altogether
    summary, expectation = f"Correct {call.capability}: {call.function}", f"{call} gives {complaint.expected!r:.200}."
    submit(shell, Proposal((version,), summary, last.request, expectation=expectation, cautions=cautions))
    stands_alone = not last.was_named and is_written(list(call.arguments.values()), last.request)
    stored = StoredFunction(complaint.entry, complaint.function)
    if stands_alone and is_repeatable(shell, stored) and not stored.takes_files:
        note_correction(shell, last.request, complaint.expected)
    return perform_or_hold(shell, call)._replace(route="revised")


def misrouted(shell: Shell, last: LastCall) -> Misrouted:
    """Forget the phrasing of the last request."""
    if last.was_named or last.route == "revised":
        raise BadInput(f"No phrasing led to {last.call.capability}. Give the right result: growshell correct VALUE")
    _forget(shell, last)
    return Misrouted(last)


def _as_it_is(shell: Shell, complaint: Complaint) -> Cell:
    """The stored code on the user's test."""
    name, signature = complaint.entry.name, complaint.function.signature
    data = read_data(shell.home, name)
    real = hidden_call(signature, complaint.arguments, data)
    test = replace(complaint.test(real.source), given=real.given)
    (cell,) = replay(shell, stored_subject(shell, complaint.entry), [test])
    if signature.keeps_data and not cell.crashed and rows_in(data_left(cell)) != rows_in(data):
        raise Declined(
            f"That call changes the data of {name}, so it cannot be made again to test it. "
            f"Take it back with `growshell undo`, and say what is wrong: growshell revise {name} WISH"
        )
    return cell


def _complaint(shell: Shell, last: LastCall, value: object, piped: bytes) -> Complaint:
    entry, function = find_function(shell, f"{last.call.capability}.{last.call.function}")
    if "-" in last.call.arguments.values() and not piped:
        raise BadInput("The input of that call was piped, and is not kept. Pipe it into `growshell correct` again.")
    given = {name: Piped(piped) if each == "-" else each for name, each in last.call.arguments.items()}
    try:
        arguments = bind(function.signature, given, shell.home)
    except BadInput as error:
        raise BadInput(f"The last call cannot be made again from here. {error}") from None
    passed_on = frozenset(() if last.was_named else unwritten(given, last.request))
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
    if last.route != "reused" or last.was_named:
        return False
    builds = [use for use in shell.ledger.recent(_USES_SEARCHED) if use.route == "built"]
    return not any(
        use.capability == last.call.capability and shape(use.request) == shape(last.request) for use in builds
    )


def _other_function(shell: Shell, last: LastCall, complaint: Complaint) -> Call | None:
    """The one other stored function that gives the expected result for the same values. Yes or no proves too little."""
    if isinstance(complaint.expected, bool):
        return None
    values = [
        complaint.given[each.name] for each in complaint.function.signature.inputs if each.name in complaint.given
    ]
    found = []
    for stored in functions_of(shell.search.shortlist(last.request)):
        names = [parameter.name for parameter in stored.signature.inputs]
        call = Call(stored.entry.name, stored.signature.name, dict(zip(names, values, strict=False)))
        fits = call[:2] != last.call[:2] and len(values) <= len(names) and is_repeatable(shell, stored)
        if fits and _gives_what_is_expected(shell, stored, call, complaint):
            found.append(call)
    return found[0] if len(found) == 1 else None


def _gives_what_is_expected(shell: Shell, stored: StoredFunction, call: Call, complaint: Complaint) -> bool:
    try:
        real = hidden_call(stored.signature, bind(stored.signature, call.arguments, shell.home), {})
    except BadInput:
        return False
    test = replace(complaint.test(real.source), given=real.given)
    return replay(shell, stored_subject(shell, stored.entry), [test])[0].passed


def _forget(shell: Shell, last: LastCall) -> None:
    shell.phrasings.forget(last.request)
    shell.notice(f"That request should not have reached {last.call.capability}, so the phrasing is forgotten.")
