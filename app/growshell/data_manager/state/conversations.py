"""Saved conversations, one file each."""

import os
import time
from typing import Any, NamedTuple

from growshell.home import Home
from growshell.storage import locked, read_record, write_record

MOST_TURNS = 500
COMMAND_LINE = "command-line"
"""The conversation that every `growshell ask` takes part in."""
_COMMAND_LINE_TURNS = 20


class Turn(NamedTuple):
    time: float
    request: str
    route: str | None
    capability: str | None
    function: str | None
    arguments: dict[str, Any]
    """As the user gave them: a table is its path, and "tomorrow" is that word."""
    result: Any
    """In its JSON form; None if it was too long to keep."""
    confidence: float | None
    error: str
    seconds: float
    tokens: int


class Summary(NamedTuple):
    id: str
    title: str
    time: float
    turns: int


class Conversations:
    def __init__(self, home: Home) -> None:
        self._folder = home.state / "conversations"

    def new(self) -> str:
        """An id. Nothing is stored until the first turn."""
        return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"

    def turns(self, conversation: str) -> list[Turn]:
        record = read_record(self._folder / f"{conversation}.json") or {"turns": []}
        return [Turn(**turn) for turn in record["turns"]]

    def append(self, conversation: str, turn: Turn) -> None:
        with locked(self._folder / "lock"):
            turns = [*self.turns(conversation), turn][
                -(_COMMAND_LINE_TURNS if conversation == COMMAND_LINE else MOST_TURNS) :
            ]
            write_record(self._folder / f"{conversation}.json", {"turns": [each._asdict() for each in turns]})

    def recent(self, limit: int = 50) -> list[Summary]:
        paths = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime, reverse=True)[:limit]
        saved = ((path.stem, self.turns(path.stem)) for path in paths)
        return [Summary(name, turns[0].request, turns[-1].time, len(turns)) for name, turns in saved if turns]
