"""The SQLite file that holds one capability's rows, so that a change writes only the rows that it touches."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.state.database import connect_to, explaining_errors, other_format

FORMAT = 1
Tables = dict[str, dict[str, dict[str, Any]]]
"""Documents by table and number, as TinyDB stores them. They are JSON: `values.from_stored` gives their values."""

# A table's name and a row's fields are JSON, which can spell any text.
_SCHEMA = (
    "CREATE TABLE tables (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE rows (id INTEGER PRIMARY KEY, owner TEXT, number TEXT, fields TEXT, UNIQUE (owner, number))",
    "CREATE TABLE digest (hex TEXT NOT NULL)",
    "INSERT INTO digest VALUES ('0')",
    f"PRAGMA user_version = {FORMAT}",
)
_PACK = """
SELECT '{' || coalesce(group_concat('"' || number || '":' || fields), '') || '}', count(*), max(number + 0)
FROM (SELECT number, fields FROM rows NOT INDEXED WHERE owner = ? ORDER BY id)
"""
_PUT = "INSERT INTO rows VALUES (NULL, ?, ?, ?) ON CONFLICT (owner, number) DO UPDATE SET fields = excluded.fields"


class Packed(NamedTuple):
    """All the rows at one moment, not yet parsed."""

    tables: dict[str, tuple[str, int, int]]
    """For each table: its JSON, how many rows it has, and the highest of their numbers."""
    digest: str = "0"


def digest_of(tables: Tables, others: str = "0") -> str:
    """Of these rows together with those that gave `others`. A row that is among both cancels out."""
    digest = int(others, 16)
    for table, rows in tables.items():
        for number, row in rows.items():
            spelled = json.dumps([table, number, row], sort_keys=True)
            digest ^= int.from_bytes(hashlib.sha256(spelled.encode()).digest())
    return f"{digest:x}"


def read_packed(file: Path) -> Packed:
    with _reading(file) as database:
        if not database:
            return Packed({})
        tables = {}
        for (name,) in database.execute("SELECT name FROM tables ORDER BY id").fetchall():
            text, size, highest = database.execute(_PACK, [name]).fetchone()
            tables[json.loads(name)] = (text, size, int(highest or 0))
        return Packed(tables, _digest(database))


def read_names(file: Path) -> list[str]:
    """Of the tables, empty ones too."""
    with _reading(file) as database:
        names = database.execute("SELECT name FROM tables ORDER BY id") if database else ()
        return [json.loads(name) for (name,) in names]


def read_digest(file: Path) -> str:
    with _reading(file) as database:
        return _digest(database) if database else "0"


def replace_rows(file: Path, tables: Tables) -> None:
    with _writing(file) as database:
        database.execute("DELETE FROM tables")
        database.execute("DELETE FROM rows")
        _put(database, tables, digest_of(tables))


def change_rows(file: Path, before: Tables, after: Tables) -> None:
    """Take out the rows of `before`, which must be as they are stored, and put in those of `after`."""
    with _writing(file) as database:
        for table, rows in before.items():
            owner = json.dumps(table)
            gone = [(owner, number) for number in rows if number not in after.get(table, {})]
            database.executemany("DELETE FROM rows WHERE owner = ? AND number = ?", gone)
            if table not in after and not database.execute("SELECT 1 FROM rows WHERE owner = ?", [owner]).fetchone():
                database.execute("DELETE FROM tables WHERE name = ?", [owner])
        _put(database, after, digest_of(after, digest_of(before, _digest(database))))


def _put(database: sqlite3.Connection, tables: Tables, digest: str) -> None:
    for table, rows in tables.items():
        owner = json.dumps(table)
        database.execute("INSERT OR IGNORE INTO tables VALUES (NULL, ?)", [owner])
        database.executemany(_PUT, ((owner, number, json.dumps(row)) for number, row in rows.items()))
    database.execute("UPDATE digest SET hex = ?", [digest])


def _digest(database: sqlite3.Connection) -> str:
    return str(database.execute("SELECT hex FROM digest").fetchone()[0])


@contextmanager
def _reading(file: Path) -> Iterator[sqlite3.Connection | None]:
    """None if nothing has been written yet."""
    if not file.exists():
        yield None
        return
    with explaining_errors(file), closing(connect_to(file)) as database:
        database.execute("BEGIN")
        yield database if _has_schema(database, file) else None


@contextmanager
def _writing(file: Path) -> Iterator[sqlite3.Connection]:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
    with explaining_errors(file), closing(connect_to(file)) as database:
        database.execute("BEGIN IMMEDIATE")
        for statement in () if _has_schema(database, file) else _SCHEMA:
            database.execute(statement)
        yield database
        database.execute("COMMIT")


def _has_schema(database: sqlite3.Connection, file: Path) -> bool:
    (stored,) = database.execute("PRAGMA user_version").fetchone()
    if stored not in (0, FORMAT):
        raise other_format(str(file), stored, FORMAT)
    return bool(stored)
