"""Each capability's own data: TinyDB's tables, kept in the home's private state."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state import rows
from growshell.data_manager.state.rows import Packed
from growshell.data_manager.state.rows import Tables as Tables
from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.data_file import holds_text, read_tables, write_tables
from growshell.runner.values import from_stored
from growshell.storage import locked, write_atomic

_held: set[tuple[int, Path]] = set()
"""By thread and lock file."""


class DataChange(NamedTuple):
    name: str
    before: Tables
    after: Tables


def _place(home: Home, name: str, suffix: str) -> Path:
    if not name.isidentifier():
        raise BadInput(f"{name!r} is not the name of a capability. `growshell tree` lists them.")
    return home.state / "data" / f"{name}.{suffix}"


def _database(home: Home, name: str) -> Path:
    """A JSON file beside it, from an earlier growshell or from a commit, first takes the place of its rows."""
    database, incoming = _place(home, name, "sqlite"), _place(home, name, "json")
    if incoming.exists():
        with locked(_place(home, name, "json.lock")):
            if incoming.exists():
                if holds_text(incoming):
                    _mark_as_text(home, name)
                rows.replace_rows(database, read_tables(incoming))
                incoming.unlink()
    return database


def names_with_data(home: Home) -> list[str]:
    files = (home.state / "data").glob("*.*")
    return sorted({file.stem for file in files if file.suffix in (".sqlite", ".json")})


def packed_data(home: Home, name: str) -> Packed:
    return rows.read_packed(_database(home, name))


def unpacked(packed: Packed) -> Tables:
    return {table: json.loads(text) for table, (text, _, _) in packed.tables.items()}


def read_data(home: Home, name: str) -> Tables:
    return unpacked(packed_data(home, name))


def data_digest(home: Home, name: str) -> str:
    return rows.read_digest(_database(home, name))


def table_names(home: Home, name: str) -> list[str]:
    return rows.read_names(_database(home, name))


def data_stamp(home: Home, name: str) -> object:
    """It changes whenever the data is written. Unlike the digest, it never waits for a writer."""
    for suffix in ("json", "sqlite"):
        with suppress(FileNotFoundError):
            status = _place(home, name, suffix).stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def write_data(home: Home, name: str, tables: Tables) -> None:
    """Replace the data, with no undo. The caller is `holding` it."""
    rows.replace_rows(_database(home, name), tables)


def change_data(home: Home, change: DataChange) -> None:
    """Write only the rows that `change` holds. The caller is `holding` the data."""
    rows.change_rows(_database(home, change.name), change.before, change.after)


def draft_data(draft: Home, name: str, tables: Tables) -> None:
    """Write the data that is to go with a commit, as a file that one rename puts in place."""
    write_tables(_place(draft, name, "json"), tables)


def has_text_data(home: Home, name: str, evidence: Evidence | None) -> bool:
    """Whether the capability gets what it stores back as plain JSON, with dates as text.

    All data did before format 2, and code from then may count on it. Once found, this holds for every later version
    of the capability, since they share its rows. `evidence` is that of the version in the library.
    """
    is_new = not _database(home, name).exists()
    if evidence and not evidence.typed_data and is_new and not _place(home, name, "text").exists():
        _mark_as_text(home, name)
    return _place(home, name, "text").exists()


def copy_text_mark(home: Home, old: str, new: str) -> None:
    """The same code is to get the same rows under another name."""
    if has_text_data(home, old, None):
        _mark_as_text(home, new)


def _mark_as_text(home: Home, name: str) -> None:
    write_atomic(_place(home, name, "text"), b"")


@contextmanager
def holding(home: Home, name: str) -> Iterator[None]:
    """Keep other processes and threads from changing this capability's data. One thread may nest it."""
    file = _place(home, name, "lock")
    holder = (threading.get_ident(), file)
    if holder in _held:
        yield
        return
    with locked(file):
        _held.add(holder)
        try:
            yield
        finally:
            _held.remove(holder)


def rows_of(tables: Tables) -> list[dict[str, Any]]:
    """Every document with its number, and with its table where there are several."""
    several = sum(map(bool, tables.values())) > 1
    listed = []
    for table, documents in tables.items():
        place = {"_table": table} if several else {}
        for number, document in documents.items():
            listed.append({**place, "_id": int(number), **from_stored(document)})
    return listed
