"""A capability's tables as one JSON file: beside an exported script, or on their way into a home."""

import re
from pathlib import Path
from typing import Any

from growshell.runner.values import from_stored, to_stored
from growshell.storage import read_record, write_record

TEXT_FORMAT = 1
"""Plain JSON: a date was stored as text, and came back as text."""
TAGGED_FORMAT = 2


def holds_text(path: Path) -> bool:
    """Whether the file has the first format. Only its start is read, since it may be large."""
    try:
        with path.open("rb") as file:
            return bool(re.match(rb'\s*\{\s*"format":\s*%d\s*,' % TEXT_FORMAT, file.read(64)))
    except FileNotFoundError:
        return False


def read_tables(path: Path) -> Any:
    version = TEXT_FORMAT if holds_text(path) else TAGGED_FORMAT
    record = read_record(path, version)
    if not record:
        return {}
    # In the first format, a key that looks like a tag is only a key.
    return to_stored(record["tables"]) if version == TEXT_FORMAT else record["tables"]


def write_tables(path: Path, tables: Any, version: int = TAGGED_FORMAT) -> None:
    write_record(path, {"tables": from_stored(tables) if version == TEXT_FORMAT else tables}, version)
