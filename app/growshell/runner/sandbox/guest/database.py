"""A capability's data, as a TinyDB in memory."""

import operator
import re
from collections.abc import Callable
from datetime import date
from typing import Any

from tinydb import TinyDB
from tinydb.storages import MemoryStorage

from growshell.runner.values import from_stored, plain, to_stored

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d[\d.:+-]*)?")


class _Storage(MemoryStorage):
    def __init__(self, text_data: bool) -> None:
        self.memory = None
        self.text_data = text_data

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        """TinyDB writes back the very dict that it read. Any other holds tables as they are stored."""
        if data is not self.memory:
            data = as_text_data(from_stored(data)) if self.text_data else from_stored(data)
        super().write(data)


def as_text_data(value: Any) -> Any:
    return _with_date_texts(plain(value))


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
