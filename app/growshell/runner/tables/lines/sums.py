"""Whether the numbers in a line are worked out from those in other lines."""

import re
from array import array
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import Cell, Grid, clean

TOLERANCE = 0.011


class Match(NamedTuple):
    addends: int
    """How many rows it is the sum of."""
    is_striking: bool
    """Whether chance is an unlikely cause, as it is not for 1, 2, 3."""
    in_every_column: bool
    covers_all_above: bool


class Sums:
    """Running sums of the columns, with each decimal mark. Rows that were found to be totals do not count."""

    def __init__(self, body: Grid, above: Grid) -> None:
        self._body = body
        self._totals: list[int] = []
        self._group_start = 0
        self._excess: dict[tuple[int, int], float] = {}
        self._sums: dict[tuple[int, int], Sequence[float]] = {}
        self._openings = [number for row in above.rows for cell in row if (number := read_number(clean(cell)))]

    def _running(self, column: int, mark: int) -> Sequence[float]:
        if (column, mark) not in self._sums:
            self._sums[column, mark] = self._accumulate(column, mark)
        return self._sums[column, mark]

    def _accumulate(self, column: int, mark: int) -> Sequence[float]:
        if mark == 0 and (numbers := self._body.floats(column)):
            return array("d", accumulate(numbers, initial=0.0))
        cells = self._body.column(column)
        values = {}
        for cell in cells:
            if cell not in values:
                values[cell] = value_of(cell, mark)
                if not values[cell] and value_of(cell, 1 - mark):
                    return []  # it is a number only with the other mark
        return list(accumulate(map(values.__getitem__, cells), initial=0.0))

    def discount(self, index: int) -> None:
        for column, cell in enumerate(self._body.rows[index]):
            for mark in (0, 1):
                self._excess[column, mark] = self._excess.get((column, mark), 0) + value_of(cell, mark)
        self._totals.append(index)
        self._group_start = index + 1

    def match(self, index: int) -> Match | None:
        row = self._body.rows[index]
        columns = [column for column, cell in enumerate(row) if value_of(cell, 0) or value_of(cell, 1)]
        counts = {column: self._addends(index, column) for column in columns}
        matching = [column for column in columns if counts[column]]
        if not matching:
            return None
        addends = max(counts.values())
        digits = max(len(re.sub(r"\D", "", clean(row[column])).strip("0")) for column in matching)
        is_striking = addends > 1 and addends + digits + len(matching) > 5
        return Match(addends, is_striking, len(matching) == len(columns), addends == self._rows_above(index))

    def _rows_above(self, index: int) -> int:
        return index - len(self._totals)

    def _addends(self, index: int, column: int) -> int:
        """How many rows the cell sums up: its group, all above it, or all below it. Zero if it is no sum."""
        for mark in (0, 1):
            value = value_of(self._body.rows[index][column], mark)
            if not value:
                continue
            running = self._running(column, mark)
            if not running:
                continue
            so_far = running[index] - self._excess.get((column, mark), 0)
            sums = [(so_far, self._rows_above(index))]
            sums.append((running[index] - running[self._group_start], index - self._group_start))
            # A closing balance is the opening one, from above the table, and the sum.
            sums += [(so_far + (opening.value(mark) or 0), self._rows_above(index)) for opening in self._openings]
            if index == 0 and len(self._body.rows) > 2:
                sums.append((running[-1] - running[1], len(self._body.rows) - 1))
            for total, count in sums:
                if count and is_close(total, value):
                    return count
        return 0

    def _numbers(self, index: int) -> list[tuple[int, int, float]]:
        """The column, decimal mark and value of each reading of a row's numbers."""
        cells = enumerate(self._body.rows[index])
        readings = [(column, mark, value_of(cell, mark)) for column, cell in cells for mark in (0, 1)]
        return [(column, mark, value) for column, mark, value in readings if value]

    def nets_totals(self, index: int) -> bool:
        """Whether it is the difference or the sum of the last two totals, as a profit is."""
        if len(self._totals) < 2:
            return False
        for column, mark, value in self._numbers(index):
            first, second = (value_of(self._body.rows[total][column], mark) for total in self._totals[-2:])
            if first and second and (is_close(abs(first - second), abs(value)) or is_close(first + second, value)):
                return True
        return False

    def sums_one_sign(self, index: int) -> bool:
        """Whether it is the sum of all the debits above it, or of all the credits."""
        totals = set(self._totals)
        rows = [row for number, row in enumerate(self._body.rows[:index]) if number not in totals]
        for column, mark, value in self._numbers(index):
            above = [value_of(row[column], mark) for row in rows]
            debits, credits = -sum(each for each in above if each < 0), sum(each for each in above if each > 0)
            if debits and credits and (is_close(debits, abs(value)) or is_close(credits, value)):
                return True
        return False

    def sums_true_numbers(self, index: int) -> bool:
        """A spreadsheet's SUM passes over numbers that are stored as text."""
        for column, cell in enumerate(self._body.rows[index]):
            if cell and not isinstance(cell, str):
                cells = map(itemgetter(column), self._body.rows[self._group_start : index])
                if abs(sum(each for each in cells if not isinstance(each, str)) - cell) <= TOLERANCE:
                    return True
        return False


def value_of(cell: Cell, mark: int) -> float:
    number = read_number(clean(cell) if isinstance(cell, str) else cell)
    return (number and number.value(mark)) or 0


def is_close(total: float, value: float) -> bool:
    return abs(total - value) <= min(TOLERANCE, abs(value) / 100) + abs(value) * 1e-12
