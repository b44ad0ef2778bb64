"""Giving stored rows another shape. Rows are converted one by one, so that none can be dropped."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from growshell.errors import Rejected
from growshell.runner.data import Tables
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.values import plain
from growshell.shell import Shell
from growshell_validators.syntax import functions_in

Row = dict[str, Any]
Way = Sequence[Sequence[str]]
"""Conversions in order, each a module's source and the name of its function."""

_DRIVER = "\n\ndef growshell_convert(rows, function):\n    return [globals()[function](row) for row in rows]\n"


class Move(NamedTuple):
    """What one commit did to a capability's data."""

    before: Tables
    after: Tables
    forward: Way | None
    backward: Way | None
    """None where no way is known. Empty where rows of the one shape do as they are for the other."""


def rows_in(tables: Tables) -> dict[tuple[str, str], Row]:
    return {(table, number): row for table, rows in tables.items() for number, row in rows.items()}


def only_adds(old: Row, new: Row) -> bool:
    return all(field in new and new[field] == value for field, value in old.items())


def converted(shell: Shell, way: Way, rows: Sequence[Row]) -> list[Row]:
    """The rows after each conversion of `way`, made in the sandbox."""
    for source, function in way if rows else ():
        returned = call(
            shell.home,
            shell.settings,
            Program("migration", source + _DRIVER),
            "growshell_convert",
            {"rows": list(rows), "function": function},
            seconds=shell.settings.timeout_seconds,
            cancel=shell.front.cancel,
        )
        if returned.fault:
            raise Rejected(f"{function}(row) fails on the stored data, so nothing changed: {returned.fault.message}")
        made = returned.value
        if not isinstance(made, list) or len(made) != len(rows) or not all(isinstance(row, dict) for row in made):
            raise Rejected(f"{function}(row) must return a dict for every row, so nothing changed.")
        rows = plain(made)
    return list(rows)


def migrated(shell: Shell, migration: str, tables: Tables) -> Move:
    """The way back counts only if it gives every row back exactly."""
    if "migrate" not in functions_in(migration):
        raise Rejected("A migration is a Python module that defines migrate(row), so nothing changed.")
    forward, backward, old = [(migration, "migrate")], [(migration, "revert")], rows_in(tables)
    new = converted(shell, forward, list(old.values()))
    after = _with_rows(tables, zip(old, new, strict=True))
    if "revert" in functions_in(migration) and _gives(shell, backward, new, list(old.values())):
        return Move(tables, after, forward, backward)
    return Move(tables, after, forward, [] if old and all(map(only_adds, old.values(), new)) else None)


def undone(shell: Shell, moves: Sequence[Move], tables: Tables) -> tuple[Move, int]:
    """Take back `moves`, newest first. Also gives the number of later rows that must stay in their shape."""
    now, strays = tables, set[tuple[str, str]]()
    for move in moves:
        before, after, rows = rows_in(move.before), rows_in(move.after), rows_in(now)
        untouched = {key: before[key] for key, row in rows.items() if after.get(key) == row}
        later = {key: row for key, row in rows.items() if key not in untouched}
        strays |= later.keys() if move.backward is None else set()
        back = converted(shell, move.backward or (), list(later.values()))
        now = _with_rows(now, [*untouched.items(), *zip(later, back, strict=True)])
    forward, backward = _joined(move.backward for move in moves), _joined(move.forward for move in reversed(moves))
    return Move(tables, now, forward, backward), len(strays)


def _gives(shell: Shell, way: Way, rows: Sequence[Row], expected: Sequence[Row]) -> bool:
    try:
        return converted(shell, way, rows) == expected
    except Rejected:
        return False


def _joined(ways: Iterable[Way | None]) -> Way | None:
    listed = list(ways)
    return None if None in listed else [conversion for way in listed for conversion in way or ()]


def _with_rows(tables: Tables, rows: Iterable[tuple[tuple[str, str], Row]]) -> Tables:
    changed = {table: dict(documents) for table, documents in tables.items()}
    for (table, number), row in rows:
        changed[table][number] = row
    return changed
