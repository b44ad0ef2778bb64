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
from typing import Any, NamedTuple

from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.storage import locked

FORMAT = 1
OLD_FILES = "migrating"
"""The folder of the state that holds the files of an earlier growshell while they are being taken in."""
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


class Write(NamedTuple):
    """A record to put, or to delete if it is None. It is a value, so it can be stored now and applied later."""

    kind: str
    key: str
    record: Mapping[str, Any] | None
    version: int = 1


class Records:
    """The JSON records of one kind, by key. Give the kind a new `version` when their shape changes."""

    def __init__(self, home: Home, kind: str, version: int = 1) -> None:
        self._home = home
        self._kind = kind
        self._version = version

    def get(self, key: str) -> dict[str, Any] | None:
        statement = "SELECT version, record FROM records WHERE kind = ? AND key = ?"
        rows = query(self._home, statement, [self._kind, _storable(key)])
        return self._decode(*rows[0]) if rows else None

    def all(self) -> dict[str, dict[str, Any]]:
        """By key, in the order in which the keys were first put."""
        rows = query(self._home, "SELECT key, version, record FROM records WHERE kind = ? ORDER BY id", [self._kind])
        return {key: self._decode(version, text) for key, version, text in rows}

    def put(self, key: str, record: Mapping[str, Any]) -> None:
        apply(self._home, Write(self._kind, key, record, self._version))

    def delete(self, key: str) -> bool:
        """Whether there was such a record."""
        return apply(self._home, Write(self._kind, key, None))

    def _decode(self, version: int, text: str) -> dict[str, Any]:
        if version != self._version:
            raise other_format(f"A record of the kind {self._kind!r} in {self._home.database}", version, self._version)
        record: dict[str, Any] = json.loads(text)
        return record


def apply(home: Home, write: Write) -> bool:
    """Whether it touched a record."""
    key = _storable(write.key)
    with transaction(home) as database:
        if write.record is None:
            cursor = database.execute("DELETE FROM records WHERE kind = ? AND key = ?", [write.kind, key])
        else:
            cursor = database.execute(
                "INSERT INTO records (kind, key, version, record) VALUES (?, ?, ?, ?)"
                " ON CONFLICT (kind, key) DO UPDATE SET version = excluded.version, record = excluded.record",
                [write.kind, key, write.version, json.dumps(dict(write.record))],
            )
        return cursor.rowcount > 0


def _storable(key: str) -> str:
    """A word from the command line may hold bytes that are no UTF-8."""
    return key.encode(errors="backslashreplace").decode()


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
    with explaining_errors(home.database), closing(connect(home)) as database:
        database.execute("BEGIN IMMEDIATE")
        _open.by_home[home] = database
        try:
            yield database
        finally:
            del _open.by_home[home]
        database.execute("COMMIT")
        _empty_the_log(database)


@contextmanager
def reading(home: Home) -> Iterator[None]:
    """Make the block's queries on one connection, where each would otherwise open its own."""
    if home in _open.by_home:
        yield
        return
    with explaining_errors(home.database), closing(connect(home)) as _open.by_home[home]:
        try:
            yield
        finally:
            del _open.by_home[home]


def query(home: Home, statement: str, values: Sequence[object] = ()) -> list[Any]:
    """The rows of a SELECT."""
    database = _open.by_home.get(home)
    if database:
        return database.execute(statement, values).fetchall()
    with explaining_errors(home.database), closing(connect(home)) as database:
        return database.execute(statement, values).fetchall()


def connect(home: Home) -> sqlite3.Connection:
    """A connection that the caller closes, and may use from any thread. It commits each statement by itself."""
    with explaining_errors(home.database):
        if not home.database.exists() or (home.state / OLD_FILES).exists():
            _create(home)
        database = connect_to(home.database)
        try:
            (stored,) = database.execute("PRAGMA user_version").fetchone()
            if stored != FORMAT:
                raise other_format(str(home.database), stored, FORMAT)
        except BaseException:
            database.close()
            raise
        return database


def connect_to(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA secure_delete = ON")
    return database


def _create(home: Home) -> None:
    """Make the database, with the records that an earlier growshell left in files. Safe to interrupt and repeat."""
    from growshell.data_manager.state import migration

    old_files = home.state / OLD_FILES
    migration.shut_out_earlier_versions(home)
    with locked(home.state / "database.lock"):
        if not home.database.exists():
            migration.gather(home, old_files)
            with _draft(home) as database:
                migration.take_in(home, old_files, database)
        migration.discard(old_files)


@contextmanager
def _draft(home: Home) -> Iterator[sqlite3.Connection]:
    """An empty database under another name, so that the real one is whole from the moment that it exists."""
    draft = home.state / "state.draft"
    for leftover in home.state.glob("state.draft*"):
        leftover.unlink()
    for leftover in home.state.glob("state.sqlite-*"):  # the log of a database that the user moved away
        leftover.unlink()
    # SQLite gives its log the mode of the database.
    os.close(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600))
    with closing(connect_to(draft)) as database:
        database.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT};")
        yield database
        database.execute("COMMIT")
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
def explaining_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            message = f"{file} is damaged ({error}). Restore it from a backup, or move it away."
        elif code.startswith("SQLITE_BUSY"):
            message = f"Another growshell is holding {file}. Try again when it has finished."
        else:
            message = f"Cannot use {file}: {error}. Check its permissions and the disk's free space."
        raise StorageFailed(message) from error


def other_format(what: str, stored: int, known: int) -> StorageFailed:
    step = "Upgrade growshell." if stored > known else "It is damaged: restore it from a backup, or move it away."
    return StorageFailed(f"{what} has format {stored}, and this growshell reads {known}. {step}")
