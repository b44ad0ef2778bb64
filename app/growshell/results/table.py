"""Any result as rows and columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from growshell.errors import BadInput
from growshell.results.cells import is_empty, number_of, text_of
from growshell.runner.values import plain

Row = dict[str, Any]
OWN_COLUMNS = ("key", "key2", "key3", "value")
"""The names of the columns of a result that has none."""
_MOST_LISTED = 40


class Unfit(BadInput):
    """What was asked does not fit the result. The first line quotes none of the result, and the second may."""

    def __init__(self, reason: str, content: str = "") -> None:
        super().__init__(f"{reason}\n{content}".strip())
        self.reason = reason
        self.content = content


class NoSuchColumn(Unfit):
    pass


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Row]
    """A row may lack a column."""

    def column(self, name: str) -> str:
        """The column of that name, in whatever case."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if column.casefold() == name.casefold()]
        if len(alike) != 1:
            raise NoSuchColumn(f"The result has no column {name!r}.", f"Its columns are {listed(self.columns)}.")
        return alike[0]

    def filled_cells(self, column: str) -> list[Any]:
        cells = [row.get(column) for row in self.rows]
        return [cell for cell in cells if not is_empty(cell)]

    def is_numeric(self, column: str) -> bool:
        cells = self.filled_cells(column)
        return bool(cells) and all(number_of(cell) is not None for cell in cells)


def listed(values: Iterable[object]) -> str:
    """The first of the distinct values, for a message."""
    texts = list(dict.fromkeys(map(text_of, values)))
    shown = ", ".join(repr(text[:60]) for text in texts[:_MOST_LISTED])
    return f"{shown} and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else shown or "none"


def table_of(value: object) -> Table:
    if isinstance(value, dict):
        rows = _rows_of_dict(value, 0)
    elif isinstance(value, list | tuple):
        rows = _rows_of_list(value)
    elif isinstance(value, set | frozenset):
        rows = _rows_of_list(sorted(value, key=text_of))
    else:
        rows = [{"value": value}]
    names = tuple(dict.fromkeys(chain.from_iterable(rows)))
    if all(isinstance(name, str) for name in names):
        return Table(names, rows)
    renamed = dict(zip(names, plain(dict.fromkeys(names)), strict=True))
    return Table(tuple(renamed.values()), [{renamed[name]: row[name] for name in row} for row in rows])


def _rows_of_list(items: Sequence[Any]) -> list[Row]:
    if all(isinstance(item, list | tuple) for item in items):
        if all(len(item) == 2 for item in items):
            return [{"key": key, "value": value} for key, value in items]
        return [{f"column{number}": cell for number, cell in enumerate(item, 1)} for item in items]
    return [item if isinstance(item, dict) else {"value": item} for item in items]


def _rows_of_dict(entries: Mapping[Any, Any], depth: int) -> list[Row]:
    """`{month: {category: amount}}` has a row for each amount, and `{name: record}` one for each record."""
    name, values = OWN_COLUMNS[depth], list(entries.values())
    flat = [{name: key, "value": value} for key, value in entries.items()]
    if all(isinstance(value, dict) for value in values):
        if depth < 2 and not _are_records(values):
            groups = [_rows_of_dict(value, depth + 1) for value in values]
        else:
            groups = [[value] for value in values]
    elif all(isinstance(value, list) for value in values):
        groups = [_rows_of_list(value) for value in values]
    else:
        return flat
    rows = []
    for key, group in zip(entries, groups, strict=True):
        if any(name in row for row in group):
            return flat
        rows += [{name: key, **row} for row in group or [{}]]
    return rows


def _are_records(dicts: Sequence[Mapping[Any, Any]]) -> bool:
    """Whether their keys name fields, and are not data. A programmer gives each record the same lower-case names."""
    cells = list(chain.from_iterable(each.values() for each in dicts))
    if all(isinstance(cell, dict) for cell in cells):
        return False
    if not all(cell is None or number_of(cell) is not None for cell in cells):
        return True
    names = dicts[0].keys()
    look_like_code = all(isinstance(name, str) and name.isidentifier() and name.islower() for name in names)
    return look_like_code and all(each.keys() == names for each in dicts)
