"""A capability's data, as a TinyDB in memory."""

import operator
import re
from collections.abc import Callable
from datetime import date
from typing import Any

from tinydb import TinyDB
from tinydb.storages import MemoryStorage

from growshell.runner.values import from_stored, plain, to_stored

_MUTABLE = {list, dict, set, tuple}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d[\d.:+-]*)?")


class _Storage(MemoryStorage):
    def __init__(self, text_data: bool) -> None:
        self.memory = None
        self.text_data = text_data

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        """TinyDB writes back the very dict that it read. Any other holds tables as they are stored."""
        if data is not self.memory:
            data = from_stored(data)
            if self.text_data:
                data = _with_date_texts(plain(data))
        super().write(data)


def open_database(tables: dict[str, Any], text_data: bool) -> TinyDB:
    """With `text_data`, dates and the like come back as plain JSON: see `runner.data.has_text_data`."""
    database = TinyDB(text_data, storage=_Storage)
    database.storage.write(tables)
    return database


def settle(database: TinyDB) -> dict[str, Any]:
    """The tables as they are stored. The database then holds what the next call would find in it."""
    storage = database.storage
    assert isinstance(storage, _Storage)
    live = {str(name): rows for name, rows in (storage.read() or {}).items()}
    tables: dict[str, Any] = to_stored(plain(live) if storage.text_data else live)
    storage.write(tables)
    for name in tables:
        database.table(name).clear_cache()
    return tables


class Changes:
    """Finds the rows that a call changes, without encoding the others."""

    def __init__(self, database: TinyDB, stored: dict[str, Any]) -> None:
        assert isinstance(database.storage, _Storage)
        self._storage, self._stored = database.storage, stored
        self._before = {name: {number: dict(row) for number, row in rows.items()} for name, rows in self._live()}

    def tables(self) -> dict[str, Any] | None:
        """Every row's number, with None for one that is as it was. None if nothing has changed."""
        tables = {}
        for name, rows in self._live():
            before, stored = self._before.get(name, {}), self._stored.get(name, {})
            touched = {number: row for number, row in rows.items() if not _is_untouched(row, before.get(number))}
            encoded = to_stored(plain(touched) if self._storage.text_data else touched)
            changed = {number: row for number, row in encoded.items() if repr(row) != repr(stored.get(number))}
            tables[name] = dict.fromkeys(map(str, rows)) | from_stored(changed)
        same = {name: dict.fromkeys(rows) for name, rows in self._stored.items()}
        return None if tables == same else tables

    def _live(self) -> list[tuple[str, dict[str, Any]]]:
        return [(str(name), rows) for name, rows in (self._storage.read() or {}).items()]


def _is_untouched(row: object, before: dict[str, Any] | None) -> bool:
    """Whether it holds the very same values, and none that can be changed in place."""
    if before is None or not isinstance(row, dict) or list(row) != list(before):
        return False
    return all(map(operator.is_, row.values(), before.values())) and _MUTABLE.isdisjoint(map(type, row.values()))


def _taking_dates(compare: Callable[[Any, Any], Any]) -> Any:
    def method(text: str, other: object) -> Any:
        return compare(str(text), other.isoformat() if isinstance(other, date) else other)

    return method


class _DateText(str):
    """A date that is stored as text. It is text in every way, and a search for the date finds it too."""

    __eq__ = _taking_dates(operator.eq)
    __ne__ = _taking_dates(operator.ne)
    __lt__ = _taking_dates(operator.lt)
    __le__ = _taking_dates(operator.le)
    __gt__ = _taking_dates(operator.gt)
    __ge__ = _taking_dates(operator.ge)
    __hash__ = str.__hash__


def _with_date_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_date_texts(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_date_texts(item) for item in value]
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        return _DateText(value)
    return value
