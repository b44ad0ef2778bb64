"""The rows of one argument, which may come from several tables, with the receipt of each."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from growshell.errors import BadInput
from growshell.runner.tables.doubts import Doubt, Doubtful, Unsettled
from growshell.runner.tables.grid import shown
from growshell.runner.tables.receipt import Receipt
from growshell.runner.tables.watch import SEPARATOR, rows_from

Record = dict[str, object]
Columns = list[list[object]]
GIVEN = "The rows that were given"
_SAMPLE = 5_000


class Rows(list[Record]):
    """It is pickled as a plain list."""

    def __init__(self, rows: Iterable[Record], receipts: Sequence[Receipt] = ()) -> None:
        super().__init__(rows)
        self.receipts = list(receipts)
        self.settle: Callable[[Doubt], None] | None = None
        """Asks the user about a doubt, and fills these rows afresh."""

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def parts(self) -> Iterator[tuple[Receipt, slice]]:
        start = 0
        for receipt in self.receipts:
            yield receipt, slice(start, start + receipt.size)
            start += receipt.size


class Table:
    """One table's values by column. It is pickled as rows, so a long one need not be made into dicts twice."""

    def __init__(self, columns: Columns, receipt: Receipt) -> None:
        self._columns: Sequence[Sequence[object]] = columns
        self.receipts = [receipt]

    def rows(self) -> Rows:
        return Rows(rows_from(self.receipts[0].columns, self._columns), self.receipts)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.rows())

    def pack(self) -> None:
        """Make the columns small, and quick to send."""
        self._columns = list(map(_packed, self._columns))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return rows_from, (self.receipts[0].columns, self._columns)


def _packed(values: Sequence[Any]) -> Sequence[object]:
    """Floats as an array. Of text, each distinct one once, or else all as one string."""
    kinds = set(map(type, values))
    if kinds == {float}:
        return array("d", values)
    if kinds != {str}:
        return values
    if len(set(values[:_SAMPLE])) < _SAMPLE // 2:
        distinct: dict[str, str] = {}
        return list(map(distinct.setdefault, values, values))
    whole = SEPARATOR.join(values)
    return whole if whole.count(SEPARATOR) == len(values) - 1 else values


Reader = Callable[[Path | bytes], Rows | Table]


def given_rows(rows: list[Record]) -> Rows:
    """Rows that came from no file, and are passed on as they are."""
    names = tuple(dict.fromkeys(chain.from_iterable(rows)))
    return Rows(rows, [Receipt(GIVEN, layout=names, columns=names, size=len(rows))])


def join(parts: Sequence[Rows | Table]) -> Rows | Table:
    if len(parts) == 1:
        return parts[0]
    tables = [part.rows() if isinstance(part, Table) else part for part in parts]
    rows = Rows(chain.from_iterable(tables), [receipt for table in tables for receipt in table.receipts])
    _compare_ways(rows)
    compare_units(rows)
    return rows


def _compare_ways(rows: Rows) -> None:
    """An earlier answer does not hold beside a table that shows the other way."""
    witnesses = {(column, way): receipt.source for receipt in rows.receipts for column, way in receipt.proven.items()}
    for receipt, part in rows.parts():
        for column, choice in receipt.chosen.items():
            other = next(way for way in choice.readings if way != choice.way)
            if (column, other) not in witnesses:
                continue
            topic = f"{choice.topic} beside a table with {other}"
            problem = f"{choice.problem}. You chose {choice.way}, but {witnesses[column, other]} has {other}"
            try:
                if receipt.choose(topic, problem, choice.readings, choice.advice, column) == choice.way:
                    continue
                values = choice.other_values
                receipt.converted[column] = receipt.converted[column].split(" with ")[0] + f" with {other}"
            except Unsettled as stop:
                receipt.doubts.append(stop.doubt)
                receipt.converted.pop(column, None)
                is_dates = any(isinstance(value, str) for value in choice.other_values)
                values = [Doubtful(stop.doubt, "str (ISO date)" if is_dates else "float")] * receipt.size
            for row, value in zip(rows[part], values, strict=True):
                row[column] = value


def compare_units(rows: Rows) -> None:
    """Put in doubt each column whose unit changes from one table to the next."""
    first_with: dict[str, Receipt] = {}
    for receipt, part in rows.parts():
        for column, unit in receipt.units.items():
            first = first_with.setdefault(column, receipt)
            if unit == first.units[column] or any(doubt.column == column for doubt in receipt.doubts):
                continue
            problem = f"{shown(column)} is in {unit} here, but in {first.units[column]} in {first.source}"
            advice = "Convert one of them, or give the tables one at a time"
            doubt = Doubt(receipt.source, receipt.layout, "the unit", problem, {}, advice, column)
            receipt.doubts.append(doubt)
            placeholder = Doubtful(doubt)
            for row in rows[part]:
                row[column] = placeholder


def receipts_in(arguments: Mapping[str, object]) -> list[Receipt]:
    return [receipt for rows in arguments.values() if isinstance(rows, Rows) for receipt in rows.receipts]


def doubts_in(arguments: Mapping[str, object]) -> list[Doubt]:
    return [doubt for receipt in receipts_in(arguments) for doubt in receipt.doubts]


def settle_doubt(arguments: Mapping[str, object], key: str) -> None:
    """Have the user settle a doubt in every table that has it. Raises Unsettled where nobody can be asked."""
    tables = [rows for rows in arguments.values() if isinstance(rows, Rows)]
    if all(doubt.key != key for doubt in doubts_in(arguments)):
        raise BadInput("The code used a column that can be read in more than one way. Run it on the table itself.")
    for rows in tables:
        doubts = [doubt for receipt in rows.receipts for doubt in receipt.doubts if doubt.key == key]
        if doubts and not rows.settle:
            raise Unsettled(doubts[0])
        if doubts and rows.settle:
            rows.settle(doubts[0])
