"""Trying a new version on a copy of the capability's real data."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from growshell.gate.rows import Row, rows_in
from growshell.runner.blame import blame, fault_in
from growshell.runner.data import Tables
from growshell.runner.replay import Arguments, Subject, data_left, hidden_call, recent_calls, replay, scenarios_in
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.assertions import inputs_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Cell, Test
from growshell_validators.signature import Signature

_CALLS = 3
"""Of each function, from its tests and again from real use."""


class Findings(NamedTuple):
    crashes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


class _Runs(NamedTuple):
    """One call, on the stored rows and on none."""

    stored: Cell
    empty: Cell

    @property
    def depends_on_rows(self) -> bool:
        return self.stored.crashed != self.empty.crashed or not same_value(self.stored.returned, self.empty.returned)


class _Call(NamedTuple):
    function: str
    arguments: Arguments


def try_on_data(shell: Shell, old: Subject | None, new: Subject, before: Tables, after: Tables, tests: str) -> Findings:
    """Compare `old` on the data `before` with `new` on the data `after`."""
    calls = []
    for name, signature in new.signatures.items():
        if signature.keeps_data:
            inputs = [*recent_calls(shell, new.code.name, signature, _CALLS), *_made_up(signature, tests)]
            calls += [_Call(name, arguments) for arguments in inputs]
    clock = datetime.now()
    old_runs = _runs(shell, old, calls, before, clock) if old else {}
    new_runs = _runs(shell, new, calls, after, clock)

    crashes, doubts = [], []
    for place, now in new_runs.items():
        name, arguments = calls[place]
        then = old_runs.get(place)
        if then and then.stored.crashed:
            continue
        if now.stored.crashed:
            if _crashes_on_the_rows(now, arguments, worked_before=then is not None):
                crashes.append(f"{name}: {fault_in(now.stored).message}")
        elif then and _rows_left(now) < min(_rows_left(then), len(rows_in(after))):
            doubts.append(f"{name} would delete stored rows that it keeps now.")
        elif then and then.depends_on_rows and not now.depends_on_rows:
            doubts.append(f"{name} would answer as if no rows were stored.")
    return Findings(tuple(dict.fromkeys(crashes)), tuple(dict.fromkeys(doubts)))


def _crashes_on_the_rows(runs: _Runs, arguments: Arguments, worked_before: bool) -> bool:
    fault = fault_in(runs.stored)
    if fault.message == fault_in(runs.empty).message:
        return False
    cause = blame(fault, arguments)
    return cause == "code" or (cause == "input" and worked_before)


def _rows_left(runs: _Runs) -> int:
    return len(rows_in(data_left(runs.stored)))


def rows_written(shell: Shell, old: Subject, new: Subject, tests: str) -> list[tuple[Row, Row]]:
    """The row that each version stores for the same made-up call. Fields that are random are left out."""
    calls = []
    for name, signature in old.signatures.items():
        if signature.keeps_data and name in new.signatures:
            calls += [_Call(name, arguments) for arguments in _made_up(signature, tests)]
    clock = datetime.now()
    old_runs = _runs(shell, old, calls, {}, clock)
    new_runs = _runs(shell, new, calls, {}, clock)
    pairs: list[tuple[Row, Row]] = []
    for place in old_runs:
        if place in new_runs:
            pairs += zip(_steady_rows(old_runs[place]), _steady_rows(new_runs[place]), strict=False)
    if len(old.signatures) > 1:
        pairs += _rows_of_scenarios(shell, old, new, scenarios_in(tests, old), clock)
    return pairs


def _rows_of_scenarios(
    shell: Shell, old: Subject, new: Subject, scenarios: Sequence[Test], clock: datetime
) -> list[tuple[Row, Row]]:
    """Some rows are stored only after others. Those of a scenario correspond if both versions leave as many."""
    runs = []
    for subject in (old, new):
        cells = replay(shell, subject, [test for test in scenarios for _ in range(2)], clock)
        runs.append(list(map(_Runs, cells[::2], cells[1::2])))
    pairs: list[tuple[Row, Row]] = []
    for then, now in zip(*runs, strict=True):
        old_rows, new_rows = rows_in(data_left(then.stored)), rows_in(data_left(now.stored))
        if list(old_rows) == list(new_rows):
            pairs += zip(_steady_rows(then), _steady_rows(now), strict=False)
    return pairs


def _steady_rows(runs: _Runs) -> list[Row]:
    """With no data both runs are alike, so what differs between them is chance."""
    if runs.stored.crashed or runs.empty.crashed:
        return []
    first = rows_in(data_left(runs.stored)).values()
    second = rows_in(data_left(runs.empty)).values()
    rows = []
    for one, other in zip(first, second, strict=False):
        rows.append({field: value for field, value in one.items() if other.get(field) == value})
    return rows


def _made_up(signature: Signature, tests: str) -> Sequence[Arguments]:
    if not signature.inputs:
        return [{}]
    return inputs_of(tests, signature)[:_CALLS] or derive_inputs(signature, [], _CALLS)


def _runs(shell: Shell, subject: Subject, calls: Sequence[_Call], data: Tables, clock: datetime) -> dict[int, _Runs]:
    """By their place in `calls`, for those that the subject can take."""
    signatures = subject.signatures
    places, tests = [], []
    for place, (name, arguments) in enumerate(calls):
        signature = signatures.get(name)
        if signature and all(each.name in arguments for each in signature.inputs if each.default is None):
            places.append(place)
            tests += [hidden_call(signature, arguments, data), hidden_call(signature, arguments, {})]
    cells = replay(shell, subject, tests, clock)
    return {place: _Runs(stored, empty) for place, stored, empty in zip(places, cells[::2], cells[1::2], strict=True)}
