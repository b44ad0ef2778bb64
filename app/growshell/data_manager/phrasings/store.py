"""Requests that were served, kept so that the next one like them needs no model and is easier to find."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from growshell.data_manager.index.shards import shard_of
from growshell.data_manager.phrasings.slots import adapt
from growshell.data_manager.phrasings.spans import shape
from growshell.data_manager.state.database import query, transaction
from growshell.home import Home

MAX_REQUEST = 4_000
MAX_ARGUMENTS = 20_000
MAX_PER_CAPABILITY = 200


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
        self._home = home

    def remember(
        self, request: str, capability: str, function: str, arguments: Mapping[str, Any], replayable: bool
    ) -> None:
        """Keep a request that was served rightly. It replaces those that differ from it only in their values."""
        text = _storable(request)
        stored = json.dumps(dict(arguments), default=str)
        if len(stored) > MAX_ARGUMENTS:
            stored, replayable = "{}", False
        call = Recalled(capability, function, json.loads(stored))
        replayable = replayable and text == request and adapt(request, call.arguments, request) is not None
        with transaction(self._home) as database:
            matches = self._matches(request) if replayable else []
            for match in matches:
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
        calls = [match.call for match in self._matches(request)]
        return calls[0] if calls and all(call == calls[0] for call in calls) else None

    def of(self, capability: str) -> list[Phrasing]:
        """Oldest first."""
        statement = "SELECT request, function, arguments FROM phrasings WHERE capability = ? ORDER BY id"
        rows = query(self._home, statement, [capability])
        return [Phrasing(request, function, json.loads(arguments)) for request, function, arguments in rows]

    def forget(self, request: str) -> None:
        """Forget `request`, and every phrasing that would be replayed for it."""
        with transaction(self._home) as database:
            for match in self._matches(request):
                database.execute("DELETE FROM phrasings WHERE id = ?", [match.id])
            database.execute("DELETE FROM phrasings WHERE request = ?", [_storable(request)])

    def forget_capability(self, name: str) -> None:
        with transaction(self._home) as database:
            database.execute("DELETE FROM phrasings WHERE capability = ?", [name])

    def rewrite(self, capability: str, change: Callable[[str, str, dict[str, Any]], dict[str, Any]]) -> None:
        """Give each of its phrasings the call that `change` makes of the capability, function and arguments."""
        with transaction(self._home) as database:
            statement = "SELECT id, function, arguments FROM phrasings WHERE capability = ?"
            for number, function, stored in database.execute(statement, [capability]).fetchall():
                call = Recalled(**change(capability, function, json.loads(stored)))
                database.execute(
                    "UPDATE phrasings SET capability = ?, shard = ?, function = ?, arguments = ? WHERE id = ?",
                    [call.capability, shard_of(call.capability), call.function, json.dumps(call.arguments), number],
                )

    def versions(self) -> dict[int, int]:
        """A mark for each shard of the index that changes when the phrasings of its capabilities do."""
        return dict(query(self._home, "SELECT shard, version FROM phrasing_versions"))

    def shard(self, shard: int) -> dict[str, list[str]]:
        """The requests of each capability in one shard of the index, newest first."""
        requests: dict[str, list[str]] = {}
        statement = "SELECT capability, request FROM phrasings WHERE shard = ? ORDER BY id DESC"
        for name, request in query(self._home, statement, [shard]):
            requests.setdefault(name, []).append(request)
        return requests

    def _matches(self, request: str) -> list[_Match]:
        if len(request) > MAX_REQUEST:
            return []
        statement = "SELECT id, request, capability, function, arguments FROM phrasings WHERE shape = ?"
        matches = []
        for number, text, capability, function, stored in query(self._home, statement, [shape(request)]):
            earlier = Phrasing(text, function, json.loads(stored))
            arguments = adapt(text, earlier.arguments, request)
            if arguments is not None:
                matches.append(_Match(number, earlier, Recalled(capability, function, arguments)))
        return matches


def _storable(request: str) -> str:
    return request[:MAX_REQUEST].encode(errors="replace").decode()
