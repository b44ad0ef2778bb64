"""File changes as a sequence of small steps, each of which can be reversed and none of which overwrites anything."""

import errno
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from growshell.runner.staging.changes import UNSET, Attributes, FileChange, same_content


class Move(NamedTuple):
    source: str
    path: str

    def inverse(self) -> "Move":
        return Move(self.path, self.source)

    def check(self) -> None:
        if os.path.lexists(self.path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), self.path)

    def take(self) -> None:
        move(self.source, self.path)

    def take_back(self) -> None:
        """Safe whether the step was not taken, was cut short, or is partly taken back."""
        for end in self:
            if os.path.lexists(draft := _draft(end)):
                os.unlink(draft)
        if not os.path.lexists(self.path):
            return
        if not os.path.lexists(self.source):
            move(self.path, self.source)
        elif _are_copies(self.source, self.path):
            os.unlink(self.path)
        else:  # the name was taken meanwhile, and both files must survive
            move(self.path, f"{self.source}.recovered-{os.urandom(2).hex()}")


class Folder(NamedTuple):
    path: str
    exists: bool
    """Whether it exists after the step."""

    def inverse(self) -> "Folder":
        return Folder(self.path, not self.exists)

    def check(self) -> None:
        if self.exists and os.path.lexists(self.path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), self.path)

    def take(self) -> None:
        (os.mkdir if self.exists else os.rmdir)(self.path)

    def take_back(self) -> None:
        try:
            self.inverse().take()
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.ENOENT, errno.ENOTEMPTY):
                raise


class Restamp(NamedTuple):
    path: str
    old: Attributes
    new: Attributes

    def inverse(self) -> "Restamp":
        return Restamp(self.path, self.new, self.old)

    def check(self) -> None:
        if os.path.islink(self.path):
            raise OSError(errno.ELOOP, "It has become a link", self.path)

    def take(self) -> None:
        status, (mode, mtime_ns) = os.lstat(self.path), self.new
        if mode not in (None, stat.S_IMODE(status.st_mode)):
            os.chmod(self.path, mode)
        if mtime_ns not in (None, status.st_mtime_ns):
            os.utime(self.path, ns=(status.st_atime_ns, mtime_ns))

    def take_back(self) -> None:
        with suppress(FileNotFoundError, PermissionError):
            self.inverse().take()


Step = Move | Folder | Restamp


def plan(changes: Sequence[FileChange], vault: Path) -> list[Step]:
    """The steps for `changes`, which are sorted by path. What they displace goes to `vault`."""
    arriving = {c.path.casefold() for c in changes if c.writes or c.kind in ("move", "create_folder")}
    leaving = {change.path.casefold() for change in changes if change.kind == "delete_folder"}
    clear: list[Step] = []
    make: list[Step] = []
    fill: list[Step] = []
    remove: list[Step] = []
    late: list[Step] = []
    restamp: list[Step] = []
    for number, change in enumerate(changes):
        source, path = change.source, change.path
        old = (stat.S_IMODE(change.before.mode), change.before.mtime_ns) if change.before else UNSET
        spare = f"/.growshell-{vault.name}-{number}"
        if change.kind in ("delete", "modify", "replace"):
            clear.append(Move(path, f"{vault}/old-{number}"))
        if change.kind == "move" and source.casefold() in arriving:
            clear.append(Move(source, source := os.path.dirname(source) + spare))
        if change.kind == "create_folder":
            make.append(Folder(path, True))
            old = (None if change.mode is None else change.mode | 0o700, None)
        elif change.kind == "delete_folder":
            clear.insert(0, Restamp(path, old, UNSET))  # so that undo gives the folder its mode and time back
            remove.append(Folder(path, False))
        elif change.writes or change.kind == "move":
            if path.casefold() in leaving:
                late.append(Move(waiting := os.path.dirname(path) + spare + "-new", path))
                path = waiting
            fill.append(Move(source, path))
        if (change.mode, change.mtime_ns) != UNSET:
            restamp.append(Restamp(change.path, old, (change.mode, change.mtime_ns)))
    return [*clear, *make, *fill, *reversed(remove), *late, *reversed(restamp)]


def move(source: str, path: str) -> None:
    """Rename. Between file systems it copies, and the source goes only once the copy is whole and on disk."""
    try:
        os.rename(source, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        shutil.copy2(source, draft := _draft(path), follow_symlinks=False)
        copy_owner(source, draft)
        if not os.path.islink(draft):
            with open(draft, "rb") as file:
                os.fsync(file.fileno())
        os.rename(draft, path)
        os.unlink(source)


def copy_owner(source: str, path: str) -> None:
    status = os.lstat(source)
    with suppress(OSError):  # only root may give a file away
        os.lchown(path, status.st_uid, status.st_gid)


def _draft(path: str) -> str:
    return os.path.join(os.path.dirname(path), ".growshell-copying")


def _are_copies(first: str, second: str) -> bool:
    if os.path.islink(first) and os.path.islink(second):
        return os.readlink(first) == os.readlink(second)
    return all(stat.S_ISREG(os.lstat(path).st_mode) for path in (first, second)) and same_content(first, second)
