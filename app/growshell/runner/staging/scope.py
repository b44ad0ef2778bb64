"""What the paths that a user named open to a capability, and what they held when it started."""

import hashlib
import os
import stat
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from growshell.errors import BadInput
from growshell.runner.staging.protocol import SIDE_SUFFIXES
from growshell.runner.staging.sqlite_files import database_of, is_database

MAX_ENTRIES = 500_000
SYSTEM_FOLDERS = ("/proc", "/sys", "/dev")
"""These lead to other processes' secrets and to raw disks."""


class Stamp(NamedTuple):
    """Enough about a file to notice any change to it."""

    mode: int
    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Stamp(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def digest_of_names(names: Iterable[str]) -> str:
    return hashlib.sha256(os.fsencode("/".join(sorted(names)))).hexdigest()


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def ancestors(path: str) -> Iterable[str]:
    while path != os.path.dirname(path):
        path = os.path.dirname(path)
        yield path


class Scope:
    """Paths are strings here, since there may be half a million of them."""

    def __init__(self, paths: Iterable[Path], private: Iterable[Path]) -> None:
        self.hidden = (*SYSTEM_FOLDERS, *map(os.path.realpath, private))
        given = {self._checked(path) for path in paths}
        self.named = {path for path in given if given.isdisjoint(ancestors(path))}
        self.originals: dict[str, Stamp] = {}
        """Everything that exists at or beneath a named path, parents first."""
        self.sealed: set[str] = set()
        """Folders that the user cannot list."""
        self.listings: dict[str, str] = {}
        """The digest of the names in each folder that the capability can list."""
        for path in sorted(self.named):
            self._survey(path)
        self.above = {parent for path in self.named for parent in ancestors(path)}
        self.complete = [folder for folder in {os.path.dirname(path) for path in self.named} if self._is_full(folder)]
        """Folders that hold named paths and nothing else."""
        self.side_files = self._side_files()
        """What SQLite keeps beside the databases among the originals, whether or not it was named."""

    def _is_full(self, folder: str) -> bool:
        names = []
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.path not in self.named:
                        return False
                    names.append(entry.name)
        except OSError:
            return False
        self.listings[folder] = digest_of_names(names)
        return True

    def _side_files(self) -> dict[str, Stamp]:
        candidates = {path for path in self.originals if path.endswith(SIDE_SUFFIXES)}
        candidates.update(path + suffix for path in self.named for suffix in SIDE_SUFFIXES)
        found = {}
        for path in candidates:
            database = database_of(path)
            if os.path.isfile(path) and database in self.originals and is_database(database):
                stamp = stamp_of(path)
                if stamp and stat.S_ISREG(stamp.mode):
                    found[path] = stamp
        return found

    def _checked(self, given: Path) -> str:
        path = os.path.normpath(os.path.join(os.path.realpath(given.parent), given.name))
        if self.is_hidden(path):
            raise BadInput(f"{given} is private to growshell or the system. Copy what you need elsewhere, or pipe it.")
        return path

    def _survey(self, top: str) -> None:
        waiting = [top]
        while waiting:
            path = waiting.pop()
            if path in self.hidden or not (stamp := stamp_of(path)):
                continue
            self.originals[path] = stamp
            if stamp.is_folder:
                try:
                    if not os.access(path, os.X_OK):
                        raise PermissionError
                    names = os.listdir(path)
                    self.listings[path] = digest_of_names(names)
                    waiting += [f"{path.rstrip('/')}/{name}" for name in names]
                except PermissionError:
                    self.sealed.add(path)
            if len(self.originals) + len(waiting) > MAX_ENTRIES:
                raise BadInput(f"{top} brings the run past {MAX_ENTRIES:,} files and folders. Name a smaller folder.")

    def is_hidden(self, path: str) -> bool:
        return path.startswith(self.hidden) and any(is_within(path, folder) for folder in self.hidden)

    def surrounds_hidden(self, path: str) -> bool:
        return any(is_within(folder, path) for folder in self.hidden)

    def readable(self) -> list[Path]:
        """The named paths, with a folder that holds something hidden split into its other parts."""
        split = {parent for folder in self.hidden for parent in ancestors(folder) if parent in self.originals}
        parts = [path for path in self.originals if os.path.dirname(path) in split] if split else []
        readable = []
        for path in sorted({*self.named, *parts} - split):
            if path in self.originals and stat.S_IFMT(self.originals[path].mode) in (stat.S_IFREG, stat.S_IFDIR):
                readable.append(Path(path))
        return readable + [Path(path) for path in self.side_files if path not in self.originals]

    def is_named(self, path: str) -> bool:
        return path in self.named or not self.named.isdisjoint(ancestors(path))

    @cached_property
    def _stems(self) -> dict[str, set[str]]:
        stems: dict[str, set[str]] = {}
        for path in self.named:
            stems.setdefault(os.path.dirname(path), set()).add(Path(path).stem)
        return stems

    @cached_property
    def _beside_files(self) -> set[str]:
        folders = {path for path in self.named if path in self.originals and self.originals[path].is_folder}
        return {os.path.dirname(path) for path in self.named - folders}

    def is_derived(self, path: str) -> bool:
        """Whether it is named after a named path beside it, as notes.html is after notes.md."""
        folder, name = os.path.split(path)
        stems = self._stems.get(folder, ())
        return any(name[:end] in stems for end in range(1, len(name) + 1) if not name[end : end + 1].isalnum())

    def may_add(self, path: str) -> bool:
        """Whether something new may appear at a path that is not itself named."""
        for step in (path, *ancestors(path)):
            is_dotted = "/." in path[step.rfind("/") :]
            if self.is_derived(step) or (os.path.dirname(step) in self._beside_files and not is_dotted):
                return True
        return False
