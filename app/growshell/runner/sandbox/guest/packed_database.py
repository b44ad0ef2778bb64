"""The data of a real call, as a TinyDB that parses a table only when it is read. Adding a row does not read it."""

import json
import operator
from collections.abc import Mapping
from typing import Any

from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Document, Table

from growshell.runner.sandbox.guest.database import as_text_data
from growshell.runner.values import from_json, from_stored, plain, to_stored

_MUTABLE = {list, dict, set, tuple}
PackedTables = Mapping[str, tuple[str, int, int]]
Rows = dict[str, Any]


class PackedStorage(Storage):
    def __init__(self, packed: PackedTables, text_data: bool, read_only: bool) -> None:
        self._packed, self._text_data, self._read_only = packed, text_data, read_only
        self.memory: dict[str, Rows] = {name: {} for name in packed}
        """A table that has not been parsed has only the rows that were added."""
        self.unparsed = dict(packed)
        self._as_parsed: dict[str, Rows] = {}

    def parse(self, name: str) -> None:
        if name in self.unparsed:
            rows = from_json(self.unparsed.pop(name)[0])
            rows = as_text_data(rows) if self._text_data else rows
            if not self._read_only:
                self._as_parsed[name] = dict(zip(rows, map(dict, rows.values()), strict=True))
            self.memory[name] = rows | self.memory[name]

    def read(self) -> dict[str, Rows]:
        for name in list(self.unparsed):
            self.parse(name)
        return self.memory

    def write(self, data: dict[str, Rows]) -> None:
        self.read()
        self.memory = data

    def touched(self) -> dict[str, Rows] | None:
        """As `calls.Touched`. None if nothing has changed."""
        tables = {str(name): self._touched_in(str(name), rows) for name, rows in self.memory.items()}
        return tables if any(tables.values()) or tables.keys() != self._packed.keys() else None

    def _touched_in(self, name: str, rows: Rows) -> Rows:
        before = self._as_parsed.get(name, {})
        touched = {str(number): row for number, row in rows.items() if not _is_untouched(row, before.get(number))}
        encoded = to_stored(plain(touched) if self._text_data else touched)
        if not before.keys().isdisjoint(encoded):
            stored = json.loads(self._packed[name][0])
            encoded = {number: row for number, row in encoded.items() if repr(row) != repr(stored.get(number))}
        return dict.fromkeys(before.keys() - rows.keys()) | dict(from_stored(encoded))


def _is_untouched(row: object, before: Rows | None) -> bool:
    """Whether it holds the very same values, and none that can be changed in place."""
    if before is None or not isinstance(row, dict) or list(row) != list(before):
        return False
    return all(map(operator.is_, row.values(), before.values())) and _MUTABLE.isdisjoint(map(type, row.values()))


class _OneTable(Storage):
    """The storage as one table sees it."""

    def __init__(self, storage: PackedStorage, name: str) -> None:
        self._storage, self._name = storage, name

    def read(self) -> dict[str, Rows]:
        self._storage.parse(self._name)
        return self._storage.memory

    def write(self, data: dict[str, Rows]) -> None:
        """It is the dict that `read` gave, changed in place."""


class _Table(Table):
    def __init__(self, storage: PackedStorage, name: str, *options: Any, **named: Any) -> None:
        self._whole = storage
        super().__init__(_OneTable(storage, name), name, *options, **named)

    def insert(self, document: Mapping[Any, Any]) -> int:
        if self.name not in self._whole.unparsed or not isinstance(document, dict) or isinstance(document, Document):
            return super().insert(document)
        added, (_, _, highest) = self._whole.memory[self.name], self._whole.unparsed[self.name]
        number = highest + len(added) + 1
        added[str(number)] = dict(document)
        return number

    def __len__(self) -> int:
        if self.name not in self._whole.unparsed:
            return len(self._whole.memory.get(self.name, {}))
        _, size, _ = self._whole.unparsed[self.name]
        return size + len(self._whole.memory[self.name])


class _Database(TinyDB):
    table_class = _Table  # type: ignore[assignment]


def open_packed(packed: PackedTables, text_data: bool, read_only: bool) -> tuple[TinyDB, PackedStorage]:
    database = _Database(packed, text_data, read_only, storage=PackedStorage)
    assert isinstance(database.storage, PackedStorage)
    return database, database.storage
