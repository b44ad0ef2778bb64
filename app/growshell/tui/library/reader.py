"""What the app reads about the home. Every method may take a while, so none is called on the UI's thread."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from growshell.front import Unattended
from growshell.home import Home
from growshell_validators.bundle import readable

if TYPE_CHECKING:
    from growshell.data_manager.index.entries import Entry
    from growshell.data_manager.library.evidence import Evidence, Standing
    from growshell.data_manager.library.repository import Commit
    from growshell.data_manager.state.ledger import Count
    from growshell.shell import Shell


class Dossier(NamedTuple):
    entry: Entry
    source: str
    tests: str
    evidence: Evidence | None
    standing: Standing
    use: Count | None
    history: list[Commit]


class Shelf:
    """It keeps one Shell, so that a keystroke in the filter does not sweep the library again."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._marks: list[str | None] = []
        self.entries: list[Entry] = []
        self.by_name: Mapping[str, Entry] = {}

    @cached_property
    def _shell(self) -> Shell:
        from growshell.shell import Shell

        return Shell(self._home, Unattended())

    def load(self) -> list[Entry]:
        with self._lock:
            self.entries = self._shell.index.entries()
            self.by_name = {entry.name: entry for entry in self.entries}
            self._marks = self._shell.index.versions()
            return self.entries

    def is_stale(self) -> bool:
        """Whether anything, another process included, has changed the index since `load`."""
        with self._lock:
            return self._shell.index.versions() != self._marks

    def matching(self, text: str, limit: int) -> list[Entry]:
        with self._lock:
            return [self.by_name[name] for name in self._shell.search.filter(text, limit) if name in self.by_name]

    def dossier(self, entry: Entry) -> Dossier:
        from growshell.data_manager.library.evidence import read_evidence, standing

        shell = self._shell
        return Dossier(
            entry,
            readable(shell.source(entry)),
            readable(shell.text(entry.tests_path)),
            read_evidence(shell.library, entry),
            standing(shell.library, entry),
            shell.ledger.counts().get(entry.name),
            shell.library.log([entry.location], limit=100),
        )
