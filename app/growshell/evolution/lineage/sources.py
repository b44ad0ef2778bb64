"""Reading another library from a home, a folder or a git URL, without following its links or obeying its settings."""

import io
import os
import re
import shlex
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

from growshell.data_manager.index.folders import Folders, module_name
from growshell.data_manager.library.git import copy_safe_directories, git
from growshell.data_manager.library.identity import IDENTITY_PATH
from growshell.data_manager.library.packages import TESTS, as_one, files_beneath, folder_for, grouped, is_package
from growshell.errors import BadInput, StorageFailed
from growshell.evolution.lineage.offers import Snapshot, files_for, is_module, snapshot_of
from growshell.resources.catalog import name_at

MOST_CAPABILITIES = 50_000
MOST_BYTES = 500_000_000
CLONE_SECONDS = 300
_URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_OTHER_OWNER = re.compile(r"dubious ownership in repository at '(.+?)' To add")
_LIBRARY_MARKS = (IDENTITY_PATH, "conftest.py")
_FILE_MODES = (b"100644", b"100755")


class Repository:
    """Our own bare clone. Nothing is checked out, and the other's git config and hooks are left behind."""

    def __init__(self, clone: Path, folder: str, label: str) -> None:
        self._clone, self._folder, self._label = clone, folder, label
        self._snapshots: dict[str, Snapshot] = {}

    def latest(self) -> Snapshot:
        head = self._resolved("HEAD")
        return self.at(head) if head else snapshot_of({}, label=self._label)

    def names(self) -> set[str]:
        """Of every capability that it has ever had."""
        paths = git(self._clone, "log", "--all", "-z", "--format=", "--name-only", "--no-renames").split(b"\0")
        return {module_name(os.fsdecode(path).replace("/__init__.py", ".py")) for path in paths} - {""}

    def has(self, commit: str) -> bool:
        if commit in self._snapshots:
            return True
        return bool(re.fullmatch(r"[0-9a-f]{40,64}", commit) and self._resolved(commit))

    def commit_at(self, start: str) -> str:
        """The commit whose id starts so; empty if there is none."""
        return self._resolved(start) if re.fullmatch(r"[0-9a-f]{8,64}", start) else ""

    def at(self, commit: str) -> Snapshot:
        """The library in a commit that the repository `has`."""
        if commit not in self._snapshots:
            self._snapshots[commit] = snapshot_of(self._files(commit), commit, self._label)
        return self._snapshots[commit]

    def _resolved(self, revision: str) -> str:
        return git(self._clone, "rev-list", "--max-count=1", "--ignore-missing", revision, "--").decode().strip()

    def _files(self, commit: str) -> dict[str, bytes]:
        rows = git(self._clone, "ls-tree", "-r", "-z", "--long", commit, "--", self._folder or ".").split(b"\0")
        ordinary = (row.split(b"\t", 1) for row in rows if row.startswith(_FILE_MODES))
        listed = _inside({os.fsdecode(path): details.split()[2:] for details, path in ordinary}, self._folder)
        if not any(mark in listed for mark in _LIBRARY_MARKS):
            listed = _inside(listed, "generated") or listed
        wanted_paths, groups = _wanted(listed)
        blobs = {path: listed[path] for path in wanted_paths}
        if not all(size.isdigit() for _, size in blobs.values()):
            raise BadInput("That repository lacks some of its own files. Give a full clone of it, or its URL.")
        _check_size({path: int(size) for path, (_, size) in blobs.items()})
        wanted = b"".join(blob + b"\n" for blob, _ in blobs.values())
        stream = io.BytesIO(git(self._clone, "cat-file", "--batch", input=wanted))
        return _folded({path: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for path in blobs}, groups)


def read_library(source: str) -> Snapshot:
    """What `source` has committed; or, if none of it is in git, what is in the folder."""
    if is_url(source) or _repository_around(_library_folder(source)):
        with opened(source) as repository:
            if (snapshot := repository.latest()).offers or is_url(source):
                return snapshot
    return read_folder(_library_folder(source))


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


@contextmanager
def opened(source: str) -> Iterator[Repository]:
    """The history of `source`. A URL may end in `#folder`."""
    if is_url(source):
        address, _, folder = source.partition("#")
        # A login may hold a password, and a file URL is a path of this machine.
        shown = re.sub(r"(?<=://)[^/]*@|\?.*", "", address)
        label = "" if address.startswith("file:") else shown
    else:
        place = _library_folder(source)
        if not (root := _repository_around(place)):
            raise BadInput(f"{source} has no git history. Give the home, repository or URL that has.")
        address, folder, shown, label = str(root), "/".join(place.relative_to(root).parts), source, ""
    with tempfile.TemporaryDirectory(prefix="growshell-") as scratch:
        clone, config = Path(scratch, "clone"), Path(scratch, "config")
        clone.mkdir()
        copy_safe_directories(config)
        options = ("--bare", "--quiet", "--single-branch", "--no-tags", *(() if is_url(source) else ("--shared",)))
        try:
            git(clone, "clone", *options, "--", address, ".", timeout=CLONE_SECONDS, config=config)
        except StorageFailed as error:
            cause = str(error).replace(f" in {clone}", "").replace(address, shown)
            refused = _OTHER_OWNER.search(str(error))
            is_local = not is_url(source) or source.startswith("file:")  # a server could name any folder
            if refused and is_local:
                cause = (
                    "another user owns it, and git reads such a repository only if you trust its owner. If you do, "
                    f"run this and try again:\ngit config --global --add safe.directory {shlex.quote(refused[1])}"
                )
            raise BadInput(f"Cannot read the library at {shown}: {cause}") from None
        yield Repository(clone, folder.strip("/"), label)


def read_folder(root: Path) -> Snapshot:
    paths = files_for(islice(Folders(root).modules(), MOST_CAPABILITIES + 1))
    for folder in filter(None, map(folder_for, paths.copy())):
        if is_package(f"{root}/{folder}") or (folder.endswith(f"{TESTS}/") and not (root / folder).is_symlink()):
            paths += [folder + path for path in files_beneath(f"{root}/{folder}")]
    sizes = {}
    for path in paths:
        with suppress(FileNotFoundError):
            if stat.S_ISREG((status := os.lstat(root / path)).st_mode):
                sizes[path] = status.st_size
    _check_size(sizes)
    return snapshot_of(_folded({path: (root / path).read_bytes() for path in sizes}, grouped(sizes)))


def _wanted(paths: Collection[str]) -> tuple[list[str], Mapping[str, list[str]]]:
    """The paths to read, and those among them that make up packages and folders of tests."""
    groups = grouped(paths)
    parts = {path for members in groups.values() for path in members}
    wholes = files_for(filter(is_module, {*paths, *groups} - parts))
    groups = {whole: groups[whole] for whole in wholes if whole in groups}
    return [
        *(path for path in wholes if path in paths),
        *filter(name_at, paths),
        *chain.from_iterable(groups.values()),
    ], groups


def _folded(files: Mapping[str, bytes], groups: Mapping[str, list[str]]) -> dict[str, bytes]:
    parts = set(chain.from_iterable(groups.values()))
    plain = {path: content for path, content in files.items() if path not in parts}
    return plain | {whole: as_one(whole, members, files.get) for whole, members in groups.items()}


def _library_folder(source: str) -> Path:
    """A home, or a project that ships a library, keeps it in `generated`."""
    folder = Path(os.path.realpath(os.path.expanduser(source)))
    if not source or not folder.is_dir():
        raise BadInput(f"{source!r} is neither a folder nor a git URL. Give a home, a library's folder or its URL.")
    inner = folder / "generated"
    is_library = any((folder / mark).exists() for mark in _LIBRARY_MARKS)
    return inner if inner.is_dir() and not inner.is_symlink() and not is_library else folder


def _repository_around(folder: Path) -> Path | None:
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        return folder
    marks = (place / ".git" for place in (folder, *folder.parents))
    return next((mark.parent for mark in marks if mark.exists() and not mark.is_symlink()), None)


def _inside(listed: Mapping[str, Collection[bytes]], folder: str) -> dict[str, Collection[bytes]]:
    prefix = f"{folder}/" if folder else ""
    return {path.removeprefix(prefix): blob for path, blob in listed.items() if path.startswith(prefix)}


def _check_size(sizes: Mapping[str, int]) -> None:
    if sum(map(is_module, sizes)) > MOST_CAPABILITIES or sum(sizes.values()) > MOST_BYTES:
        raise BadInput(
            f"A library has at most {MOST_CAPABILITIES:,} capabilities and {MOST_BYTES // 10**6} MB, and that one has "
            "more. Give one of its folders."
        )
