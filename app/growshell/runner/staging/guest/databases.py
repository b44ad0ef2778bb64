"""SQLite databases in a stage: the code gets a copy that also holds the rows of the side files."""

import gc
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from growshell.runner.staging.guest.links import Links, copy_content, exists, inode_of, original_of
from growshell.runner.staging.protocol import LOG_SUFFIXES, SIDE_SUFFIXES

COPY_ATTEMPTS = 5
_open, _lstat, _rename, _unlink = open, os.lstat, os.rename, os.unlink


class DatabaseBusy(Exception):
    """It is no OSError, which many functions would take for a missing file."""


class _Copy(NamedTuple):
    spare: str
    """Where the original's link waits, and with their suffixes the links of its side files."""
    digest: bytes


class Databases:
    def __init__(self, root: str, links: Links, logged: Iterable[str]) -> None:
        self._root = root
        self._links = links
        self._logged = set(logged)
        self._copies: dict[str, _Copy] = {}
        """By staged path."""

    def make_whole(self, staged: str) -> None:
        """Before it is read as a plain file."""
        if self._logged and original_of(staged) in self._logged:
            self._copy(staged)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """For a connection that is made without sqlite3.connect."""
        if event == "sqlite3.connect":
            self.prepare(os.fsdecode(arguments[0]))

    def prepare(self, staged: str) -> None:
        """Before SQLite opens it, and makes side files of its own."""
        original = original_of(staged)
        if original and stat.S_ISREG(_lstat(original).st_mode):
            self._copy(staged)
        for suffix in SIDE_SUFFIXES:
            if staged in self._copies and original_of(staged + suffix):
                _rename(staged + suffix, self._copies[staged].spare + suffix)

    def follow(self, old: str, new: str) -> None:
        """After a file or folder was renamed."""
        for staged in list(self._copies):
            if staged == old or staged.startswith(old + "/"):
                self._copies[new + staged.removeprefix(old)] = self._copies.pop(staged)

    def finish(self) -> None:
        """Close what the code left open, as Python does when it exits. A copy that was only read is no change."""
        sqlite = sys.modules.get("_sqlite3")
        if sqlite is None:
            return
        for item in gc.get_objects():
            if issubclass(type(item), sqlite.Connection):
                with suppress(sqlite.Error):
                    item.close()
        for staged, copy in self._copies.items():
            if not exists(staged) or original_of(staged):
                continue
            if _has_log(staged) or _digest(staged) != copy.digest:
                self._links.forget_time(staged)
                continue
            attributes = self._links.records.get(inode_of(staged), (None, None))
            self._links.record(inode_of(staged), None, None)
            _rename(copy.spare, staged)
            self._links.record(inode_of(staged), *attributes)
            for suffix in SIDE_SUFFIXES:
                if exists(copy.spare + suffix):
                    _rename(copy.spare + suffix, staged + suffix)

    def _copy(self, staged: str) -> None:
        original = original_of(staged)
        assert original
        status = self._links.lstat(staged)
        spare = f"{self._root}/database-{os.urandom(6).hex()}"
        draft = spare + ".copy"
        _copy_with_logs(original, draft)
        if _has_log(draft):
            import sqlite3

            # Reading plays the log into the file, and closing removes it.
            with closing(sqlite3.Connection(draft)) as connection:
                connection.execute("PRAGMA schema_version")
        self._copies[staged] = _Copy(spare, _digest(draft))
        _rename(staged, spare)
        _rename(draft, staged)
        self._links.record(inode_of(staged), stat.S_IMODE(status.st_mode), status.st_mtime_ns)


def _copy_with_logs(original: str, draft: str) -> None:
    """The copies belong together only if no other program wrote meanwhile."""
    for _ in range(COPY_ATTEMPTS):
        before = _versions(original)
        with suppress(FileNotFoundError):
            copy_content(original, draft)
            for suffix in LOG_SUFFIXES:
                if exists(draft + suffix):
                    _unlink(draft + suffix)
                if _size(original + suffix):
                    copy_content(original + suffix, draft + suffix)
            if _versions(original) == before:
                return
    raise DatabaseBusy(f"Another program keeps writing to {original}. Try again when it has finished.")


def _versions(database: str) -> list[tuple[int, int] | None]:
    versions: list[tuple[int, int] | None] = []
    for suffix in ("", *LOG_SUFFIXES):
        try:
            status = _lstat(database + suffix)
            versions.append((status.st_size, status.st_ctime_ns))
        except FileNotFoundError:
            versions.append(None)
    return versions


def _size(path: str) -> int:
    return _lstat(path).st_size if exists(path) else 0


def _has_log(database: str) -> bool:
    return any(_size(database + suffix) and not original_of(database + suffix) for suffix in LOG_SUFFIXES)


def _digest(path: str) -> bytes:
    import hashlib

    with _open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
