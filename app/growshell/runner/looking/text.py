"""A log, or any other text."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import chardet

from growshell.runner.looking.description import Description, Focus, counted
from growshell.runner.looking.excerpt import GAP, Passage, excerpt

START_BYTES = 2**21
_END_BYTES = 2**18


class Start(NamedTuple):
    """As much of a text file as is looked at."""

    content: bytes
    encoding: str
    is_whole: bool

    @property
    def text(self) -> str:
        return self.content.decode(self.encoding, errors="replace")


def start_of(file: Path) -> Start | None:
    """None for a file that is not text."""
    with file.open("rb") as stream:
        content = _without_holes(stream.read(START_BYTES))
        is_whole = not stream.read(1)
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(content, encoding_era=era, max_bytes=START_BYTES, prefer_superset=True)["encoding"]
    if not content or (encoding is None and b"\0" in content):  # chardet also takes a log with colours for binary
        return None
    return Start(content, encoding or "utf-8", is_whole)


def describe_text(file: Path, start: Start, focus: Focus) -> Description:
    if start.is_whole:
        return Description(f"text of {counted(len(lines_of(start.text)), 'line')}", lines_in_brief(start.text, focus))
    with file.open("rb") as stream:
        stream.seek(max(START_BYTES, stream.seek(0, os.SEEK_END) - _END_BYTES))
        end = start._replace(content=_without_holes(stream.read(_END_BYTES)))
    first, last = list(numbered(start.text).values()), lines_of(end.text)[1:]
    passages = [*first, Passage("", GAP), *(Passage("near the end", line) for line in last if line.strip())]
    shape = f"text, of which only the first {counted(len(first), 'line')} and the end were looked at"
    return Description(shape, excerpt(passages, focus.words, focus.characters))


def lines_in_brief(text: str, focus: Focus) -> str:
    """A text that fits is given as it is. Otherwise the lines that are shown have their numbers."""
    if len(text) <= focus.characters:
        return "\n".join(lines_of(text))
    return excerpt(list(numbered(text).values()), focus.words, focus.characters)


def numbered(text: str) -> dict[int, Passage]:
    """The lines that are not blank, by their numbers."""
    return {number: Passage(f"line {number}", line) for number, line in enumerate(lines_of(text), 1) if line.strip()}


def lines_of(text: str) -> list[str]:
    """As a file gives them. `str.splitlines` also splits at form feeds and the like."""
    lines = re.split(r"\r\n|\r|\n", text)
    return lines if lines[-1] else lines[:-1]


def _without_holes(content: bytes) -> bytes:
    """A log that was truncated while it was being written has long runs of zeros."""
    return re.sub(rb"\x00{16,}", b"", content)
