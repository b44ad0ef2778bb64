"""A SQLite database: its tables, their columns and counts, and a few rows of each."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened
from growshell.runner.looking.rows import MOST_COLUMNS, describe_rows
from growshell.runner.tables.receipt import listed

_MOST_TABLES, _ROWS_READ, _ROWS_COUNTED = 20, 2_000, 1_000_000
_LONGEST_VALUE = 200
_COPIED_BYTES = 32 * 2**20


def describe(file: Path, focus: Focus) -> Description:
    log = Path(f"{file}-wal")
    log_bytes = log.stat().st_size if os.access(log, os.R_OK) else 0
    is_copied = log_bytes > 0 and log_bytes + file.stat().st_size <= _COPIED_BYTES
    if is_copied:  # SQLite cannot read a log without writing beside it
        shutil.copyfile(file, "copy")
        shutil.copyfile(log, "copy-wal")
    with closing(sqlite3.connect("copy") if is_copied else _read_only(file)) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        tables, views = _names(database, "table"), _names(database, "view")
        shapes = [f"a SQLite database of {counted(len(tables), 'table')}"]
        shown: list[str] = []
        for done, table in enumerate(tables[:_MOST_TABLES]):
            share = room_after(shown, focus.characters) // (min(len(tables), _MOST_TABLES) - done)
            shape, content = _describe_table(database, table, focus._replace(characters=share))
            shapes.append(shape)
            if content:
                shown.append(content)
    if tables[_MOST_TABLES:]:
        shapes.append(f"not looked at: {listed(list(map(repr, tables[_MOST_TABLES:])))}")
    if views:
        shapes.append(f"views: {listed(list(map(repr, views)))}")
    if log_bytes and not is_copied:
        shapes.append("the latest changes, which are still in its log, were not looked at")
    return Description("; ".join(shapes), "\n".join(shown))


def contents(file: Path) -> Iterator[str]:
    with closing(_read_only(file)) as database:
        for statement in database.iterdump():
            yield statement if statement.startswith("INSERT") else " ".join(statement.split())


def _read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True)


def _names(database: sqlite3.Connection, kind: str) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = ? AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in database.execute(query, [kind])]


def _describe_table(database: sqlite3.Connection, table: str, focus: Focus) -> Description:
    quoted = '"' + table.replace('"', '""') + '"'
    try:
        types = dict(database.execute("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", [table]))
        (count,) = database.execute(
            f"SELECT count(*) FROM (SELECT 1 FROM {quoted} LIMIT ?)", [_ROWS_COUNTED]
        ).fetchone()
        found = database.execute(f"SELECT * FROM {quoted} LIMIT ?", [_ROWS_READ])
        rows = [dict(zip(types, map(_brief, row), strict=True)) for row in found]
    except sqlite3.DatabaseError:
        return Description(f"{table!r} cannot be read")
    columns = ", ".join(f"{name!r} ({kind or 'any'})" for name, kind in list(types.items())[:MOST_COLUMNS])
    size = counted(count, "row") + (" or more" if count == _ROWS_COUNTED else "")
    title = f"Table {table!r}:" if count == len(rows) else f"Table {table!r}, by its first {len(rows):,} rows:"
    content = describe_rows(rows, focus.words, room_after([title], focus.characters)).content
    return Description(f"{table!r} has {size} with the columns {columns}", f"{title}\n{content}" if content else "")


def _brief(value: object) -> object:
    if isinstance(value, bytes):
        return value[:_LONGEST_VALUE]
    return shortened(value, _LONGEST_VALUE) if isinstance(value, str) else value
