"""Atomic, locked and versioned files."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from growshell.errors import StorageFailed


def write_atomic(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Leave the old content or the new, whenever the process or the disk gives out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock file `path` against other processes and threads. It is not re-entrant."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def write_record(path: Path, record: Mapping[str, Any], version: int = 1) -> None:
    write_atomic(path, json.dumps({"format": version, **record}).encode())


def read_record(path: Path, version: int = 1) -> dict[str, Any] | None:
    """What `write_record` stored, or None if there is no such file."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        stored = record.pop("format")
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StorageFailed(f"{path} is damaged. Restore it from a backup, or move it away.") from error
    if stored != version:
        raise StorageFailed(f"{path} has format {stored}, and this growshell reads {version}. Upgrade growshell.")
    return record
