"""The library: a git repository that changes by whole commits, or not at all."""

import fcntl
import io
import os
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.library.git import git
from growshell.data_manager.library.hook import install_hook
from growshell.data_manager.library.packages import (
    TESTS,
    as_files,
    as_one,
    files_beneath,
    folder_for,
    is_package,
    members,
)
from growshell.errors import BadInput, StorageFailed
from growshell.home import Home

DRAFT = ".git/growshell-draft"
_FILE_MODES = (b"100644", b"100755")


class Commit(NamedTuple):
    id: str
    time: float
    """Seconds since the epoch."""
    subject: str
    body: str


class _Held(threading.local):
    """The locks that this thread holds, shared by every `Library` object so that two on one home don't deadlock."""

    def __init__(self) -> None:
        self.descriptors: dict[Path, int] = {}


_held = _Held()


class Library:
    def __init__(self, home: Home) -> None:
        self.root = home.library
        self._home = home
        self._lock = home.state / "library.lock"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out, having first finished or undone a commit that was interrupted."""
        if self._lock in _held.descriptors:
            yield
            return
        with self._lock.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            _held.descriptors[self._lock] = file.fileno()
            try:
                if (self.root / DRAFT).exists():
                    from growshell.data_manager.library.commits import settle

                    settle(self)
                yield
            finally:
                del _held.descriptors[self._lock]

    def recover(self) -> None:
        """Wait out, finish or undo a commit that is under way or was interrupted, and mend the pre-push hook."""
        if (self.root / DRAFT).exists():
            with self.writing():
                pass
        install_hook(self._home)

    def commit(self, files: Mapping[str, bytes | None], message: str) -> str:
        """Write `files`, deleting those that are None, as one commit, and return its id. Other edits are left alone."""
        from growshell.data_manager.library.commits import commit

        with self.writing():
            files = self._spread(files)
            for path in files:
                if problem := self._path_problem(path):
                    raise BadInput(f"Cannot write {path!r} in the library: {problem}. Nothing was changed.")
            made = commit(self, files, message)
            install_hook(self._home)
            return made

    def _spread(self, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
        """With each package as its files, and without those that it no longer has."""
        spread: dict[str, bytes | None] = {}
        for path, content in files.items():
            written, before = as_files(path, content), self._members(path)
            if before or len(written) > 1:
                head = self.head()
                spread |= dict.fromkeys([*before, *(self._members_at(head, path) if head else ())])
            spread |= written
        return spread

    def _members(self, path: str) -> list[str]:
        folder = folder_for(path)
        if not folder or not os.path.isdir(f"{self.root}/{folder}") or self._path_problem(f"{folder}_"):
            return []
        is_topic = not folder.endswith(f"{TESTS}/") and not is_package(f"{self.root}/{folder}")
        return [] if is_topic else members(path, files_beneath(f"{self.root}/{folder}"))

    def _members_at(self, commit: str, path: str) -> list[str]:
        folder = folder_for(path)
        return members(path, [each.removeprefix(folder) for each in self.blobs(commit, folder)]) if folder else []

    def head(self) -> str | None:
        if not (self.root / ".git").exists():
            return None
        return self.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--").decode().strip() or None

    def read(self, path: str) -> bytes | None:
        """The working file, or None if it is missing, is no ordinary file or lies beyond a link."""
        paths = self._members(path)
        return as_one(path, paths, self._read_file) if paths else self._read_file(path)

    def _read_file(self, path: str) -> bytes | None:
        if self._path_problem(path):
            return None
        with suppress(FileNotFoundError, NotADirectoryError):
            return (self.root / path).read_bytes()
        return None

    def read_at(self, commit: str, path: str) -> bytes | None:
        if _form_problem(path):
            return None
        folder = folder_for(path)
        blobs = self.blobs(commit, *filter(None, [path, folder]))
        paths = members(path, [each.removeprefix(folder) for each in blobs if each != path]) if folder else []
        found = self.contents({each: blobs[each] for each in (path, *paths) if each in blobs})
        return as_one(path, paths, found.get) if paths else found.get(path)

    def contents(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        """By the same keys as the object ids."""
        wanted = "".join(f"{blob}\n" for blob in blobs.values()).encode()
        stream = io.BytesIO(self.git("cat-file", "--batch", input=wanted) if blobs else b"")
        return {path: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for path in blobs}

    def files_at(self, commit: str) -> list[str]:
        """The paths of the ordinary files in `commit`; links and submodules are left out."""
        return [path for path in self.blobs(commit) if not _form_problem(path)]

    def log(self, paths: Iterable[str] = (), limit: int | None = None) -> list[Commit]:
        """The commits that touched `paths`, or all of them, newest first."""
        if not self.head():
            return []
        count = f"--max-count={-1 if limit is None else limit}"
        printed = self.git("log", "-z", "--format=%H%n%ct%n%s%n%b", count, "--", *paths).decode(errors="replace")
        records = (record.split("\n", 3) for record in printed.split("\0") if record)
        return [Commit(commit, float(time), subject, body.strip()) for commit, time, subject, body in records]

    def diff(self, old: str | None, new: str | None, paths: Iterable[str] = ()) -> str:
        """A unified diff. With no `old` it starts from nothing; with no `new` it ends at the working files."""
        start = old or self.git("hash-object", "-t", "tree", "--stdin").decode().strip()
        ends = [start, new] if new else [start]
        printed = self.git("diff", "--no-ext-diff", "--no-textconv", "--end-of-options", *ends, "--", *paths)
        return printed.decode(errors="replace")

    def git(self, *args: str, input: bytes | None = None) -> bytes:
        holding = _held.descriptors.get(self._lock)
        return git(self.root, "--git-dir=.git", "--work-tree=.", *args, input=input, holding=holding)

    def blobs(self, commit: str, *paths: str) -> dict[str, str]:
        """The object id of each ordinary file."""
        rows = self.git("ls-tree", "-r", "-z", "--end-of-options", commit, *paths).split(b"\0")
        files = (row.split(b"\t", 1) for row in rows if row.startswith(_FILE_MODES))
        return {os.fsdecode(path): details.split()[2].decode() for details, path in files}

    def _path_problem(self, path: str) -> str:
        if problem := _form_problem(path):
            return problem
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            place = "/".join(parts[:depth])
            try:
                mode = os.lstat(f"{self.root}/{place}").st_mode
            except FileNotFoundError:
                break
            except OSError as error:
                raise StorageFailed(f"Cannot reach {self.root / place}: {error.strerror}. Mend that.") from error
            if stat.S_ISLNK(mode):
                return f"{place} is a link"
            if not (stat.S_ISREG if place == path else stat.S_ISDIR)(mode):
                return f"{place} is in the way"
        return ""


def _form_problem(path: str) -> str:
    if any(part.lower() in ("", ".", "..", ".git") for part in path.split("/")):
        return "the path leaves the library's files"
    if not path.isprintable() or '"' in path or "\\" in path:
        return "the path holds a quote, a backslash or a control character"
    return ""
