"""The journal of proposals: where each came from, what was expected of it, and how it ended."""

import json
from typing import Literal, NamedTuple

from growshell.data_manager.state.database import query, transaction
from growshell.home import Home

LONGEST_TEXT = 2_000
Ending = Literal["waiting", "accepted", "rejected", "failed", "reverted", "dropped"]
"""The user rejects, the gate fails, the health check reverts, and a replay of past requests drops."""


class Note(NamedTuple):
    time: float
    idea: str
    """The same for every proposal of the same thing."""
    summary: str
    source: str
    request: str
    expectation: str
    outcome: Ending
    detail: str = ""


def write_note(home: Home, note: Note) -> None:
    note = note._replace(detail=note.detail[:LONGEST_TEXT])
    with transaction(home) as database:
        database.execute("INSERT INTO journal VALUES (NULL, ?)", [json.dumps(note._asdict())])


def read_notes(home: Home) -> list[Note]:
    """Oldest first."""
    return [Note(**json.loads(record)) for (record,) in query(home, "SELECT record FROM journal ORDER BY id")]


def endings(home: Home) -> dict[str, Ending]:
    """How each idea last ended."""
    return {note.idea: note.outcome for note in read_notes(home)}
