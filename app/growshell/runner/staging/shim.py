"""Inside the sandbox, makes a stage's links look and act like the files that they stand for.

This is a convenience and no defence: the kernel keeps the originals read-only, and denies chmod and utime everywhere.
It imports only the standard library.
"""

import errno
import fcntl
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

LINK_MARK = "/."
"""Starts the target of a link that stands for an original, so that it is known wherever it is moved."""
RECORDS = "records"
"""A file in the root, with a line `INODE MODE MTIME_NS` for each chmod or utime. A dash means not set."""

_lstat, _stat, _readlink, _scandir, _replace = os.lstat, os.stat, os.readlink, os.scandir, os.replace
_chmod, _utime = os.chmod, os.utime
_UNSET = (None, None)


def _original(path: Any, dir_fd: int | None = None) -> str | None:
    try:
        target = os.fsdecode(_readlink(path, dir_fd=dir_fd))
    except (OSError, TypeError, ValueError):
        return None
    return target.removeprefix(LINK_MARK) if target.startswith(LINK_MARK + "/") else None


def _inode(path: Any, dir_fd: int | None = None) -> tuple[int, int] | None:
    try:
        status = _stat(path) if isinstance(path, int) else _lstat(path, dir_fd=dir_fd)
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Shim:
    def __init__(self, root: str, scratch: tuple[str, ...]) -> None:
        self.log = os.path.join(root, RECORDS)
        self.writable = tuple(os.path.join(os.path.realpath(folder), "") for folder in (root, *scratch))
        self.records: dict[tuple[int, int] | None, tuple[int | None, int | None]] = {}

    def record(self, inode: tuple[int, int] | None, mode: int | None, mtime_ns: int | None) -> None:
        if inode is None or self.records.get(inode, _UNSET) == (mode, mtime_ns):
            return
        self.records[inode] = (mode, mtime_ns)
        if inode[0] == _stat(self.writable[0]).st_dev:
            with open(self.log, "a") as log:
                print(inode[1], *("-" if value is None else value for value in (mode, mtime_ns)), file=log)

    def stat(self, path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
        status = _stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
        if stat.S_ISLNK(status.st_mode) and (original := _original(path, dir_fd)):
            status = _lstat(original)
        if not self.records or (record := self.records.get(_inode(path, dir_fd), _UNSET)) == _UNSET:
            return status
        mode, mtime_ns = record
        fields = list(status)
        extra = {name: getattr(status, name) for name in dir(status) if name.endswith(("time", "_ns", "blocks"))}
        if mode is not None:
            fields[stat.ST_MODE] = stat.S_IFMT(status.st_mode) | mode
        if mtime_ns is not None:
            fields[stat.ST_MTIME] = mtime_ns // 10**9
            extra |= {"st_mtime": mtime_ns / 1e9, "st_mtime_ns": mtime_ns}
        return os.stat_result(fields, extra)

    def lstat(self, path: Any, *, dir_fd: int | None = None) -> os.stat_result:
        return self.stat(path, dir_fd=dir_fd, follow_symlinks=False)

    def readlink(self, path: Any, *, dir_fd: int | None = None) -> Any:
        return _readlink(_original(path, dir_fd) or path, dir_fd=dir_fd)

    def scandir(self, path: Any = None) -> "Listing":
        return Listing(_scandir(path), path if isinstance(path, int) else None)

    def is_staged(self, path: Any, dir_fd: int | None) -> bool:
        if isinstance(path, int):
            return bool(fcntl.fcntl(path, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR))
        return dir_fd is None and os.path.join(os.path.realpath(os.fsdecode(path)), "").startswith(self.writable)

    def chmod(self, path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
        if not self.is_staged(path, dir_fd):
            return _chmod(path, mode, dir_fd=dir_fd)
        inode = self.existing(path)
        return self.record(inode, stat.S_IMODE(mode), self.records.get(inode, _UNSET)[1])

    def utime(self, path: Any, times: Any = None, *, ns: Any = None, dir_fd: int | None = None, **_: bool) -> None:
        if not self.is_staged(path, dir_fd):
            return _utime(path, dir_fd=dir_fd, ns=ns) if ns else _utime(path, times, dir_fd=dir_fd)
        inode = self.existing(path)
        mtime_ns = ns[1] if ns else round(times[1] * 10**6) * 1000 if times else time.time_ns()
        return self.record(inode, self.records.get(inode, _UNSET)[0], mtime_ns)

    def existing(self, path: Any) -> tuple[int, int] | None:
        _stat(path)
        return _inode(path if isinstance(path, int) else os.path.realpath(path))

    def forgetting(self, remove: Callable[..., None], position: int, name: str, folder: str) -> Callable[..., None]:
        """`remove`, dropping the record of what it removes: the next new file may get the same inode."""

        def removing(*arguments: Any, **options: Any) -> None:
            if not self.records:
                return remove(*arguments, **options)
            place = (arguments[position] if len(arguments) > position else options.get(name), options.get(folder))
            inode = _inode(*place)
            remove(*arguments, **options)
            return None if _inode(*place) == inode else self.record(inode, None, None)

        return removing

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook sees every way of opening a file, even through names bound before `install`."""
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR) and not flags & os.O_EXCL and not isinstance(path, int):
                self.before_write(path, keep_content=not flags & os.O_TRUNC)
        elif event in ("os.truncate", "sqlite3.connect") and not isinstance(arguments[0], int):
            self.before_write(arguments[0], keep_content=True)

    def before_write(self, path: Any, keep_content: bool) -> None:
        if _original(path) is None:
            if self.records and (inode := _inode(path)) in self.records:
                self.record(inode, self.records[inode][0], None)
            return
        mode = self.lstat(path).st_mode
        if not stat.S_ISREG(mode) or not mode & 0o222:
            return  # the write reaches the original, and the kernel refuses it
        draft = os.path.join(os.path.dirname(os.fsdecode(path)), f".{os.urandom(6).hex()}.tmp")
        try:
            with open(draft, "xb") as copy, open(path if keep_content else draft, "rb") as source:
                while chunk := source.read(1 << 20):
                    copy.write(chunk)
            self.record(_inode(path), None, None)
            _replace(draft, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
        self.record(_inode(path), stat.S_IMODE(mode), None)


class Entry:
    """An os.DirEntry that describes the original."""

    def __init__(self, entry: os.DirEntry[Any], dir_fd: int | None) -> None:
        self.name, self.path, self.inode, self._entry, self._dir_fd = entry.name, entry.path, entry.inode, entry, dir_fd

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return repr(self._entry)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, dir_fd=self._dir_fd, follow_symlinks=follow_symlinks)

    def is_symlink(self) -> bool:
        return self._entry.is_symlink() and stat.S_ISLNK(self.stat(follow_symlinks=False).st_mode)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._entry.is_dir() and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._entry.is_file() and (follow_symlinks or not self.is_symlink())

    def is_junction(self) -> bool:
        return False


class Listing(Iterator[Entry]):
    """What os.scandir returns."""

    def __init__(self, entries: Any, dir_fd: int | None) -> None:
        self._entries, self._dir_fd, self.close = entries, dir_fd, entries.close

    def __next__(self) -> Entry:
        return Entry(next(self._entries), self._dir_fd)

    def __enter__(self) -> "Listing":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _unsupported(*_: object, **__: object) -> None:
    raise OSError(errno.ENOTSUP, "Links and extended attributes cannot be staged")


def install(root: str | os.PathLike[str], *scratch: str | os.PathLike[str]) -> None:
    """Patch this process for good. chmod and utime also work in the `scratch` folders."""
    shim = Shim(os.fspath(root), tuple(os.fspath(folder) for folder in scratch))
    patches: dict[str, Callable[..., object]] = {
        **{name: getattr(shim, name) for name in ("stat", "lstat", "readlink", "scandir", "chmod", "utime")},
        **{name: shim.forgetting(getattr(os, name), 0, "path", "dir_fd") for name in ("unlink", "remove", "rmdir")},
        **{name: shim.forgetting(getattr(os, name), 1, "dst", "dst_dir_fd") for name in ("rename", "replace")},
        **dict.fromkeys(("symlink", "link", "setxattr"), _unsupported),
        "fchmod": shim.chmod,
    }
    for name, patch in patches.items():
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if getattr(os, name, None) in supported:
                supported.add(patch)
        setattr(os, name, patch)
    sys.addaudithook(shim.audit)
