"""The journal of proposals: where each came from, what was expected of it, and how it ended."""

import json
from contextlib import suppress
from typing import Literal, NamedTuple

from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.storage import locked

FORMAT = 1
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
    record = {"format": FORMAT, **note._replace(detail=note.detail[:LONGEST_TEXT])._asdict()}
    file = home.state / "proposals.jsonl"
    with locked(home.state / "proposals.lock"), file.open("a") as journal:
        # The newline comes first, so that a line cut short by a kill spoils no other.
        journal.write("\n" + json.dumps(record))


def read_notes(home: Home) -> list[Note]:
    """Oldest first."""
    file, notes = home.state / "proposals.jsonl", []
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            record = json.loads(line)
            if record.pop("format") != FORMAT:
                raise StorageFailed(f"{file} was written by a newer growshell. Upgrade growshell.")
            notes.append(Note(**record))
    return notes


def endings(home: Home) -> dict[str, Ending]:
    """How each idea last ended."""
    return {note.idea: note.outcome for note in read_notes(home)}
