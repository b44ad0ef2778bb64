"""Whether a change did better on the same cases, beyond what chance would give."""

import math
from collections.abc import Sequence
from typing import NamedTuple

LEVEL = 0.025
"""The chance of calling a gain clear where there is none."""


class Paired(NamedTuple):
    cases: int
    gained: int
    lost: int

    @property
    def chance(self) -> float:
        """Of at least this many gains, if each difference were a coin's toss (the exact sign test)."""
        differences = self.gained + self.lost
        ways = sum(math.comb(differences, gains) for gains in range(self.gained, differences + 1))
        return ways / (1 << differences)

    @property
    def interval(self) -> tuple[float, float]:
        """95%, for the change in the share that is right (Agresti and Min 2005)."""
        cases, gained, lost = self.cases + 2, self.gained + 0.5, self.lost + 0.5
        middle = (gained - lost) / cases
        reach = 1.96 * math.sqrt(gained + lost - (gained - lost) ** 2 / cases) / cases
        return max(middle - reach, -1), min(middle + reach, 1)

    def is_clear(self, earlier_looks: int = 0) -> bool:
        """Each earlier look at the same cases halves the level, so that trying again and again gains nothing."""
        return self.chance <= LEVEL * 0.5**earlier_looks


def paired(before: Sequence[bool], after: Sequence[bool]) -> Paired:
    pairs = list(zip(before, after, strict=True))
    return Paired(len(pairs), pairs.count((False, True)), pairs.count((True, False)))
