"""Each capability's own data: TinyDB's tables, kept in the home's private state."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.library.evidence import Evidence
from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.data_file import holds_text, read_tables, write_tables
from growshell.runner.values import from_stored
from growshell.storage import locked, write_atomic

Tables = dict[str, dict[str, dict[str, Any]]]
"""Documents by table and number, as TinyDB stores them. They are JSON: `values.from_stored` gives their values."""


class Reading:
    def __init__(self, stamp: object, tables: Tables) -> None:
        self.stamp, self.tables, self.digest = stamp, tables, ""


_held: dict[tuple[int, Path], Reading | None] = {}
"""By thread and file. One change reads and digests the data at several steps, and its holder need do so only once."""


class DataChange(NamedTuple):
    name: str
    before: Tables
    after: Tables


def _file(home: Home, name: str) -> Path:
    if not name.isidentifier():
        raise BadInput(f"{name!r} is not the name of a capability. `growshell tree` lists them.")
    return home.state / "data" / f"{name}.json"


def read_data(home: Home, name: str) -> Tables:
    """Never change the tables in place: whoever is `holding` them is given the same ones again."""
    file, stamp = _file(home, name), data_stamp(home, name)
    holder = (threading.get_ident(), file)
    reading = _held.get(holder)
    if reading is None or reading.stamp != stamp:
        reading = Reading(stamp, read_tables(file))
    if holder in _held:
        _held[holder] = reading
    return reading.tables


def held_reading(tables: Tables) -> Reading | None:
    return next((each for each in list(_held.values()) if each and each.tables is tables), None)


def data_stamp(home: Home, name: str) -> object:
    """It changes whenever the data is written."""
    try:
        status = _file(home, name).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def write_data(home: Home, name: str, tables: Tables) -> None:
    """Replace the data, with no undo. The caller is `holding` it."""
    if holds_text(_file(home, name)):
        _mark_as_text(home, name)
    write_tables(_file(home, name), tables)
    holder = (threading.get_ident(), _file(home, name))
    if holder in _held:  # two writes in one tick of the clock may leave the same stamp
        _held[holder] = None


def has_text_data(home: Home, name: str, evidence: Evidence | None) -> bool:
    """Whether the capability gets what it stores back as plain JSON, with dates as text.

    All data did before format 2, and code from then may count on it. Once found, this holds for every later version
    of the capability, since they share its rows. `evidence` is that of the version in the library.
    """
    if _text_mark(home, name).exists():
        return True
    if holds_text(_file(home, name)) or (evidence and not evidence.typed_data and not _file(home, name).exists()):
        _mark_as_text(home, name)
        return True
    return False


def copy_text_mark(home: Home, old: str, new: str) -> None:
    """The same code is to get the same rows under another name."""
    if _text_mark(home, old).exists() or holds_text(_file(home, old)):
        _mark_as_text(home, new)


def _text_mark(home: Home, name: str) -> Path:
    return _file(home, name).with_suffix(".text")


def _mark_as_text(home: Home, name: str) -> None:
    write_atomic(_text_mark(home, name), b"")


@contextmanager
def holding(home: Home, name: str) -> Iterator[None]:
    """Keep other processes and threads from changing this capability's data. One thread may nest it."""
    file = _file(home, name)
    holder = (threading.get_ident(), file)
    if holder in _held:
        yield
        return
    with locked(file.with_suffix(".lock")):
        _held[holder] = None
        try:
            yield
        finally:
            del _held[holder]


def rows_of(tables: Tables) -> list[dict[str, Any]]:
    """Every document with its number, and with its table where there are several."""
    several = sum(map(bool, tables.values())) > 1
    rows = []
    for table, documents in tables.items():
        place = {"_table": table} if several else {}
        for number, document in documents.items():
            rows.append({**place, "_id": int(number), **from_stored(document)})
    return rows
