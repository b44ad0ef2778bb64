"""The SQLite file that search keeps its words and vectors in. It can be rebuilt."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from growshell.errors import StorageFailed

_PATIENCE_SECONDS = 120


class Damaged(StorageFailed):
    """The file is no database, or not one of this format."""


@contextmanager
def connected(file: Path, schema: str, version: int) -> Iterator[sqlite3.Connection]:
    """A connection of the caller's own. What follows a BEGIN is committed at the end, or rolled back on an error."""
    try:
        with closing(sqlite3.connect(file, timeout=_PATIENCE_SECONDS, isolation_level=None)) as database, database:
            (stored,) = database.execute("PRAGMA user_version").fetchone()
            if not stored:
                database.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
            elif stored != version:
                raise Damaged(f"{file} has format {stored}, and this growshell reads {version}. Upgrade growshell.")
            database.execute("PRAGMA secure_delete = ON")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise Damaged(f"{file} is damaged ({error}). Restore it from a backup, or move it away.") from error
        raise StorageFailed(f"Cannot use {file}: {error}. Check the disk's free space, and try again.") from error
