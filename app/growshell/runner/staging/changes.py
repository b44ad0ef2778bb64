"""What a capability did to its stage, worked out from what it left there. Nothing in a stage is trusted."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from growshell.errors import CapabilityFailed
from growshell.runner.staging.protocol import LINK_MARK, Use
from growshell.runner.staging.scope import Scope, Stamp, stamp_of

Kind = Literal["create", "modify", "replace", "move", "delete", "attributes", "create_folder", "delete_folder"]
Attributes = tuple[int | None, int | None]
UNSET: Attributes = (None, None)
MAX_RECORDS_BYTES = 256 * 2**20


class FileChange(NamedTuple):
    kind: Kind
    """`replace` is an output written over a file that the user did not name."""
    path: str
    source: str = ""
    """Where a moved file was, or where new content waits."""
    before: Stamp | None = None
    """The file that is changed, moved or deleted, as it was."""
    mode: int | None = None
    mtime_ns: int | None = None
    """A mode or time is given only where the capability set one."""
    digest: str = ""
    """The SHA-256 of new content, once it is kept."""

    @property
    def writes(self) -> bool:
        return self.kind in ("create", "modify", "replace")

    @property
    def origin(self) -> str:
        """The path that `before` describes."""
        return self.source if self.kind == "move" else self.path

    @property
    def paths(self) -> tuple[Path, ...]:
        """The user's paths that it touches."""
        return tuple(map(Path, dict.fromkeys((self.origin, self.path))))


def blocked(problem: str) -> CapabilityFailed:
    return CapabilityFailed(f"Blocked: the capability {problem}. Nothing was changed.")


def _read_log(path: Path) -> bytes:
    stamp = stamp_of(str(path))
    if not stamp:
        return b""
    if not stat.S_ISREG(stamp.mode) or stamp.size > MAX_RECORDS_BYTES:
        raise blocked("damaged the record of its changes")
    return path.read_bytes()


def read_records(path: Path) -> dict[int, Attributes]:
    """The sandbox's log of modes and times, by inode. A forged line can do no more than chmod or utime could."""
    records = {}
    for inode, mode, mtime in re.findall(rb"(?m)^(\d{1,20}) (-|\d{1,4}) (-|-?\d{1,19})$", _read_log(path)):
        records[int(inode)] = (None if mode == b"-" else int(mode), None if mtime == b"-" else int(mtime))
    return records


def read_uses(path: Path) -> dict[Use, set[str]]:
    """The sandbox's log of the real paths that were used. A forged entry opens nothing."""
    uses: dict[Use, set[str]] = {use: set() for use in Use}
    by_letter = {use.value: paths for use, paths in uses.items()}
    for entry in os.fsdecode(_read_log(path)).split("\0"):
        if entry[:1] in by_letter and entry[1:2] == "/":
            by_letter[entry[0]].add(entry[1:])
    return uses


def same_content(first: str, second: str) -> bool:
    if os.path.getsize(first) != os.path.getsize(second):
        return False
    return starts_with(first, second)


def starts_with(path: str, beginning: str) -> bool:
    with open(path, "rb") as whole, open(beginning, "rb") as part:
        return all(whole.read(len(chunk)) == chunk for chunk in iter(lambda: part.read(1 << 20), b""))


class Comparison:
    """A stage's tree against the scope that it was made from."""

    def __init__(
        self, scope: Scope, tree: str, folders: dict[int, str], records: dict[int, Attributes], has_copies: bool
    ) -> None:
        """If the stage `has_copies` of the files, a program may have made one afresh with another mode."""
        self.has_copies = has_copies
        self.scope, self.tree, self.folders, self.records = scope, tree, folders, records
        self.kept: set[str] = set()
        """Originals that are still somewhere."""
        self.present: set[str] = {"/"}
        """The folders of the tree."""

    def changes(self) -> tuple[FileChange, ...]:
        if os.path.islink(self.tree):
            raise blocked("changed folders above the paths that it was given")
        self.kept.add("/")
        # Written files come last: whether one changes an original depends on whether that original was moved away.
        entries = sorted(self._entries(), key=lambda item: item[1].is_file(follow_symlinks=False))
        found = [change for path, entry in entries if (change := self._change(path, entry))]
        if lost := self.scope.above - self.present:
            raise blocked(f"tried to remove or move {min(lost)}, which is above the paths that it was given")
        found += [self._deletion(path, stamp) for path, stamp in self.scope.originals.items() if path not in self.kept]
        return tuple(sorted(self._without_idle_parents(found), key=lambda change: change.path))

    def _entries(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        waiting = [self.tree]
        while waiting:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        if not os.access(entry.path, os.R_OK | os.W_OK | os.X_OK):
                            os.chmod(entry.path, 0o700)
                        waiting.append(entry.path)
                    yield entry.path[len(self.tree) :], entry

    def _change(self, path: str, entry: os.DirEntry[str]) -> FileChange | None:
        if entry.is_symlink():
            return self._link(path, entry)
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            return self._folder(path, status)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise blocked(f"made {path}, which is not an ordinary file")
        return self._file(path, status)

    def _attributes(self, inode: int, before: Stamp | None) -> Attributes:
        """What the capability set that differs from `before`. It cannot set the setuid, setgid or sticky bit."""
        mode, mtime_ns = self.records.get(inode, UNSET)
        if mode is not None:
            mode = None if before and mode & 0o777 == before.mode & 0o777 else mode & 0o777
        return mode, None if before and mtime_ns == before.mtime_ns else mtime_ns

    def _in_place(self, path: str, inode: int) -> FileChange | None:
        before = self.scope.originals[path]
        attributes = self._attributes(inode, before) if inode in self.records else UNSET
        if attributes == UNSET or stat.S_ISLNK(before.mode):
            return None
        return FileChange("attributes", path, "", before, *attributes)

    def _link(self, path: str, entry: os.DirEntry[str]) -> FileChange | None:
        source = os.readlink(entry.path).removeprefix(LINK_MARK)
        if path in self.scope.originals and os.path.islink(path) and os.readlink(path) == source:
            source = path  # a program's copy of one of the user's own links
        before = self.scope.originals.get(source)
        if (
            not before
            or source in self.kept
            or (before.is_folder and (source != path or path not in self.scope.sealed))
        ):
            raise blocked(f"made a link at {path}, or moved a folder that you cannot read")
        self.kept.add(source)
        inode = entry.stat(follow_symlinks=False).st_ino if self.records else 0
        if source == path:
            return self._in_place(path, inode)
        if self._neighbour(path):
            raise blocked(f"would move {source} over {path}, which you did not name")
        attributes = UNSET if stat.S_ISLNK(before.mode) else self._attributes(inode, before)
        return FileChange("move", path, source, before, *attributes)

    def _folder(self, path: str, status: os.stat_result) -> FileChange | None:
        self.present.add(path)
        if path in self.scope.originals and self.scope.originals[path].is_folder:
            self.kept.add(path)
            return self._in_place(path, status.st_ino)
        if path in self.scope.above:
            return None if os.path.isdir(path) else FileChange("create_folder", path)
        if neighbour := self._neighbour(path):
            if neighbour.is_folder:
                return None
            raise blocked(f"would put a folder in place of {path}, which you did not name")
        mode, mtime_ns = self._attributes(status.st_ino, None)
        if moved := self.scope.originals.get(self.folders.get(status.st_ino, "")):
            mode = stat.S_IMODE(moved.mode) if mode is None else mode
            mtime_ns = status.st_mtime_ns if mtime_ns is None else mtime_ns
        return FileChange("create_folder", path, mode=mode, mtime_ns=mtime_ns)

    def _file(self, path: str, status: os.stat_result) -> FileChange | None:
        staged, before = self.tree + path, self.scope.originals.get(path)
        if status.st_mode & 0o600 != 0o600:
            os.chmod(staged, status.st_mode | 0o600)
        if before and stat.S_ISREG(before.mode) and path not in self.kept:
            self.kept.add(path)
            mode, mtime_ns = self.records.get(status.st_ino, UNSET)
            if self.has_copies and mode is None and (status.st_mode ^ before.mode) & 0o100:
                self.records[status.st_ino] = status.st_mode, mtime_ns
            if os.access(path, os.R_OK) and same_content(path, staged):
                return self._in_place(path, status.st_ino)
            return FileChange("modify", path, staged, before, *self._attributes(status.st_ino, before))
        neighbour = self._neighbour(path)
        if neighbour and not (stat.S_ISREG(neighbour.mode) and self.scope.is_derived(path)):
            raise blocked(f"would overwrite {path}, which you did not name")
        kind: Kind = "replace" if neighbour else "create"
        return FileChange(kind, path, staged, neighbour, *self._attributes(status.st_ino, neighbour))

    def _neighbour(self, path: str) -> Stamp | None:
        """What stands, unnamed, at a path where the capability put something. It stops at a path out of bounds."""
        if not self.scope.is_hidden(path):
            if path.rpartition("/")[0] in self.scope.originals or self.scope.is_named(path):
                return None
            if self.scope.may_add(path):
                return stamp_of(path)
        raise blocked(f"tried to write {path}, which is outside the paths that it was given")

    def _deletion(self, path: str, before: Stamp) -> FileChange:
        if before.is_folder and (path in self.scope.sealed or self.scope.surrounds_hidden(path)):
            raise blocked(f"tried to remove or move {path}, which holds things that it was not given")
        return FileChange("delete_folder" if before.is_folder else "delete", path, "", before)

    def _without_idle_parents(self, found: list[FileChange]) -> list[FileChange]:
        """The missing parents of an output are made only if something goes in them."""
        parents = {change for change in found if change.kind == "create_folder" and change.path in self.scope.above}
        if not parents:
            return found
        rest = [change for change in found if change not in parents]
        return rest + [
            parent for parent in parents if any(change.path.startswith(parent.path + "/") for change in rest)
        ]
