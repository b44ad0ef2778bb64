"""Giving stored rows another shape. Rows are converted one by one, so that none can be dropped."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from growshell.errors import Rejected
from growshell.runner.data import Tables
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.values import from_stored, to_stored
from growshell.shell import Shell
from growshell_validators.syntax import functions_in

Row = dict[str, Any]
Conversions = Sequence[Sequence[str]]
"""In order, each a module's source and the name of its function."""

_DRIVER = "\n\ndef growshell_convert(rows, function):\n    return [globals()[function](row) for row in rows]\n"


class Move(NamedTuple):
    """What one commit did to a capability's data."""

    before: Tables
    after: Tables
    forward: Conversions | None
    backward: Conversions | None
    """None where no way is known. Empty where rows of the one shape do as they are for the other."""

    def inverse(self) -> "Move":
        return Move(self.after, self.before, self.backward, self.forward)


def rows_in(tables: Tables) -> dict[tuple[str, str], Row]:
    return {(table, number): row for table, rows in tables.items() for number, row in rows.items()}


def only_adds(old: Row, new: Row) -> bool:
    return all(field in new and new[field] == value for field, value in old.items())


def converted(shell: Shell, conversions: Conversions, rows: Sequence[Row]) -> list[Row]:
    """The rows after each of the conversions, made in the sandbox."""
    if not rows:
        return []
    for source, function in conversions:
        returned = call(
            shell.home,
            shell.settings,
            Program("migration", source + _DRIVER),
            "growshell_convert",
            {"rows": from_stored(list(rows)), "function": function},
            seconds=shell.settings.timeout_seconds,
            cancel=shell.front.cancel,
        )
        if returned.fault:
            raise Rejected(f"{function}(row) fails on the stored data, so nothing changed: {returned.fault.message}")
        made = returned.value
        if not isinstance(made, list) or len(made) != len(rows) or not all(isinstance(row, dict) for row in made):
            raise Rejected(f"{function}(row) must return a dict for every row, so nothing changed.")
        rows = to_stored(made)
    return list(rows)


def migrated(shell: Shell, migration: str, tables: Tables) -> Move:
    """The way back counts only if it gives every row back exactly."""
    if "migrate" not in functions_in(migration):
        raise Rejected("A migration is a Python module that defines migrate(row), so nothing changed.")
    forward = [(migration, "migrate")]
    backward = [(migration, "revert")]
    old = rows_in(tables)
    old_rows = list(old.values())
    new_rows = converted(shell, forward, old_rows)
    after = _with_rows(tables, dict(zip(old, new_rows, strict=True)))
    if "revert" in functions_in(migration) and _converts_to(shell, backward, new_rows, old_rows):
        return Move(tables, after, forward, backward)
    if old_rows and all(map(only_adds, old_rows, new_rows)):
        return Move(tables, after, forward, [])
    return Move(tables, after, forward, None)


def reverse_moves(shell: Shell, moves: Sequence[Move], tables: Tables) -> tuple[Move, int]:
    """Take back `moves`, newest first. Also gives the number of later rows that must stay in their shape."""
    result = tables
    unconverted: set[tuple[str, str]] = set()
    for move in moves:
        before, after = rows_in(move.before), rows_in(move.after)
        restored, written_since = {}, {}
        for key, row in rows_in(result).items():
            if after.get(key) == row:
                restored[key] = before[key]
            else:
                written_since[key] = row
        if move.backward is None:
            unconverted.update(written_since)
        else:
            rows = converted(shell, move.backward, list(written_since.values()))
            restored.update(zip(written_since, rows, strict=True))
        result = _with_rows(result, restored)
    forward = _chained([move.backward for move in moves])
    backward = _chained([move.forward for move in reversed(moves)])
    return Move(tables, result, forward, backward), len(unconverted)


def _converts_to(shell: Shell, conversions: Conversions, rows: Sequence[Row], expected: Sequence[Row]) -> bool:
    try:
        return converted(shell, conversions, rows) == expected
    except Rejected:
        return False


def _chained(parts: Sequence[Conversions | None]) -> Conversions | None:
    chain: list[Sequence[str]] = []
    for part in parts:
        if part is None:
            return None
        chain += part
    return chain


def _with_rows(tables: Tables, rows: Mapping[tuple[str, str], Row]) -> Tables:
    changed = {table: dict(documents) for table, documents in tables.items()}
    for (table, number), row in rows.items():
        changed[table][number] = row
    return changed
