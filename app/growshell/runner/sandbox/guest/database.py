"""A capability's data, as a TinyDB in memory."""

from typing import Any

from tinydb import TinyDB
from tinydb.storages import MemoryStorage

from growshell.runner.values import plain


def open_database(tables: dict[str, Any]) -> TinyDB:
    database = TinyDB(storage=MemoryStorage)
    database.storage.write(tables)
    return database


def settle(database: TinyDB) -> dict[str, Any]:
    """Put the data in the form in which it is stored, and so in which the next call finds it."""
    tables: dict[str, Any] = plain(database.storage.read() or {})
    database.storage.write(tables)
    for name in tables:
        database.table(name).clear_cache()
    return tables
