"""What a look is for, and what it gives."""

from collections.abc import Mapping
from typing import NamedTuple


class Focus(NamedTuple):
    words: str
    """Those of the request."""
    characters: int
    """The most that the content may have."""
    answers: Mapping[str, str] = {}
    """What the user has said about how to read tables, by the key of the doubt."""
    sheet: str | None = None
    as_written: bool = False
    """Whether to show a sheet's cells as they stand, and not the rows that a program would get."""


class Description(NamedTuple):
    shape: str
    """One line of names, types and counts. It holds no content, so any model may be told it."""
    content: str = ""
    """Values, text and the names of files. An endpoint is sent them only with the user's leave."""

    def __str__(self) -> str:
        return f"{self.shape}\n{self.content}".strip()


def within(lines: list[str], characters: int) -> list[str]:
    """The first lines, as many as fit."""
    kept = []
    for line in lines:
        characters -= len(line) + 1
        if characters < 0:
            break
        kept.append(line)
    return kept


def shortened(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    return text[: characters - 1] + "…" if characters > 0 else ""


def room_after(lines: list[str], characters: int) -> int:
    return max(0, characters - sum(len(line) + 1 for line in lines))


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
