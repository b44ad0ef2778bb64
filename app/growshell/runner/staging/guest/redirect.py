"""The code works with the user's real paths. Each of Python's ways to reach a file is led into the stage here.

So the stage's own path is in nothing that the code computes, returns or writes.
"""

import errno
import io
import json
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum, auto
from types import SimpleNamespace
from typing import Any

from growshell.runner.staging.guest.databases import Databases
from growshell.runner.staging.guest.links import Links, Listing, exists, original_of
from growshell.runner.staging.protocol import LAYOUT, TREE, USES, Layout, Use

_open, _FileIO, _stat = io.open, io.FileIO, os.stat
_MODE_FLAGS = {"w": os.O_WRONLY | os.O_TRUNC, "x": os.O_WRONLY | os.O_EXCL, "a": os.O_WRONLY, "+": os.O_RDWR}


class NotNamed(Exception):
    """It is no OSError, which `glob` and `os.walk` would take for an empty folder."""


class Zone(Enum):
    NAMED = auto()
    NEARBY = auto()
    """Above a named path, or in the folder that holds one."""
    OUTSIDE = auto()


class Redirect:
    def __init__(self, root: str, links: Links, system: Iterable[str], untouched: Iterable[str]) -> None:
        with _open(f"{root}/{LAYOUT}", "rb") as file:
            layout = Layout(*json.load(file))
        self._os = SimpleNamespace(**vars(os))
        self._tree = f"{root}/{TREE}"
        self._named = set(layout.named)
        self._complete = set(layout.complete)
        self._zones = dict.fromkeys(self._named, Zone.NAMED)
        for folder in [*system, "/dev", "/proc", "/sys"]:
            if self._zone(folder) is Zone.OUTSIDE:
                self._zones[folder] = Zone.OUTSIDE
        parents = {os.path.dirname(path) for path in self._named} - self._named
        self._zones.update(dict.fromkeys(parents, Zone.NEARBY))
        self._zones.update(dict.fromkeys([root, *untouched], Zone.OUTSIDE))
        self._above = {folder for parent in parents for folder in _upwards(parent)}
        self._uses: set[tuple[Use, str]] = set()
        self._log = os.open(f"{root}/{USES}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.databases = Databases(root, links, layout.logged)
        self._watched: set[str] = set()

    def watch(self) -> None:
        """Until the code changes something, it reads the named folders themselves, and so sees what comes and goes."""
        for folder in self._named:
            with suppress(OSError):
                self._os.listdir(folder)
                self._watched.add(folder)

    def patches(self) -> dict[str, Callable[..., Any]]:
        """What takes the place of functions of `os`."""
        patches: dict[str, Callable[..., Any]] = {
            name: getattr(self, name) for name in ("listdir", "scandir", "mkdir", "getcwd")
        }
        patches["open"] = self.open_descriptor
        patches["unlink"] = patches["remove"] = self.unlink
        patches["rename"] = patches["replace"] = self.rename
        for name in ("stat", "lstat", "access", "readlink", "statvfs", "pathconf", "listxattr", "getxattr"):
            if hasattr(os, name):
                patches[name] = self._redirected(getattr(os, name), self._to_look_at)
        for name in ("chmod", "chown", "utime", "truncate", "rmdir", "chdir"):
            patches[name] = self._redirected(getattr(os, name), self._to_change)
        return patches

    # Where a path leads. None means that it is no business of the stage's.

    def _zone(self, real: str) -> Zone:
        for path in _upwards(real):
            if path in self._zones:
                return self._zones[path]
        return Zone.OUTSIDE

    def _real(self, path: Any, dir_fd: int | None = None) -> str | None:
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        name = os.fsdecode(path)
        if not name.startswith("/"):
            if not name or dir_fd is not None:
                return None
            name = os.path.join(self.getcwd(), name)
        real = self._unstaged("/" + os.path.normpath(name).lstrip("/"))
        return real if real in self._above or self._zone(real) is not Zone.OUTSIDE else None

    def _unstaged(self, path: str) -> str:
        if path == self._tree or path.startswith(self._tree + "/"):
            return path.removeprefix(self._tree) or "/"
        return path

    def _is_neighbour(self, real: str) -> bool:
        """Whether something that the user did not name stands there, and the code has put nothing in its place."""
        if self._zone(real) is Zone.NAMED or (Use.REMOVED, real) in self._uses:
            return False
        return not exists(self._tree + real) and exists(real)

    def _is_watched(self, real: str) -> bool:
        return bool(self._watched) and not self._watched.isdisjoint(_upwards(real))

    def _to_change(self, real: str) -> str:
        self._watched.clear()
        return self._place(real)

    def _place(self, real: str) -> str:
        """A neighbour is left to the kernel, which tells the truth about it and refuses to open or change it."""
        return real if self._is_neighbour(real) else self._tree + real

    def _to_look_at(self, real: str) -> str:
        self._note(Use.LOOKED, real)
        if real in self._named:
            self.databases.make_whole(self._tree + real)
        return real if self._is_watched(real) else self._place(real)

    def _to_create(self, real: str) -> str:
        """A neighbouring folder enters the stage when something is put in it."""
        self._watched.clear()
        folder = os.path.dirname(real)
        if self._is_neighbour(folder) and _is_folder(folder):
            self._os.mkdir(self._to_create(folder))
        return self._tree + real

    def _to_open(self, real: str, flags: int) -> str:
        if self._is_neighbour(real):
            if flags & os.O_EXCL:
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), real)
            if not flags & os.O_TRUNC:
                return real
        staged = self._to_create(real) if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else self._tree + real
        if not flags & (os.O_TRUNC | os.O_EXCL):
            self._note(Use.WALKED if _is_folder(staged) else Use.READ, original_of(staged) or real)
            self.databases.make_whole(staged)
        return real if self._is_watched(real) else staged

    def _to_list(self, real: str, given: Any) -> Any:
        if self._zone(real) is not Zone.NAMED and real not in self._complete and _is_folder(real):
            with suppress(PermissionError):
                self._os.listdir(real)  # so that it is reported as a denial
            raise NotNamed(f"{real} holds things that you did not name, so it cannot be listed. Name the folder.")
        if not exists(self._tree + real) and not exists(real):
            self._note(Use.LOOKED, real)
            return given  # audit hooks then see which folder is missing
        self._note(Use.LISTED, real)
        return real if self._is_watched(real) else self._tree + real

    def _note(self, use: Use, real: str) -> None:
        if (use, real) not in self._uses:
            self._uses.add((use, real))
            os.write(self._log, os.fsencode(f"{use.value}{real}\0"))

    def _call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except OSError as error:
            for field in ("filename", "filename2"):
                if isinstance(getattr(error, field), str):
                    setattr(error, field, self._unstaged(getattr(error, field)))
            raise

    # The functions that the code calls. Their parameters have Python's own names.

    def _redirected(self, function: Callable[..., Any], place: Callable[[str], str]) -> Callable[..., Any]:
        def redirected(path: Any, *arguments: Any, **options: Any) -> Any:
            real = self._real(path, options.get("dir_fd"))
            return self._call(function, place(real) if real else path, *arguments, **options)

        return redirected

    def getcwd(self) -> str:
        return self._unstaged(self._os.getcwd())

    def listdir(self, path: Any = None) -> Any:
        given = "." if path is None else path
        real = self._real(given)
        if not real:
            return self._os.listdir(path)
        names = self._call(self._os.listdir, self._to_list(real, given))
        return [os.fsencode(name) for name in names] if isinstance(os.fspath(given), bytes) else names

    def scandir(self, path: Any = None) -> Any:
        given = "." if path is None else path
        real = self._real(given)
        if not real:
            return self._os.scandir(path)
        folder, staged = os.fspath(given), self._to_list(real, given)
        listing: Listing = self._call(self._os.scandir, os.fsencode(staged) if isinstance(folder, bytes) else staged)
        listing.shown_as = folder
        return listing

    def mkdir(self, path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
        real = self._real(path, dir_fd)
        if real and self._is_neighbour(real):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), real)
        self._call(self._os.mkdir, self._to_create(real) if real else path, mode, dir_fd=dir_fd)

    def unlink(self, path: Any, *, dir_fd: int | None = None) -> None:
        real = self._real(path, dir_fd)
        if real and self._is_neighbour(real) and not _is_folder(real):
            self._note(Use.REMOVED, real)
        else:
            self._call(self._os.unlink, self._to_change(real) if real else path, dir_fd=dir_fd)

    def rename(self, src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
        source, target = self._real(src, src_dir_fd), self._real(dst, dst_dir_fd)
        old = self._to_change(source) if source else src
        new = self._to_create(target) if target else dst
        self._call(self._os.rename, old, new, src_dir_fd=src_dir_fd, dst_dir_fd=dst_dir_fd)
        self.databases.follow(os.fsdecode(old), os.fsdecode(new))

    def open_descriptor(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> Any:
        real = self._real(path, dir_fd)
        return self._call(self._os.open, self._to_open(real, flags) if real else path, flags, mode, dir_fd=dir_fd)

    def open(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        real = self._real(file)
        if not real:
            return _open(file, mode, *arguments, **options)
        staged = self._to_open(real, _flags(mode))
        if "b" not in mode:
            self._note(Use.AS_TEXT, original_of(staged) or real)
        opened = self._call(_open, staged, mode, *arguments, **options)
        binary = getattr(opened, "buffer", opened)
        getattr(binary, "raw", binary).name = os.fspath(file)
        return opened

    def file_class(self) -> type:
        """What takes the place of io.FileIO."""
        redirect = self

        class AnyFileIO(type):
            def __instancecheck__(cls, instance: object) -> bool:
                return isinstance(instance, _FileIO) if cls is FileIO else super().__instancecheck__(instance)

        class FileIO(_FileIO, metaclass=AnyFileIO):  # type: ignore[misc, valid-type]
            def __init__(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> None:
                real = redirect._real(file)
                staged = redirect._to_open(real, _flags(mode)) if real else file
                redirect._call(super().__init__, staged, mode, *arguments, **options)
                self.name = file

        return FileIO

    def connect(self, database: Any, *arguments: Any, **options: Any) -> Any:
        """What takes the place of sqlite3.connect."""
        from _sqlite3 import connect
        from urllib.parse import quote, unquote, urlsplit

        name = os.fsdecode(database)
        uri = urlsplit(name) if name.startswith("file:") else None
        path = unquote(uri.path) if uri else name
        real = None if path == ":memory:" else self._real(path)
        if not real:
            return connect(database, *arguments, **options)
        staged = self._to_open(real, os.O_RDWR)
        if staged == real:
            self._os.close(self._os.open(real, os.O_RDONLY))  # refused, in clearer words than SQLite's
        self.databases.prepare(staged)
        return connect(f"file:{quote(staged)}?{uri.query}" if uri else staged, *arguments, **options)


def _upwards(path: str) -> Iterable[str]:
    """The path and each folder above it."""
    while path and path != "/":
        yield path
        path = path.rpartition("/")[0]
    yield "/"


def _flags(mode: str) -> int:
    flags = os.O_RDONLY
    for letter in mode:
        flags |= _MODE_FLAGS.get(letter, 0)
    return flags


def _is_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(_stat(path).st_mode)
    except (OSError, ValueError):
        return False
