"""The index of the library. It is a cache: every answer is checked against the files, and mended if they differ."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.folders import Folders, module_name, stamp
from growshell.data_manager.index.shards import SHARDS, read_shard, shard_of, write_shard
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput, StorageFailed
from growshell.home import Home
from growshell.storage import locked, read_record, write_record


class Index:
    def __init__(self, home: Home, library: Library) -> None:
        self._library = library
        self._folders = Folders(library.root)
        self._place = home.state / "index"
        self._lock = home.state / "index.lock"
        self._swept = False

    def get(self, name: str) -> Entry | None:
        found = self.named(name)
        if len(found) > 1:
            raise BadInput(f"{found[0].problem} in {self._library.root}. Rename or delete one of them.")
        return found[0] if found else None

    def named(self, name: str) -> list[Entry]:
        """Every module called `name`. More than one is a clash, which each reports as its problem."""
        self._library.recover()
        return _with_clashes(self._reconcile(shard_of(name), self._folders.named(name), only=name))

    def update(self, paths: Iterable[str]) -> None:
        """Take in the files at `paths`, which have been written or deleted."""
        for name in {module_name(path) for path in paths} - {""}:
            self.named(name)

    def refresh(self) -> None:
        """Take in every change. Only shards whose files have new times or sizes are read."""
        self._library.recover()
        groups, before = self._groups(), self._fingerprints()
        after = {}
        for shard, paths in enumerate(groups):
            stamps = [each for path in paths for each in self._folders.stamps(path)]
            fingerprint = _fingerprint(paths, [*stamps, stamp(self._file(shard))])
            changed = fingerprint is None or fingerprint != before.get(str(shard))
            if changed and self._reconcile(shard, paths) != self.shard(shard):
                fingerprint = None  # the disk is full
            after[str(shard)] = fingerprint
        if after != before:
            with suppress(OSError):
                write_record(self._place / "sweep.json", after)
        self._swept = True

    def entries(self) -> list[Entry]:
        """Every module as it is now, by name."""
        self.refresh()
        fingerprints = self._fingerprints()
        found = [
            entry
            for shard, paths in enumerate(self._groups())
            for entry in (
                read_shard(self._file(shard)) if fingerprints.get(str(shard)) else self._reconcile(shard, paths)
            )
        ]
        return _with_clashes(sorted(found))

    def count(self) -> int:
        return sum(1 for _ in self._folders.modules())

    def importers(self, name: str) -> list[Entry]:
        """The capabilities that import `name` directly."""
        self.refresh()
        found = []
        for shard in range(SHARDS):
            with suppress(FileNotFoundError):
                if json.dumps(name).encode() in self._file(shard).read_bytes():
                    found += [entry for entry in self.shard(shard) if name in entry.dependencies and entry.name != name]
        return sorted(found)

    def imports_of(self, dependencies: Iterable[str]) -> dict[str, Entry]:
        """The capabilities among `dependencies`, and those that they import in turn."""
        found: dict[str, Entry] = {}
        waiting, seen = list(dependencies), set(sys.stdlib_module_names)
        while waiting:
            name = waiting.pop().partition(".")[0]
            if name not in seen and (entry := self.get(name)):
                found[name] = entry
                waiting += entry.dependencies
            seen.add(name)
        return found

    def versions(self) -> list[str | None]:
        """A mark for each shard that changes when the shard does, for caches built on the index. None is unknown."""
        if not self._swept or not self._place.exists():
            self.refresh()
        return [stamp(f"{self._place}/{shard:02x}.json") for shard in range(SHARDS)]

    def shard(self, shard: int) -> list[Entry]:
        """The entries of one shard, as last taken in."""
        return read_shard(self._file(shard))

    def _reconcile(self, shard: int, paths: Sequence[str], only: str | None = None) -> list[Entry]:
        """The entries for `paths`. They are stored as the whole shard, or as its part that is named `only`."""
        stored = [entry for entry in self.shard(shard) if only in (None, entry.name)]
        known = {entry.path: entry for entry in stored}
        current = sorted(entry for path in paths if (entry := self._current(path, known.get(path))))
        if current != stored:
            with suppress(OSError), locked(self._lock):  # a full disk makes the index slow, not wrong
                others = [entry for entry in self.shard(shard) if only not in (None, entry.name)]
                write_shard(self._file(shard), sorted(others + current))
        return current

    def _current(self, path: str, known: Entry | None) -> Entry | None:
        name, topic = module_name(path), path.rpartition("/")[0]
        try:
            with open(f"{self._library.root}/{path}", "rb") as file:
                source = file.read()
        except FileNotFoundError:
            if not (source := self._library.read(path) or b""):
                return None
        except OSError as error:
            return Entry(name, topic, problem=f"it cannot be read: {error.strerror}")
        if known and known.digest == hashlib.sha256(source).hexdigest():
            return known
        from growshell.data_manager.index.outline import outline

        return outline(name, topic, source)

    def _groups(self) -> list[list[str]]:
        groups: list[list[str]] = [[] for _ in range(SHARDS)]
        for path in sorted(self._folders.modules()):
            groups[shard_of(path.rpartition("/")[2][:-3])].append(path)
        return groups

    def _fingerprints(self) -> dict[str, str | None]:
        try:
            return read_record(self._place / "sweep.json") or {}
        except (StorageFailed, OSError):
            return {}

    def _file(self, shard: int) -> Path:
        return self._place / f"{shard:02x}.json"


def _fingerprint(paths: Sequence[str], stamps: Sequence[str | None]) -> str | None:
    return None if None in stamps else hashlib.sha256(ascii((paths, stamps)).encode()).hexdigest()[:16]


def _with_clashes(entries: list[Entry]) -> list[Entry]:
    paths = defaultdict(list)
    for entry in entries:
        paths[entry.name].append(entry.path)
    return [
        entry._replace(problem=f"The name {entry.name} is used by both {' and '.join(paths[entry.name])}")
        if len(paths[entry.name]) > 1
        else entry
        for entry in entries
    ]
