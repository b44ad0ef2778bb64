"""Filtering, sorting, totalling and cutting a table. Each gives a new table, and says what it did."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal, localcontext
from typing import Any, Literal, NamedTuple

from growshell.rendering.text import counted
from growshell.results.cells import is_empty, moment_of, number_of, sort_key, text_of
from growshell.results.conditions import Condition, matcher
from growshell.results.table import Row, Table, Unfit, listed

Order = Literal["asc", "desc", "biggest", "smallest"]
"""The last two go by size, whatever the sign."""
Total = Literal["sum", "mean", "count", "min", "max"]
TOTALS: dict[Total, str] = {"sum": "sum", "mean": "mean", "min": "lowest", "max": "highest", "count": "count"}


class Shaped(NamedTuple):
    table: Table
    note: str


class SortKey(NamedTuple):
    column: str
    order: Order = "asc"


def filter_rows(table: Table, conditions: Sequence[Condition]) -> Shaped:
    """The rows that meet all the conditions. A value that matches no row is refused, since it may be misspelt."""
    rows = table.rows
    for condition in conditions:
        column = table.column(condition.column)
        tests = []
        for part in condition.parts():
            test = matcher(part)
            if not any(test(row.get(column)) for row in (rows if part.compares else table.rows)):
                raise Unfit(f"There is no row where {part}.", _what_it_holds(table, column))
            tests.append(test)
        rows = [row for row in rows if any(test(row.get(column)) for test in tests) != condition.is_negative]
    where = " and ".join(map(str, conditions))
    if not rows:
        raise Unfit(f"There is no row where {where}.")
    return Shaped(table._replace(rows=rows), f"Kept {len(rows):,} of {counted(len(table.rows), 'row')}, where {where}.")


def _what_it_holds(table: Table, column: str) -> str:
    cells = table.filled_cells(column)
    if table.is_numeric(column) or (cells and all(map(moment_of, cells))):
        return f"Its values run from {text_of(min(cells, key=sort_key))} to {text_of(max(cells, key=sort_key))}."
    return f"Its values are {listed(cells)}."


def sort_rows(table: Table, keys: Sequence[SortKey]) -> Shaped:
    """Empty cells come last, and equal rows keep their order."""
    rows, said = table.rows, []
    for name, order in reversed(keys):
        column = table.column(name)
        filled = [row for row in rows if not is_empty(row.get(column))]
        ranks = [sort_key(row[column]) for row in filled]
        said.append(f"{column}, {_order_in_words(order, ranks)}")
        if order in ("biggest", "smallest"):
            ranks = [(kind, value.copy_abs() if isinstance(value, Decimal) else value) for kind, value in ranks]
        places = sorted(range(len(filled)), key=ranks.__getitem__, reverse=order in ("desc", "biggest"))
        rows = [filled[place] for place in places] + [row for row in rows if is_empty(row.get(column))]
    return Shaped(table._replace(rows=rows), f"Sorted by {', then by '.join(reversed(said))}.")


def _order_in_words(order: Order, ranks: Sequence[tuple[int, Any]]) -> str:
    values, falls = [value for _, value in ranks], order in ("desc", "biggest")
    if all(isinstance(value, str) for value in values):
        return "as text from Z to A" if falls else "as text from A to Z"
    if all(isinstance(value, datetime) for value in values):
        return "latest first" if falls else "earliest first"
    if order in ("biggest", "smallest") and any(isinstance(value, Decimal) and value < 0 for value in values):
        return f"{order} first, ignoring the sign"
    return "highest first" if falls else "lowest first"


def pick_columns(table: Table, names: Sequence[str]) -> Shaped:
    columns = tuple(dict.fromkeys(map(table.column, names)))
    rows = [{column: row.get(column) for column in columns} for row in table.rows]
    return Shaped(Table(columns, rows), f"Kept the {'columns' if len(columns) > 1 else 'column'} {', '.join(columns)}.")


def first_rows(table: Table, count: int) -> Shaped:
    rows = table.rows[:count]
    return Shaped(table._replace(rows=rows), f"Kept the first {len(rows):,} of {counted(len(table.rows), 'row')}.")


def total_rows(table: Table, total: Total, name: str, by: Sequence[str] = ()) -> Shaped:
    """One row, or one for each group, with the total as its last column. Empty cells are left out.

    A count with no column's name counts rows.
    """
    groupings = tuple(dict.fromkeys(map(table.column, by)))
    column = "" if total == "count" and not name else table.column(name)
    heading = {"count": "count", "sum": column}.get(total, f"{TOTALS[total]} {column}")
    while heading in groupings:
        heading = f"total {heading}"
    groups: dict[tuple[str, ...], list[Row]] = {} if groupings else {(): []}
    for row in table.rows:
        groups.setdefault(tuple(text_of(row.get(each)) for each in groupings), []).append(row)
    totals = []
    for rows in groups.values():
        cells = table._replace(rows=rows).filled_cells(column) if column else rows
        totals.append({each: rows[0].get(each) for each in groupings} | {heading: _total(total, name, cells)})
    note = f"Took the {TOTALS[total]} of {column} over" if column else "Counted"
    note += f" {counted(len(table.rows), 'row')}"
    if groupings:
        note += f", for each {' and '.join(groupings)}"
    empty = len(table.rows) - len(table.filled_cells(column)) if column else 0
    if empty:
        note += f", leaving out {counted(empty, 'empty cell')}"
    return Shaped(Table((*groupings, heading), totals), f"{note}.")


def _total(total: Total, name: str, cells: Sequence[Any]) -> object:
    if total == "count":
        return len(cells)
    if not cells:
        return None
    pick = {"min": min, "max": max}.get(total)
    if pick and all(map(moment_of, cells)):
        return pick(cells, key=sort_key)
    numbers = []
    for cell in cells:
        number = number_of(cell)
        if number is None:
            reason = f"Cannot take the {TOTALS[total]} of {name}, since not all its cells are numbers."
            raise Unfit(reason, f"One holds {text_of(cell)[:60]!r}.")
        numbers.append(number)
    if pick:
        return pick(cells, key=sort_key)
    with localcontext(prec=1000):
        result = sum(numbers, Decimal(0))
    if total == "mean":
        with localcontext(prec=15):
            result /= len(numbers)
    if any(isinstance(cell, Decimal) for cell in cells):
        return result
    is_whole = result == result.to_integral_value() and not any(isinstance(cell, float) for cell in cells)
    return int(result) if is_whole else float(result)
