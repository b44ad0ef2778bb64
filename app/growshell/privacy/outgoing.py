"""What leaves a library, as texts to check: a set of files, or commits with all that they add."""

import base64
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from growshell.data_manager.library.commits import SCAFFOLD
from growshell.data_manager.library.git import git
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput, StorageFailed
from growshell.privacy.check import Outgoing

_REMOTE_SECONDS = 20
_SUBMODULE_MODE = "160000"


def outgoing_files(files: Mapping[str, bytes]) -> Iterator[Outgoing]:
    for path, content in files.items():
        yield from _file(path, content)


def outgoing_library(library: Library) -> Iterator[Outgoing]:
    """All that a first push of its branches and tags would send."""
    if library.head():
        tips = library.git("rev-parse", "HEAD", "--branches", "--tags").decode().split()
        yield from outgoing_history(library.root, tips)


def committed_files(library: Library) -> dict[str, bytes]:
    head = library.head()
    if not head:
        return {}
    paths = library.files_at(head)
    blobs = library.blobs(head)
    return dict(zip(paths, read_objects(library.root, [blobs[path] for path in paths]), strict=True))


def outgoing_history(repository: Path, tips: Sequence[str], known: Sequence[str] = ()) -> Iterator[Outgoing]:
    """The messages and files of the commits that lead to `tips`, without those that lead to `known`. Newest first."""
    revisions = _lines([*tips, *(f"^{commit}" for commit in known)])
    commits = _git(repository, "rev-list", "--ignore-missing", "--stdin", input=revisions).decode().split()
    for commit, content in zip(commits, read_objects(repository, commits), strict=True):
        yield Outgoing("commit message", _message(content), commit[:8])
    added = _added_files(repository, commits)
    contents = read_objects(repository, [blob for _, blob in added])
    for ((path, _), commit), content in zip(added.items(), contents, strict=True):
        yield from _file(path, content, commit[:8])


def outgoing_push(repository: Path, updates: str, url: str) -> Iterator[Outgoing]:
    """`updates` is what git gives a pre-push hook: each ref's local name and id, and its remote name and id."""
    tips, known, makes_ref = [], [], False
    for update in updates.splitlines():
        fields = update.rsplit(" ", 3)
        if len(fields) != 4:
            raise BadInput("`privacy pre-push` is for git's hook. To check by hand, run: growshell privacy")
        _, local, remote_name, remote = fields
        if remote.strip("0"):
            known.append(remote)
        if local.strip("0"):  # all zeros deletes the ref
            tips.append(local)
            yield from _tags(repository, local, remote_name)
            if not remote.strip("0"):
                makes_ref = True
                yield Outgoing(remote_name, "")
    if makes_ref and url:
        known += _remote_tips(repository, url)
    yield from outgoing_history(repository, tips, known)


def read_objects(repository: Path, ids: Sequence[str]) -> Iterator[bytes]:
    stream = io.BytesIO(_git(repository, "cat-file", "--batch", input=_lines(ids)))
    for wanted in ids:
        header = stream.readline().split()
        if len(header) != 3:
            raise StorageFailed(f"{repository} lacks its object {wanted}. Run `git fsck` there.")
        yield stream.read(int(header[2]) + 1)[:-1]


def _added_files(repository: Path, commits: Sequence[str]) -> dict[tuple[str, str], str]:
    """The commit that brought each path and blob. A merge brings only what none of its parents has."""
    options = ("--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    fields = iter(os.fsdecode(_git(repository, "diff-tree", *options, input=_lines(commits))).split("\0"))
    added, commit = {}, ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        parents = field.count(":")
        details, path = field.lstrip(":").split(), next(fields)
        mode, blob = details[parents], details[-2]
        if blob.strip("0") and mode != _SUBMODULE_MODE:
            added[path, blob] = commit
    return added


def _tags(repository: Path, tip: str, name: str) -> Iterator[Outgoing]:
    """The messages of the annotated tags between a ref and its commit."""
    kind = _git(repository, "cat-file", "-t", tip).strip()
    if kind == b"tag":
        (content,) = read_objects(repository, [tip])
        yield Outgoing(f"message of {name}", _message(content))
        yield from _tags(repository, content.split()[1].decode(), name)
    elif kind != b"commit":
        yield Outgoing(name, None, tip[:8])


def _remote_tips(repository: Path, url: str) -> list[str]:
    """Tracking refs may be those of another URL, so the remote is asked. If it won't say, more is checked."""
    try:
        listed = git(repository, "ls-remote", "--", url, timeout=_REMOTE_SECONDS)
    except StorageFailed:
        return []
    return [line.split()[0].decode() for line in listed.splitlines()]


def _file(path: str, content: bytes, commit: str = "") -> Iterator[Outgoing]:
    if SCAFFOLD.get(path) == content:
        return
    try:
        text = None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        text = None
    if text and path.endswith(".recordings.json"):
        text += _recorded_bodies(text)
    yield Outgoing(path, text, commit)


def _recorded_bodies(recordings: str) -> str:
    """They are stored in base64, which would hide what they say."""
    bodies = [""]

    def collect(record: dict[str, object]) -> dict[str, object]:
        body = record.get("body")
        if isinstance(body, str):
            with suppress(ValueError):
                bodies.append(base64.b64decode(body).decode(errors="replace"))
        return record

    with suppress(ValueError, RecursionError):
        json.loads(recordings, object_hook=collect)
    return "\n".join(bodies)


def _message(commit_or_tag: bytes) -> str:
    return commit_or_tag.partition(b"\n\n")[2].decode(errors="replace")


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def _git(repository: Path, *args: str, input: bytes | None = None) -> bytes:
    """A push sends the real objects, whatever `git replace` shows in their place."""
    return git(repository, "--no-replace-objects", *args, input=input)
