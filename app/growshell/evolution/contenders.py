"""Which candidates for a change stay in the running: those that make the change, and break least in doing so."""

from collections.abc import Sequence, Set

from growshell.generator.task import PRIVATE
from growshell_validators.agreement import ran, same_behaviour
from growshell_validators.evidence import fault_of
from growshell_validators.matrix import Cell, Origin, Test


def differs(old: Sequence[Cell], new: Sequence[Cell], exact: bool) -> bool:
    """Where results are not `exact` they differ from run to run, so only a test's verdict shows a change."""
    for before, after in zip(old, new, strict=True):
        has_behaviour = exact and (ran(before) or ran(after))
        if before.passed != after.passed or (has_behaviour and not same_behaviour(before, after)):
            return True
    return False


def _is_real(test: Test) -> bool:
    """One candidate that passes the user's own input is enough. A made-up test may be wrong, and needs two."""
    return bool(test.given) or test.origin in (Origin.USER, Origin.REQUEST)


def reasons_to_leave(
    tests: Sequence[Test],
    current: Sequence[Cell],
    cells: Sequence[Sequence[Cell]],
    broken: Sequence[Set[str]],
    exact: bool,
) -> list[str]:
    """For each candidate, why it is out; or nothing.

    The change shows in the tests that the `current` code fails. What a candidate has `broken` is put down to the change
    only if no candidate makes the change and breaks less.
    """
    sound = [i for i, row in enumerate(cells) if not fault_of(tests, row)]
    if not sound:
        return [""] * len(cells)
    wished = [
        j
        for j, test in enumerate(tests)
        if not current[j].passed
        and (test.asserts or test.sample == PRIVATE)
        and sum(cells[i][j].passed for i in sound) >= (1 if _is_real(test) else 2)
    ]
    gains = {i: sum(cells[i][j].passed for j in wished) for i in sound}
    most = max(gains.values())
    allowed = min((broken[i] for i in sound if 2 * gains[i] > most or not most), key=len)

    def reason(i: int) -> str:
        if needless := sorted(broken[i] - allowed):
            return f"It loses what another candidate keeps: {needless[0]}."
        return "It behaves as the module does now." if most and not differs(current, cells[i], exact) else ""

    return [reason(i) for i in range(len(cells))]
