"""A change to the library that has yet to pass the gate."""

import hashlib
import time
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.journal import Ending, Note
from growshell.data_manager.state.private_tests import PrivateTests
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

    @property
    def bases(self) -> dict[str, str]:
        return {version.name: version.base for version in self.versions} | {
            each.name: each.base for each in self.retired
        }

    def note(self, outcome: Ending, detail: str = "") -> Note:
        content = ascii([*((each.name, each.source, each.tests) for each in self.versions), *self.retired])
        sources = (" ".join(filter(None, _told(version.evidence))) for version in self.versions)
        idea = self.idea or hashlib.sha256(content.encode()).hexdigest()[:16]
        source = self.source or ", ".join(dict.fromkeys(sources))
        expectation = self.expectation or "It passes its tests, and what worked before still works."
        return Note(time.time(), idea, self.summary, source, self.request, expectation, outcome, detail)

    def to_record(self) -> dict[str, Any]:
        versions = [
            {field.name: getattr(version, field.name) for field in fields(version)} for version in self.versions
        ]
        return vars(self) | {"versions": [_with_named_fields(version) for version in versions]}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Proposal":
        return replace(
            cls(**record),
            versions=tuple(map(_version, record["versions"])),
            retired=tuple(Retirement(*each) for each in record["retired"]),
            cautions=tuple(record["cautions"]),
        )


def base_of(shell: Shell, name: str) -> str:
    """A mark of the capability's module and tests as they are now; empty if there is no such capability."""
    entry = shell.index.get(name)
    return (
        hashlib.sha256(ascii((shell.source(entry), shell.text(entry.tests_path))).encode()).hexdigest() if entry else ""
    )


def paths_of(entry: Entry) -> tuple[str, ...]:
    return entry.path, entry.tests_path, entry.evidence_path, entry.recordings_path


def _told(evidence: Evidence) -> tuple[str | None, ...]:
    return evidence.source, evidence.model and f"by {evidence.model}", evidence.origin and f"from {evidence.origin}"


def _with_named_fields(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value._asdict() if isinstance(value, tuple) else value for name, value in record.items()}  # type: ignore[attr-defined]


def _version(record: dict[str, Any]) -> Version:
    def rebuilt(name: str) -> dict[str, Any]:
        return {key: tuple(value) if isinstance(value, list) else value for key, value in record[name].items()}

    parts = {
        "evidence": Evidence(**rebuilt("evidence")),
        "private": PrivateTests(**record["private"]),
        "grant": Grant(**rebuilt("grant")),
    }
    values: dict[str, Any] = record | parts
    return Version(**values)
