"""The database of private records, `state/state.sqlite`.

    notes = Records(home, "note")
    notes.put("monday", {"text": "Hello"})

    with transaction(home):  # both or neither, and no other writer in between
        notes.put("tuesday", notes.get("monday") or {})
        notes.delete("monday")

Whatever a thread reads or writes inside a transaction takes part in it. Outside one, each write is its own.
"""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.storage import locked

FORMAT = 1
_WAIT_SECONDS = 120
_SCHEMA = """
CREATE TABLE records (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, version INT NOT NULL, record TEXT NOT NULL,
    UNIQUE (kind, key)
);
CREATE TABLE turns (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE TABLE uses (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE journal (id INTEGER PRIMARY KEY, record TEXT NOT NULL);

CREATE TABLE phrasings (
    id INTEGER PRIMARY KEY, request TEXT UNIQUE, shape TEXT, capability TEXT, function TEXT, arguments TEXT, shard INT
);
CREATE INDEX phrasings_by_shape ON phrasings (shape);
CREATE INDEX phrasings_by_capability ON phrasings (capability);
CREATE INDEX phrasings_by_shard ON phrasings (shard);
CREATE TABLE phrasing_versions (shard INTEGER PRIMARY KEY, version INT);
CREATE TRIGGER phrasing_added AFTER INSERT ON phrasings
    BEGIN REPLACE INTO phrasing_versions VALUES (new.shard, random()); END;
CREATE TRIGGER phrasing_removed AFTER DELETE ON phrasings
    BEGIN REPLACE INTO phrasing_versions VALUES (old.shard, random()); END;
CREATE TRIGGER phrasing_moved AFTER UPDATE ON phrasings
    BEGIN REPLACE INTO phrasing_versions VALUES (old.shard, random()), (new.shard, random()); END;
"""


class _OpenTransactions(threading.local):
    def __init__(self) -> None:
        self.by_home: dict[Home, sqlite3.Connection] = {}


_open = _OpenTransactions()


class Records:
    """The JSON records of one kind, by key. Give the kind a new `version` when their shape changes."""

    def __init__(self, home: Home, kind: str, version: int = 1) -> None:
        self._home = home
        self._kind = kind
        self._version = version

    def get(self, key: str) -> dict[str, Any] | None:
        rows = query(self._home, "SELECT version, record FROM records WHERE kind = ? AND key = ?", [self._kind, key])
        return self._decode(*rows[0]) if rows else None

    def all(self) -> dict[str, dict[str, Any]]:
        """By key, in the order in which the keys were first put."""
        rows = query(self._home, "SELECT key, version, record FROM records WHERE kind = ? ORDER BY id", [self._kind])
        return {key: self._decode(version, text) for key, version, text in rows}

    def put(self, key: str, record: Mapping[str, Any]) -> None:
        with transaction(self._home) as database:
            database.execute(
                "INSERT INTO records (kind, key, version, record) VALUES (?, ?, ?, ?)"
                " ON CONFLICT (kind, key) DO UPDATE SET version = excluded.version, record = excluded.record",
                [self._kind, key, self._version, json.dumps(dict(record))],
            )

    def delete(self, key: str) -> bool:
        """Whether there was such a record."""
        with transaction(self._home) as database:
            return database.execute("DELETE FROM records WHERE kind = ? AND key = ?", [self._kind, key]).rowcount > 0

    def _decode(self, version: int, text: str) -> dict[str, Any]:
        if version != self._version:
            raise _other_format(f"A record of the kind {self._kind!r} in {self._home.database}", version, self._version)
        record: dict[str, Any] = json.loads(text)
        return record


@contextmanager
def transaction(home: Home) -> Iterator[sqlite3.Connection]:
    """Commit the block's writes together, or none of them if it raises. Transactions nest.

    Every other writer waits meanwhile, so do nothing slow in the block. Readers do not wait.
    """
    database = _open.by_home.get(home)
    if database:
        with _savepoint(database):
            yield database
        return
    with _explaining_errors(home), closing(connect(home)) as database:
        database.execute("BEGIN IMMEDIATE")
        _open.by_home[home] = database
        try:
            yield database
        finally:
            del _open.by_home[home]
        database.execute("COMMIT")
        _empty_the_log(database)


def query(home: Home, statement: str, values: Sequence[object] = ()) -> list[Any]:
    """The rows of a SELECT."""
    database = _open.by_home.get(home)
    if database:
        return database.execute(statement, values).fetchall()
    with _explaining_errors(home), closing(connect(home)) as database:
        return database.execute(statement, values).fetchall()


def connect(home: Home) -> sqlite3.Connection:
    """A connection that the caller closes, and may use from any thread. It commits each statement by itself."""
    with _explaining_errors(home):
        if not home.database.exists():
            _create(home)
        database = _connect_to(home.database)
        try:
            (stored,) = database.execute("PRAGMA user_version").fetchone()
            if stored != FORMAT:
                raise _other_format(str(home.database), stored, FORMAT)
        except BaseException:
            database.close()
            raise
        return database


def _connect_to(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA secure_delete = ON")
    return database


def _create(home: Home) -> None:
    """Make the database under another name, so that it is whole from the moment that it exists."""
    with locked(home.state / "database.lock"):
        if home.database.exists():
            return
        draft = home.state / "state.draft"
        for leftover in home.state.glob("state.draft*"):
            leftover.unlink()
        # SQLite gives its log the mode of the database.
        os.close(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600))
        with closing(_connect_to(draft)) as database:
            database.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT")
            database.execute("PRAGMA journal_mode = WAL")
        draft.replace(home.database)


@contextmanager
def _savepoint(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("SAVEPOINT nested")
    try:
        yield
    except BaseException:
        if database.in_transaction:  # a full disk may have ended it already
            database.execute("ROLLBACK TO nested")
            database.execute("RELEASE nested")
        raise
    database.execute("RELEASE nested")


def _empty_the_log(database: sqlite3.Connection) -> None:
    """Deleted text would stay in the write-ahead log while any connection is open.

    If another process is in the way, its own next write or the last connection to close does this.
    """
    with suppress(sqlite3.OperationalError):
        database.execute("PRAGMA busy_timeout = 100")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _explaining_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            message = f"{home.database} is damaged ({error}). Restore it from a backup, or move it away."
        elif code.startswith("SQLITE_BUSY"):
            message = f"Another growshell is holding {home.database}. Try again when it has finished."
        else:
            message = f"Cannot use {home.database}: {error}. Check its permissions and the disk's free space."
        raise StorageFailed(message) from error


def _other_format(what: str, stored: int, known: int) -> StorageFailed:
    step = "Upgrade growshell." if stored > known else "It is damaged: restore it from a backup, or move it away."
    return StorageFailed(f"{what} has format {stored}, and this growshell reads {known}. {step}")
