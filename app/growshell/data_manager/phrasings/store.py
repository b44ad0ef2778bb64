"""Requests that were served, kept so that the next one like them needs no model and is easier to find."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from growshell.data_manager.index.shards import shard_of
from growshell.data_manager.phrasings.slots import adapt
from growshell.data_manager.phrasings.spans import shape
from growshell.data_manager.search.cache_file import connected
from growshell.home import Home

FORMAT = 1
MAX_REQUEST = 4_000
MAX_ARGUMENTS = 20_000
MAX_PER_CAPABILITY = 200
_SCHEMA = """
CREATE TABLE IF NOT EXISTS phrasings (
    id INTEGER PRIMARY KEY, request TEXT UNIQUE, shape TEXT, capability TEXT, function TEXT, arguments TEXT, shard INT
);
CREATE INDEX IF NOT EXISTS by_shape ON phrasings (shape);
CREATE INDEX IF NOT EXISTS by_capability ON phrasings (capability);
CREATE INDEX IF NOT EXISTS by_shard ON phrasings (shard);
CREATE TABLE IF NOT EXISTS versions (shard INTEGER PRIMARY KEY, version INT);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON phrasings
    BEGIN REPLACE INTO versions VALUES (new.shard, random()); END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON phrasings
    BEGIN REPLACE INTO versions VALUES (old.shard, random()); END;
CREATE TRIGGER IF NOT EXISTS moved AFTER UPDATE ON phrasings
    BEGIN REPLACE INTO versions VALUES (old.shard, random()), (new.shard, random()); END
"""


class Recalled(NamedTuple):
    capability: str
    function: str
    arguments: dict[str, Any]


class Phrasing(NamedTuple):
    request: str
    function: str
    arguments: dict[str, Any]


class _Match(NamedTuple):
    id: int
    earlier: Phrasing
    call: Recalled


class Phrasings:
    def __init__(self, home: Home) -> None:
        self._file = home.state / "phrasings.sqlite"

    def remember(
        self, request: str, capability: str, function: str, arguments: Mapping[str, Any], replayable: bool
    ) -> None:
        """Keep a request that was served rightly. It replaces those that differ from it only in their values."""
        stored, text = json.dumps(dict(arguments), default=str), _storable(request)
        if len(stored) > MAX_ARGUMENTS:
            stored, replayable = "{}", False
        call = Recalled(capability, function, json.loads(stored))
        replayable = replayable and text == request and adapt(request, call.arguments, request) is not None
        with self._writing() as database:
            for match in _matches(database, request) if replayable else ():
                if match.call == call and adapt(text, call.arguments, match.earlier.request) == match.earlier.arguments:
                    database.execute("DELETE FROM phrasings WHERE id = ?", [match.id])
            database.execute("DELETE FROM phrasings WHERE request = ?", [text])
            database.execute(
                "INSERT INTO phrasings VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [text, shape(text) if replayable else None, capability, function, stored, shard_of(capability)],
            )
            database.execute(
                "DELETE FROM phrasings WHERE id IN"
                " (SELECT id FROM phrasings WHERE capability = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [capability, MAX_PER_CAPABILITY],
            )

    def recall(self, request: str) -> Recalled | None:
        """The call for `request`, if remembered phrasings give one and only one."""
        if not self._file.exists():
            return None
        with connected(self._file, _SCHEMA, FORMAT) as database:
            calls = [match.call for match in _matches(database, request)]
        return calls[0] if calls and all(call == calls[0] for call in calls) else None

    def of(self, capability: str) -> list[Phrasing]:
        """Oldest first."""
        rows = self._rows(
            "SELECT request, function, arguments FROM phrasings WHERE capability = ? ORDER BY id", capability
        )
        return [Phrasing(request, function, json.loads(arguments)) for request, function, arguments in rows]

    def forget(self, request: str) -> None:
        """Forget `request`, and every phrasing that would be replayed for it."""
        with self._writing() as database:
            doomed = [[match.id] for match in _matches(database, request)]
            database.executemany("DELETE FROM phrasings WHERE id = ?", doomed)
            database.execute("DELETE FROM phrasings WHERE request = ?", [_storable(request)])

    def forget_capability(self, name: str) -> None:
        with self._writing() as database:
            database.execute("DELETE FROM phrasings WHERE capability = ?", [name])

    def move(self, old: str, new: str) -> None:
        with self._writing() as database:
            database.execute(
                "UPDATE phrasings SET capability = ?, shard = ? WHERE capability = ?", [new, shard_of(new), old]
            )

    def versions(self) -> dict[int, int]:
        """A mark for each shard of the index that changes when the phrasings of its capabilities do."""
        return dict(self._rows("SELECT shard, version FROM versions"))

    def shard(self, shard: int) -> dict[str, list[str]]:
        """The requests of each capability in one shard of the index, newest first."""
        requests: dict[str, list[str]] = {}
        for name, request in self._rows(
            "SELECT capability, request FROM phrasings WHERE shard = ? ORDER BY -id", shard
        ):
            requests.setdefault(name, []).append(request)
        return requests

    def _rows(self, query: str, *values: str | int) -> list[Any]:
        if not self._file.exists():
            return []
        with connected(self._file, _SCHEMA, FORMAT) as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with connected(self._file, _SCHEMA, FORMAT) as database:
            database.execute("BEGIN IMMEDIATE")
            yield database


def _storable(request: str) -> str:
    return request[:MAX_REQUEST].encode(errors="replace").decode()


def _matches(database: sqlite3.Connection, request: str) -> list[_Match]:
    if len(request) > MAX_REQUEST:
        return []
    query = "SELECT id, request, capability, function, arguments FROM phrasings WHERE shape = ?"
    matches = []
    for number, text, capability, function, stored in database.execute(query, [shape(request)]).fetchall():
        earlier = Phrasing(text, function, json.loads(stored))
        if (arguments := adapt(text, earlier.arguments, request)) is not None:
            matches.append(_Match(number, earlier, Recalled(capability, function, arguments)))
    return matches
