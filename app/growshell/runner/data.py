"""Each capability's own data: TinyDB's tables, kept in the home's private state."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from growshell.errors import BadInput
from growshell.home import Home
from growshell.storage import locked, read_record, write_record

Tables = dict[str, dict[str, dict[str, Any]]]
"""Documents by table and number, as TinyDB stores them."""

_held: set[tuple[int, Path]] = set()


class DataChange(NamedTuple):
    name: str
    before: Tables
    after: Tables


def _file(home: Home, name: str) -> Path:
    if not name.isidentifier():
        raise BadInput(f"{name!r} is not the name of a capability. `growshell tree` lists them.")
    return home.state / "data" / f"{name}.json"


def read_data(home: Home, name: str) -> Tables:
    record = read_record(_file(home, name))
    return record["tables"] if record else {}


def write_data(home: Home, name: str, tables: Tables) -> None:
    """Replace the data, with no undo. The caller is `holding` it."""
    write_record(_file(home, name), {"tables": tables})


@contextmanager
def holding(home: Home, name: str) -> Iterator[None]:
    """Keep other processes and threads from changing this capability's data. One thread may nest it."""
    lock = _file(home, name).with_suffix(".lock")
    holder = (threading.get_ident(), lock)
    if holder in _held:
        yield
        return
    with locked(lock):
        _held.add(holder)
        try:
            yield
        finally:
            _held.remove(holder)


def rows_of(tables: Tables) -> list[dict[str, Any]]:
    """Every document with its number, and with its table where there are several."""
    several = sum(map(bool, tables.values())) > 1
    return [
        ({"_table": table} if several else {}) | {"_id": int(number)} | document
        for table, documents in tables.items()
        for number, document in documents.items()
    ]
