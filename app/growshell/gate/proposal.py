"""A change to the library that has yet to pass the gate: a set of files, against the versions they were written for.

A capability's files change together, as a `Version` or a `Retirement`. Any other file is a `File`.
"""

import hashlib
import time
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.journal import Ending, Note
from growshell.data_manager.state.private_tests import PrivateTests
from growshell.gate.files import File
from growshell.gate.renames import Rename
from growshell.runner.access import Module
from growshell.shell import Shell


@dataclass(frozen=True)
class Version:
    """One capability as a proposal would leave it."""

    name: str
    topic: str
    source: str
    tests: str
    evidence: Evidence
    """The gate fills in its digest and its count of tests."""
    base: str
    """What `base_of` gave when work on this began."""
    recordings: str = ""
    private: PrivateTests = PrivateTests()
    grant: Grant = Grant()
    """What the user approved while it was being built."""
    migration: str = ""
    """A module whose `migrate(row)` gives each stored row its new shape. `revert(row)`, if there, goes back."""
    back_to: str = ""
    """The commit whose version this brings back, byte for byte and with the data in that version's shape."""

    @cached_property
    def module(self) -> Module:
        return Module(outline(self.name, self.topic, self.source), self.source)

    def to_record(self) -> dict[str, Any]:
        record = {field.name: getattr(self, field.name) for field in fields(self)}
        record["evidence"] = self.evidence._asdict()
        record["private"] = self.private._asdict()
        record["grant"] = self.grant._asdict()
        return record

    @classmethod
    def from_record(cls, stored: dict[str, Any]) -> "Version":
        evidence = Evidence(**stored["evidence"])
        record = dict(stored)
        record["evidence"] = evidence._replace(
            matrix=tuple(evidence.matrix),
            columns=tuple(evidence.columns),
            typed_data=stored["evidence"].get("typed_data", False),
        )
        record["private"] = PrivateTests(**stored["private"])
        record["grant"] = Grant.from_record(stored["grant"])
        return cls(**record)


class Retirement(NamedTuple):
    name: str
    base: str
    heir: str = ""
    """The function that takes over its phrasings, as NAME.FUNCTION. Parameters correspond by position."""


@dataclass(frozen=True)
class Proposal:
    versions: tuple[Version, ...]
    summary: str
    """The commit's subject, so it holds nothing private."""
    request: str = ""
    """The user's own words. They stay private."""
    asked_for: bool = True
    live_tests: bool = False
    """Whether its tests may make GET requests to its hosts, once granted, to record the replies."""
    retired: tuple[Retirement, ...] = ()
    source: str = ""
    """What proposed it, where the evidence of its versions does not say."""
    expectation: str = ""
    idea: str = ""
    """Names the idea, where other code for the same purpose would be the same proposal to the user."""
    cautions: tuple[str, ...] = ()
    """What its maker found that the user must approve."""
    files: tuple[File, ...] = ()
    renames: tuple[Rename, ...] = ()
    """With any, its tests are the stored ones under the new names."""

    @property
    def bases(self) -> dict[str, str]:
        """Of each capability that it changes, by name."""
        changes: list[Version | Retirement] = [*self.versions, *self.retired]
        return {change.name: change.base for change in changes}

    @property
    def proposer(self) -> str:
        """What proposed it, in words."""
        sources = dict.fromkeys(_source_in_words(version.evidence) for version in self.versions)
        return self.source or ", ".join(sources)

    def note(self, outcome: Ending, detail: str = "") -> Note:
        """Its entry in the journal."""
        idea = self.idea or self._digest()
        expectation = self.expectation or "It passes its tests, and what worked before still works."
        return Note(time.time(), idea, self.summary, self.proposer, self.request, expectation, outcome, detail)

    def _digest(self) -> str:
        versions = [(version.name, version.source, version.tests) for version in self.versions]
        return hashlib.sha256(ascii([*versions, *self.retired, *self.files]).encode()).hexdigest()[:16]

    def to_record(self) -> dict[str, Any]:
        return vars(self) | {"versions": [version.to_record() for version in self.versions]}

    @classmethod
    def from_record(cls, stored: dict[str, Any]) -> "Proposal":
        record = dict(stored)
        record["versions"] = tuple(Version.from_record(version) for version in stored["versions"])
        record["retired"] = tuple(Retirement(*retirement) for retirement in stored["retired"])
        record["cautions"] = tuple(stored["cautions"])
        record["files"] = tuple(File(*file) for file in stored.get("files", ()))  # an earlier growshell stored none
        record["renames"] = tuple(Rename(*rename) for rename in stored.get("renames", ()))
        return cls(**record)


def base_of(shell: Shell, name: str) -> str:
    """A digest of the capability's module and tests as they are now; empty if there is no such capability."""
    entry = shell.index.get(name)
    if entry is None:
        return ""
    texts = (shell.source(entry), shell.text(entry.tests_path))
    return hashlib.sha256(ascii(texts).encode()).hexdigest()


def paths_of(entry: Entry) -> tuple[str, ...]:
    return entry.path, entry.tests_path, entry.evidence_path, entry.recordings_path


def _source_in_words(evidence: Evidence) -> str:
    words = evidence.source
    if evidence.model:
        words += f" by {evidence.model}"
    if evidence.origin:
        words += f" from {evidence.origin}"
    return words.strip()
