"""Make one commit so that a kill or a full disk leaves the old library or the new one.

All that needs space comes first: git's objects, and the new files in a draft folder. Moving HEAD then decides the
matter. If it moved, `settle` renames the drafted files into place; if it didn't, `settle` throws them away.
"""

import hashlib
import os
import shlex
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from growshell.data_manager.library.git import git
from growshell.data_manager.library.repository import DRAFT, Library
from growshell.errors import BadInput, StorageFailed
from growshell.storage import read_record, write_atomic, write_record

SCAFFOLD = {
    ".gitignore": b"__pycache__/\n.pytest_cache/\n",
    "conftest.py": b'''"""Let tests and capabilities import any capability of this library by its name."""

import os
import sys

for folder, children, _ in os.walk(os.path.dirname(os.path.abspath(__file__))):
    children[:] = [child for child in children if not child.startswith((".", "_"))]
    sys.path.append(folder)
''',
}
_PATIENCE_SECONDS = 2


def commit(library: Library, files: Mapping[str, bytes | None], message: str) -> str:
    """The caller holds the lock, and has checked each path."""
    written = {path for path, content in files.items() if content is not None}
    if clash := next((str(up) for path in files for up in Path(path).parents if str(up) in written), None):
        raise BadInput(f"{clash!r} cannot be both a file and a folder of the library. Nothing was changed.")
    try:
        initialise(library.root)
        settle(library)
        _await_other_git(library.root)
        _refuse_if_detached(library)
        parent = library.head()
        if parent is None:
            files = {path: library.read(path) or content for path, content in SCAFFOLD.items()} | dict(files)
        made = store_objects(library, parent, files, message)
        try:
            _draft(library.root, made, files)
            library.git("update-ref", "HEAD", made, parent or "")
        finally:
            settle(library)
    except OSError as error:
        raise _failed(library, error) from error
    return made


def settle(library: Library) -> None:
    """Finish the drafted commit if HEAD has moved to it, and otherwise drop it. Safe to interrupt and repeat."""
    root, draft = library.root, library.root / DRAFT
    if not draft.exists():
        return
    try:
        if intent := read_record(draft / "intent.json"):
            for lock in _lasting_locks(root):  # there were none when the draft was made, so our killed git left them
                lock.unlink(missing_ok=True)
            if _reached(library, intent["commit"]):
                _put_in_place(root, intent["files"])
                paths = "".join(f"{path}\0" for path, *_ in intent["files"]).encode()
                try:
                    library.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", input=paths)
                except StorageFailed:
                    return  # the commit and its files are whole; git's own index is tried again next time
            for path, *_ in intent["files"]:
                _prune(root, path)
            (draft / "intent.json").unlink()
        shutil.rmtree(draft)
    except OSError as error:
        raise _failed(library, error) from error


def initialise(root: Path) -> None:
    nursery = root / ".new-repository"
    if not (root / ".git").exists():
        shutil.rmtree(nursery, ignore_errors=True)
        git(root, "init", nursery.name)
        (nursery / ".git").rename(root / ".git")
    shutil.rmtree(nursery, ignore_errors=True)


def _await_other_git(root: Path) -> None:
    if (root / DRAFT).exists():
        raise StorageFailed(f"Git cannot write its index in {root}. Free some disk space, and try again.")
    if locks := _lasting_locks(root):
        raise StorageFailed(f"Another git is using the library. Let it finish; if none is running, delete {locks[0]}.")
    if any((root / ".git" / mark).exists() for mark in ("MERGE_HEAD", "rebase-merge", "rebase-apply")):
        raise StorageFailed(f"A git merge or rebase is unfinished in {root}. Finish or abort it, and try again.")


def _refuse_if_detached(library: Library) -> None:
    """A commit on no branch would be gone after the next checkout."""
    if library.git("branch", "--show-current").strip():
        return
    switch = f"git -C {shlex.quote(str(library.root))} switch"
    way_out = f"To go on from here: {switch} -c NEW_BRANCH"
    branches = library.git(
        "for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"
    ).split()
    if branches:
        way_out += f"\nTo go back to your branch: {switch} {shlex.quote(os.fsdecode(branches[0]))}"
    raise StorageFailed(f"The library is on no branch (its HEAD is detached), so nothing was changed.\n{way_out}")


def _lasting_locks(root: Path) -> list[Path]:
    """Git's lock files that outlast a short wait. An editor's `git status` holds one for a moment."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    locks = [root / ".git/index.lock", root / ".git/HEAD.lock", *(root / ".git/refs/heads").rglob("*.lock")]
    while (locks := [lock for lock in locks if lock.exists()]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return locks


def store_objects(library: Library, parent: str | None, files: Mapping[str, bytes | None], message: str) -> str:
    """fast-import rewrites only the trees that change, and doesn't look at the working files or git's index."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%s\n" % (len(content), content)

    stream = [
        b"commit refs/growshell/draft\nmark :1\n",
        b"committer growshell <growshell@localhost> %d +0000\n" % time.time(),
        data(message.replace("\0", "").strip().encode(errors="replace") + b"\n"),
        f"from {parent}\n".encode() if parent else b"",
    ]
    for path, content in files.items():
        if content is None:
            stream.append(f'D "{path}"\n'.encode())
        else:
            stream += [f'M 100644 inline "{path}"\n'.encode(), data(content)]
    stream.append(b"\nget-mark :1\nreset refs/growshell/draft\n\ndone\n")  # the reset leaves no ref behind
    return library.git("fast-import", "--quiet", "--done", input=b"".join(stream)).decode().strip()


def _draft(root: Path, made: str, files: Mapping[str, bytes | None]) -> None:
    for number, content in enumerate(files.values()):
        if content is not None:
            write_atomic(root / DRAFT / str(number), content, 0o644)
    planned = [(path, content is None, _stamp(root / path)) for path, content in files.items()]
    write_record(root / DRAFT / "intent.json", {"commit": made, "files": planned})
    for path, content in files.items():
        if content is not None:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            if not os.access((root / path).parent, os.W_OK):
                raise PermissionError(f"{(root / path).parent} is read-only")


def _reached(library: Library, made: str) -> bool:
    """Whether `made` is in the history, where the user may have committed on top of it since a kill."""
    head = library.head()
    return head == made or bool(head and not library.git("rev-list", "--max-count=1", made, f"^{head}", "--"))


def _put_in_place(root: Path, files: list[tuple[str, bool, str]]) -> None:
    for number, (path, deleted, stamp) in enumerate(files):
        drafted = root / DRAFT / str(number)
        if _stamp(root / path) != stamp:
            continue  # already in place, or edited by hand since a kill
        if deleted:
            (root / path).unlink(missing_ok=True)
        elif drafted.exists():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            drafted.replace(root / path)


def _prune(root: Path, path: str) -> None:
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()


def _stamp(file: Path) -> str:
    """Made of the content, so that it still holds in a copy of the home."""
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except FileNotFoundError:
        return ""


def _failed(library: Library, error: OSError) -> StorageFailed:
    return StorageFailed(f"Cannot write to {library.root}: {error.strerror or error}. Mend that, and try again.")
