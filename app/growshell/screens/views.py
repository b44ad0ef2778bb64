"""What a panel shows of a result: which kind of picture, and which columns go into it."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from growshell.results.cells import moment_of
from growshell.results.table import Table, Unfit, table_of
from growshell.screens.declaration import Panel


class View(NamedTuple):
    kind: str
    table: Table
    """It may have no rows, and then has no columns either. An action takes its row from here."""
    label: str = ""
    value: str = ""
    """A checklist's ticks, or the numbers. A calendar with none counts the rows of each day."""
    total: str = ""
    """What a progress bar's value is a part of. With none, the value is a share of 1."""
    text: str = ""
    """Of Markdown."""


def view_of(panel: Panel, result: object) -> View:
    """Raises Unfit if the result cannot be shown as the panel asks."""
    kind = panel.kind or _kind_for(result)
    if kind == "markdown":
        if not isinstance(result, str | None):
            raise Unfit("Markdown needs a text.")
        return View(kind, Table((), []), text=result or "")
    table = _table(panel, kind, result)
    if not table.rows or kind in ("table", "figures"):
        return View(kind, table)
    named = [panel.label, panel.value, panel.total]

    def column(wanted: str, fits: Callable[[str], bool], what: str = "") -> str:
        """The one that the panel names, or else the first free one that fits. With `what`, there must be one."""
        if wanted and not fits(table.column(wanted)):
            raise Unfit(f"The column {wanted!r} does not suit a panel of this kind.")
        free = [name for name in table.columns if name not in named and not _is_id(name) and fits(name)]
        if what and not (wanted or free):
            raise Unfit(f"The result has no column of {what}.")
        named.append(table.column(wanted) if wanted else next(iter(free), ""))
        return named[-1]

    def holds(test: Callable[[Any], object]) -> Callable[[str], bool]:
        return lambda name: bool(table.filled_cells(name)) and all(map(test, table.filled_cells(name)))

    def counts(name: str) -> bool:
        return table.is_numeric(name) or not table.filled_cells(name)

    if kind == "calendar":
        day = column(panel.label, holds(moment_of), "dates")
        return View(kind, table, day, column(panel.value, counts) if panel.value else _only_other(table, day))
    label = column(panel.label, lambda name: bool(panel.label) or holds(_is_label)(name))
    if kind == "checklist":
        return View(kind, table, label, column(panel.value, holds(_is_tick), "true and false"))
    value = column(panel.value, counts if panel.value else table.is_numeric, "numbers")
    total = column(panel.total, counts if panel.total else table.is_numeric) if kind == "progress" else ""
    return View(kind, table, label, value, total)


def _kind_for(result: object) -> str:
    if isinstance(result, str):
        return "markdown"
    if isinstance(result, dict):
        return "table" if any(isinstance(value, dict | list) for value in result.values()) else "figures"
    return "table" if isinstance(result, list | tuple | set | None) else "figures"


def _table(panel: Panel, kind: str, result: object) -> Table:
    if result is None:
        return Table((), [])
    is_one_bar = kind == "progress" and isinstance(result, dict) and panel.value in result
    return table_of([result] if is_one_bar else result)


def _only_other(table: Table, day: str) -> str:
    """As in {day: number}. Among more columns, a number may be anything, such as an id."""
    others = [name for name in table.columns if name != day]
    return others[0] if len(others) == 1 and table.is_numeric(others[0]) else ""


def _is_id(column: str) -> bool:
    return column.lower().rpartition("_")[2] == "id"


def _is_label(cell: object) -> bool:
    return isinstance(cell, str | date)


def _is_tick(cell: object) -> bool:
    return isinstance(cell, bool)
