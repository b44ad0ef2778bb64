"""What growshell and the sandbox tell each other about a stage, through files in its root."""

from enum import Enum
from typing import NamedTuple

TREE = "files"
"""The folder that mirrors `/`."""
LINK_MARK = "/."
"""Starts the target of a link that stands for an original, so that it is known wherever it is moved."""
RECORDS = "records"
"""A line `INODE MODE MTIME_NS` for each chmod or utime. A dash means not set."""
LAYOUT = "layout"
"""A Layout, as JSON. Only the sandbox reads it."""
USES = "uses"
"""For each use of a real path: the letter of the Use, the path and a zero byte."""
SIDE_SUFFIXES = ("-wal", "-shm", "-journal")
"""The files that SQLite keeps beside a database."""
LOG_SUFFIXES = ("-wal", "-journal")
"""The side files without which the database may lack rows or be unsound."""


class Layout(NamedTuple):
    named: list[str]
    complete: list[str]
    """Folders that hold named paths and nothing else, so that the stage can list them truly."""
    logged: list[str]
    """SQLite databases that have content in a side file."""


class Use(Enum):
    LOOKED = "s"
    """Its existence, size or time."""
    READ = "r"
    LISTED = "l"
    WALKED = "w"
    """A folder was opened, so anything beneath it may have been read."""
    AS_TEXT = "t"
    REMOVED = "x"
    """A file that the user did not name was cleared away, to make room for an output."""
