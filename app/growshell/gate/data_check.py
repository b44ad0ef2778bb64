"""Trying a new version on a copy of the capability's real data."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from growshell.gate.rows import Row, rows_in
from growshell.runner.blame import blame, fault_in
from growshell.runner.data import Tables
from growshell.runner.replay import Arguments, Subject, data_left, hidden_call, keeps_data, recent_calls, replay
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.assertions import inputs_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Cell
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
    def heeds_the_rows(self) -> bool:
        return self.stored.crashed != self.empty.crashed or not same_value(self.stored.returned, self.empty.returned)


def try_on_data(shell: Shell, old: Subject | None, new: Subject, before: Tables, after: Tables, tests: str) -> Findings:
    """Compare `old` on the data `before` with `new` on the data `after`."""
    calls = [
        (name, arguments)
        for name, signature in new.signatures.items()
        if keeps_data(signature)
        for arguments in (*recent_calls(shell, new.code.name, signature, _CALLS), *_made_up(signature, tests))
    ]
    crashes, doubts, clock = [], [], datetime.now()
    earlier = _runs(shell, old, calls, before, clock) if old else {}
    for place, now in _runs(shell, new, calls, after, clock).items():
        (name, arguments), then = calls[place], earlier.get(place)
        if then and then.stored.crashed:
            continue
        if now.stored.crashed:
            fault = fault_in(now.stored)
            whose = blame(fault, arguments)
            if fault.message != fault_in(now.empty).message and (whose == "code" or (then and whose == "input")):
                crashes.append(f"{name}: {fault.message}")
        elif then and len(rows_in(data_left(now.stored))) < min(
            len(rows_in(data_left(then.stored))), len(rows_in(after))
        ):
            doubts.append(f"{name} would delete stored rows that it keeps now.")
        elif then and then.heeds_the_rows and not now.heeds_the_rows:
            doubts.append(f"{name} would answer as if no rows were stored.")
    return Findings(tuple(dict.fromkeys(crashes)), tuple(dict.fromkeys(doubts)))


def rows_written(shell: Shell, old: Subject, new: Subject, tests: str) -> list[tuple[Row, Row]]:
    """The row that each version stores for the same made-up call. Fields that are random are left out."""
    calls = [
        (name, arguments)
        for name, signature in old.signatures.items()
        if keeps_data(signature) and name in new.signatures
        for arguments in _made_up(signature, tests)
    ]
    clock = datetime.now()
    both = [_runs(shell, subject, calls, {}, clock) for subject in (old, new)]
    pairs = ((_steady_rows(both[0][place]), _steady_rows(both[1][place])) for place in both[0] if place in both[1])
    return [pair for rows in pairs for pair in zip(*rows, strict=False)]


def _steady_rows(runs: _Runs) -> Iterator[Row]:
    """With no data both runs are alike, so what differs between them is chance."""
    first, second = ({} if cell.crashed else rows_in(data_left(cell)) for cell in runs)
    for one, other in zip(first.values(), second.values(), strict=False):
        yield {field: value for field, value in one.items() if other.get(field) == value}


def _made_up(signature: Signature, tests: str) -> Sequence[Arguments]:
    if not signature.inputs:
        return [{}]
    return inputs_of(tests, signature)[:_CALLS] or derive_inputs(signature, [], _CALLS)


def _runs(
    shell: Shell, subject: Subject, calls: Sequence[tuple[str, Arguments]], data: Tables, clock: datetime
) -> dict[int, _Runs]:
    """By their place in `calls`, for those that the subject can take."""
    signatures = subject.signatures
    places = [
        place
        for place, (name, arguments) in enumerate(calls)
        if name in signatures
        and all(each.name in arguments for each in signatures[name].inputs if each.default is None)
    ]
    tests = [hidden_call(signatures[calls[place][0]], calls[place][1], rows) for place in places for rows in (data, {})]
    cells = replay(shell, subject, tests, clock)
    return dict(zip(places, map(_Runs, cells[::2], cells[1::2]), strict=True))
