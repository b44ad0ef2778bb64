"""A proposal in the inbox, and how it is brought up to date if its base moves while it waits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from growshell.data_manager.state.inbox import Held, all_held, hold
from growshell.data_manager.state.private_tests import read_private_tests
from growshell.errors import Rejected
from growshell.front import Question
from growshell.gate.approval import PLAIN_REVIEW
from growshell.gate.files import base_of_file
from growshell.gate.merge import merged, merged_tests
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.shell import Shell


class Texts(NamedTuple):
    """A capability as a proposal found it."""

    source: str = ""
    tests: str = ""
    private: str = ""


class HeldProposal(NamedTuple):
    proposal: Proposal
    bases: Mapping[str, Texts]
    approved: Sequence[str]
    """The concerns that were shown, which accepting it approves."""


def hold_proposal(shell: Shell, proposal: Proposal, question: Question, concerns: Sequence[str]) -> Held:
    """The same proposal, made twice, waits once."""
    for held in waiting_proposals(shell):
        if held.question == question and read_held(held).proposal == proposal:
            return held
    bases = {version.name: _texts(shell, version.name) for version in proposal.versions}
    work = {"proposal": proposal.to_record(), "bases": bases, "approved": [*concerns, PLAIN_REVIEW]}
    return hold(shell.home, "proposal", question, work)


def waiting_proposals(shell: Shell) -> list[Held]:
    return [held for held in all_held(shell.home) if held.kind == "proposal"]


def read_held(held: Held) -> HeldProposal:
    bases = {name: Texts(*texts) for name, texts in held.work["bases"].items()}
    return HeldProposal(Proposal.from_record(held.work["proposal"]), bases, held.work["approved"])


def rebase(shell: Shell, proposal: Proposal, bases: Mapping[str, Texts]) -> Proposal:
    """The same changes, made to the library as it is now. Where they cannot be, the user is told what they replace."""
    _refuse_if_outdated(shell, proposal, bases)
    versions = []
    cautions = list(proposal.cautions)
    for version in proposal.versions:
        then, now = bases[version.name], _texts(shell, version.name)
        if now == then:
            versions.append(version)
            continue
        if version.migration and now.source != then.source:
            raise Rejected(f"{version.name} has changed since this migration was made for it. Ask for it again.")
        shell.notice(f"{version.name} has changed since this was proposed, so it is validated again.")
        source = merged(then.source, now.source, version.source)
        if source is None:
            cautions.append(f"It replaces a later change to {version.name} ({base_of(shell, version.name)[:8]}).")
            source = version.source
        versions.append(_rebased(shell, version, source, then, now))
    return replace(proposal, versions=tuple(versions), cautions=tuple(cautions))


def _refuse_if_outdated(shell: Shell, proposal: Proposal, bases: Mapping[str, Texts]) -> None:
    """Only new code for a capability that is still there can be merged with a later change."""
    is_rollback = any(version.back_to for version in proposal.versions)
    for name, base in proposal.bases.items():
        if base_of(shell, name) == base:
            continue
        if not shell.index.get(name):
            raise Rejected(f"{name} has left the library since this was proposed, so nothing changed.")
        if name not in bases or is_rollback:
            raise Rejected(f"{name} has changed since this was proposed, so nothing changed. Ask for it again.")
    for file in proposal.files:
        if base_of_file(shell, file.path) != file.base:
            raise Rejected(f"{file.path} has changed since this was proposed, so nothing changed. Ask for it again.")


def _texts(shell: Shell, name: str) -> Texts:
    entry = shell.index.get(name)
    if entry is None:
        return Texts()
    return Texts(shell.source(entry), shell.text(entry.tests_path), read_private_tests(shell.home, name).tests)


def _rebased(shell: Shell, version: Version, source: str, then: Texts, now: Texts) -> Version:
    entry = shell.entry(version.name)
    return replace(
        version,
        topic=entry.topic,
        source=source,
        tests=merged_tests(then.tests, now.tests, version.tests),
        base=base_of(shell, version.name),
        recordings=version.recordings or shell.text(entry.recordings_path),
        private=version.private._replace(tests=merged_tests(then.private, now.private, version.private.tests)),
    )
