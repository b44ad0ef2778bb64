"""When two results, two runs or two programs count as the same."""

import math
from collections.abc import Mapping, Sequence

from growshell_validators.matrix import Cell

_MOST_LONE_CRASHES = 0.25
"""The share of inputs that one program may refuse while the other handles them: they may differ on edge cases."""
NOISE = 1e-9
"""How far apart, relatively, two ways to work out one float may come."""


def same_value(a: object, b: object, close: float = NOISE) -> bool:
    """Equality that forgives arithmetic noise and a tuple for a list, and tells True from 1."""
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    if isinstance(a, int | float) and isinstance(b, int | float) and float in (type(a), type(b)):
        try:
            return math.isclose(a, b, rel_tol=close, abs_tol=1e-12) or (math.isnan(a) and math.isnan(b))
        except OverflowError:
            return False
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(same_value(one, other, close) for one, other in zip(a, b, strict=True))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same_value(a[key], b[key], close) for key in a)
    return a == b


def ran(cell: Cell) -> bool:
    """Whether the cell shows any behaviour to compare."""
    return not cell.crashed and bool(cell.returned or cell.effects)


def same_behaviour(cell_a: Cell, cell_b: Cell, close: float = NOISE) -> bool:
    """Whether both returned the same and left the same behind. A crash agrees with nothing."""
    return (
        ran(cell_a)
        and ran(cell_b)
        and same_value(cell_a.returned, cell_b.returned, close)
        and same_value(cell_a.effects, cell_b.effects)
    )


def varies(row: Sequence[Cell]) -> bool:
    """Whether a program showed more than one behaviour."""
    seen = [cell for cell in row if ran(cell)]
    within_a_test = any(not same_value(value, cell.returned[0]) for cell in seen for value in cell.returned)
    return within_a_test or any(
        not (same_value(cell.returned[:1], seen[0].returned[:1]) and same_value(cell.effects, seen[0].effects))
        for cell in seen
    )


def alike(row_a: Sequence[Cell], row_b: Sequence[Cell], least: int, close: float = NOISE) -> bool:
    """Whether two programs' cells on the same inputs prove them to be the same function."""
    pairs = list(zip(row_a, row_b, strict=True))
    both = [(a, b) for a, b in pairs if ran(a) and ran(b)]
    lone = sum(ran(a) != ran(b) for a, b in pairs)
    return (
        len(both) >= least
        and all(same_behaviour(a, b, close) for a, b in both)
        and varies([a for a, _ in both])
        and lone <= _MOST_LONE_CRASHES * (len(both) + lone)
    )
