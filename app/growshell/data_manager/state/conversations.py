"""Saved conversations."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from growshell.data_manager.state.database import Records, query, transaction
from growshell.home import Home

MOST_TURNS = 500
COMMAND_LINE = "command-line"
"""The conversation that every `growshell ask` takes part in."""
COMMAND_LINE_SECONDS = 15 * 60
"""For how long a request on the command line can be followed up."""
_COMMAND_LINE_TURNS = 20
MOST_LARGE_RESULTS = 4
_LARGE_RESULT = "large result"


class Turn(NamedTuple):
    time: float
    request: str
    route: str | None
    capability: str | None
    function: str | None
    arguments: dict[str, Any]
    """As the user gave them: a table is its path, and "tomorrow" is that word."""
    result: Any
    """In its JSON form; None if it is too long to be kept in the turn."""
    confidence: float | None
    error: str
    seconds: float
    tokens: int
    saw_content: bool = False
    """Whether the model was shown the user's content, so that its words may quote some."""
    starts_afresh: bool = False
    """Whether the turns before it belong to another conversation."""
    waits: bool = False
    """Whether its error is only that it waits for the user."""
    calls: Sequence[str] = ()
    """The functions and commands that were run, unless that was a single function."""
    typed_result: str = ""
    """The result in the encoding that keeps types, if its JSON form has lost any."""
    large_result: str = ""
    """The key of a result that is too long to be kept in the turn. It may not be kept anywhere."""
    chart: Literal["", "bars", "line"] = ""
    program: str = ""
    """The source that computed the result, if that is no capability."""
    notes: Sequence[str] = ()
    saved: Sequence[Sequence[Any]] = ()
    """The fields of each `Saved` of its outcome."""


class Summary(NamedTuple):
    id: str
    title: str
    time: float
    turns: int


class Conversations:
    def __init__(self, home: Home) -> None:
        self._home = home

    def new(self) -> str:
        """An id. Nothing is stored until the first turn."""
        return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"

    def turns(self, conversation: str, last: int | None = None) -> list[Turn]:
        """Oldest first."""
        statement = "SELECT record FROM turns WHERE conversation = ? ORDER BY id DESC LIMIT ?"
        return [_turn(record) for (record,) in reversed(query(self._home, statement, [conversation, last or -1]))]

    def latest(self) -> Turn | None:
        """The last turn of any conversation."""
        rows = query(self._home, "SELECT record FROM turns ORDER BY id DESC LIMIT 1")
        return _turn(rows[0][0]) if rows else None

    def append(self, conversation: str, turn: Turn) -> None:
        kept = _COMMAND_LINE_TURNS if conversation == COMMAND_LINE else MOST_TURNS
        with transaction(self._home) as database:
            database.execute("INSERT INTO turns VALUES (NULL, ?, ?)", [conversation, json.dumps(turn._asdict())])
            database.execute(
                "DELETE FROM turns WHERE id IN"
                " (SELECT id FROM turns WHERE conversation = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [conversation, kept],
            )

    def keep_large_result(self, encoded: bytes) -> str:
        """Its key. Only the latest few are kept, of all conversations together."""
        key, records = hashlib.sha256(encoded).hexdigest(), Records(self._home, _LARGE_RESULT)
        with transaction(self._home) as database:
            records.delete(key)  # so that it counts as the latest
            records.put(key, {"encoded": encoded.decode()})
            database.execute(
                "DELETE FROM records WHERE id IN"
                " (SELECT id FROM records WHERE kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [_LARGE_RESULT, MOST_LARGE_RESULTS],
            )
        return key

    def large_result(self, key: str) -> str:
        """Encoded; empty if it is not kept."""
        record = Records(self._home, _LARGE_RESULT).get(key)
        return str(record["encoded"]) if record else ""

    def recent(self, limit: int = 50) -> list[Summary]:
        """Newest first."""
        statement = """
            SELECT span.conversation, opening.record, closing.record, span.length
            FROM (
                SELECT conversation, min(id) AS first_id, max(id) AS last_id, count(*) AS length
                FROM turns GROUP BY conversation ORDER BY last_id DESC LIMIT ?
            ) AS span
            JOIN turns AS opening ON opening.id = span.first_id
            JOIN turns AS closing ON closing.id = span.last_id
            ORDER BY span.last_id DESC
        """
        rows = query(self._home, statement, [limit])
        return [Summary(name, _turn(first).request, _turn(last).time, length) for name, first, last, length in rows]


def _turn(record: str) -> Turn:
    return Turn(**json.loads(record))
