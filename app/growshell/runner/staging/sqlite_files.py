"""Facts about SQLite files on disk. None of this opens one as a database, which could change it."""

import fcntl
import os
import stat
from contextlib import suppress

from growshell.runner.staging.protocol import LOG_SUFFIXES

_HEADER = b"SQLite format 3\0"
_SMALLEST_PAGE_BYTES = 512
_LOCK_BYTES_AT, _LOCK_BYTES = 2**30, 512
"""Where SQLite takes its locks in a database."""


def database_of(side_file: str) -> str:
    return side_file.rpartition("-")[0]


def is_database(path: str) -> bool:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size % _SMALLEST_PAGE_BYTES:
            return False
        with open(path, "rb", buffering=0) as file:
            return file.read(len(_HEADER)) == _HEADER
    except OSError:
        return False


def has_log(database: str) -> bool:
    """Whether a side file holds something that the database itself lacks."""
    return any(os.path.isfile(database + suffix) and os.path.getsize(database + suffix) for suffix in LOG_SUFFIXES)


def open_elsewhere(databases: list[str]) -> list[str]:
    """Those that some program has open."""
    if not databases:
        return []
    held = _open_files()
    return [path for path in databases if path in held or _is_locked(path)]


def _open_files() -> set[str]:
    """An idle connection may hold no lock. Linux shows it all the same, for the user's own programs."""
    paths = set()
    processes = os.listdir("/proc") if os.path.isdir("/proc") else []
    for process in filter(str.isdecimal, processes):
        with suppress(OSError):
            for descriptor in os.listdir(f"/proc/{process}/fd"):
                with suppress(OSError):
                    paths.add(os.readlink(f"/proc/{process}/fd/{descriptor}"))
    return paths


def _is_locked(path: str) -> bool:
    if not os.access(path, os.W_OK):
        return False
    with open(path, "r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, _LOCK_BYTES, _LOCK_BYTES_AT)
        except (BlockingIOError, PermissionError):
            return True
    return False
