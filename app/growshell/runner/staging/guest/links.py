"""Makes a stage's links look and act like the files that they stand for."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from growshell.runner.staging.protocol import LINK_MARK, RECORDS

_lstat, _stat, _readlink, _scandir, _replace = os.lstat, os.stat, os.readlink, os.scandir, os.replace
_chmod, _utime, _unlink, _open = os.chmod, os.utime, os.unlink, open
_UNSET = (None, None)


def original_of(path: Any, dir_fd: int | None = None) -> str | None:
    try:
        target = os.fsdecode(_readlink(path, dir_fd=dir_fd))
    except (OSError, TypeError, ValueError):
        return None
    return target.removeprefix(LINK_MARK) if target.startswith(LINK_MARK + "/") else None


def inode_of(path: Any, dir_fd: int | None = None) -> tuple[int, int] | None:
    try:
        status = _stat(path) if isinstance(path, int) else _lstat(path, dir_fd=dir_fd)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def exists(path: str) -> bool:
    return "\0" not in path and inode_of(path) is not None


def copy_content(source: Any, path: str) -> None:
    with _open(source, "rb") as original, _open(path, "wb") as copy:
        while chunk := original.read(1 << 20):
            copy.write(chunk)


class Links:
    def __init__(self, root: str, scratch: str) -> None:
        """chmod and utime also work in the `scratch` folder."""
        self.log = os.path.join(root, RECORDS)
        self.writable = tuple(os.path.join(os.path.realpath(folder), "") for folder in (root, scratch))
        self.records: dict[tuple[int, int] | None, tuple[int | None, int | None]] = {}

    def patches(self) -> dict[str, Callable[..., Any]]:
        """What takes the place of functions of `os`."""
        patches = {name: getattr(self, name) for name in ("stat", "lstat", "readlink", "scandir", "chmod", "utime")}
        patches["fchmod"] = self.chmod
        for name in ("unlink", "remove", "rmdir"):
            patches[name] = self.forgetting(getattr(os, name), 0, "path", "dir_fd")
        for name in ("rename", "replace"):
            patches[name] = self.forgetting(getattr(os, name), 1, "dst", "dst_dir_fd")
        for name in ("symlink", "link", "setxattr"):
            patches[name] = _unsupported
        return patches

    def record(self, inode: tuple[int, int] | None, mode: int | None, mtime_ns: int | None) -> None:
        if inode is None or self.records.get(inode, _UNSET) == (mode, mtime_ns):
            return
        self.records[inode] = (mode, mtime_ns)
        if inode[0] == _stat(self.writable[0]).st_dev:
            with _open(self.log, "a") as log:
                print(inode[1], *("-" if value is None else value for value in (mode, mtime_ns)), file=log)

    def stat(self, path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
        status = _stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
        if stat.S_ISLNK(status.st_mode) and (original := original_of(path, dir_fd)):
            status = _lstat(original)
        if not self.records or (record := self.records.get(inode_of(path, dir_fd), _UNSET)) == _UNSET:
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
        return _readlink(original_of(path, dir_fd) or path, dir_fd=dir_fd)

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
        return inode_of(path if isinstance(path, int) else os.path.realpath(path))

    def forgetting(self, remove: Callable[..., None], position: int, name: str, folder: str) -> Callable[..., None]:
        """`remove`, dropping the record of what it removes: the next new file may get the same inode."""

        def removing(*arguments: Any, **options: Any) -> None:
            if not self.records:
                return remove(*arguments, **options)
            place = (arguments[position] if len(arguments) > position else options.get(name), options.get(folder))
            inode = inode_of(*place)
            remove(*arguments, **options)
            return None if inode_of(*place) == inode else self.record(inode, None, None)

        return removing

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook sees every way of opening a file, even through names bound before `install`."""
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR) and not flags & os.O_EXCL and not isinstance(path, int):
                self.before_write(path, keep_content=not flags & os.O_TRUNC)
        elif event == "os.truncate" and not isinstance(arguments[0], int):
            self.before_write(arguments[0], keep_content=True)

    def forget_time(self, path: Any) -> None:
        inode = inode_of(path) if self.records else None
        if inode in self.records:
            self.record(inode, self.records[inode][0], None)

    def before_write(self, path: Any, keep_content: bool) -> None:
        if original_of(path) is None:
            self.forget_time(path)
            return
        mode = self.lstat(path).st_mode
        if not stat.S_ISREG(mode) or not mode & 0o222:
            return  # the write reaches the original, and the kernel refuses it
        draft = os.path.join(os.path.dirname(os.fsdecode(path)), f".{os.urandom(6).hex()}.tmp")
        try:
            copy_content(path if keep_content else os.devnull, draft)
            self.record(inode_of(path), None, None)
            _replace(draft, path)
        finally:
            with suppress(FileNotFoundError):
                _unlink(draft)
        self.record(inode_of(path), stat.S_IMODE(mode), None)


class Entry:
    """An os.DirEntry that describes the original."""

    def __init__(self, entry: os.DirEntry[Any], path: Any, dir_fd: int | None) -> None:
        self.name, self.path, self.inode = entry.name, path, entry.inode
        self._entry, self._dir_fd = entry, dir_fd

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return repr(self._entry)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, dir_fd=self._dir_fd, follow_symlinks=follow_symlinks)

    def is_symlink(self) -> bool:
        if not self._entry.is_symlink():
            return False
        original = original_of(self._entry.path, self._dir_fd)
        return original is None or stat.S_ISLNK(_lstat(original).st_mode)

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
        self.shown_as: Any = None
        """The folder as the code named it, if that is not the one that is listed."""

    def __next__(self) -> Entry:
        entry = next(self._entries)
        path = entry.path if self.shown_as is None else os.path.join(self.shown_as, entry.name)
        return Entry(entry, path, self._dir_fd)

    def __enter__(self) -> "Listing":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _unsupported(*_: object, **__: object) -> None:
    raise OSError(errno.ENOTSUP, "Links and extended attributes cannot be staged")
