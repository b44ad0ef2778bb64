"""What the user is shown of a proposal, and asked."""

import difflib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growshell.data_manager.index.entries import Needs
from growshell.front import Question
from growshell.gate.checks import Examined
from growshell.gate.history import as_text, committed
from growshell.gate.proposal import Proposal, Version
from growshell.resources.catalog import name_at, shipped
from growshell.runner.access import names_packages, needs_in_words
from growshell.shell import Shell
from growshell_validators.bundle import readable

PLAIN_REVIEW = ""
"""The concern of a proposal that has nothing against it, but that the user wants to see or did not ask for."""


class Review(NamedTuple):
    """A proposal, with what the gate has found so far."""

    proposal: Proposal
    ungranted: Mapping[str, Needs]
    """What each capability needs and has no grant for."""
    examined: Sequence[Examined] = ()

    @property
    def new_grants(self) -> list[str]:
        return [f"{name} would {'; '.join(needs_in_words(needs))}." for name, needs in self.ungranted.items() if needs]


class _Diff(NamedTuple):
    code: str
    tests: str


def concerns_of(review: Review, review_all: bool) -> list[str]:
    """All that needs the user's approval. With none, the proposal goes ahead."""
    concerns = [*review.new_grants, *review.proposal.cautions]
    for examined in review.examined:
        if len(examined.overturned) == 1:
            concerns.append(f"It overturns {examined.overturned[0].name} of {examined.version.name}.")
        elif examined.overturned:
            concerns.append(f"It overturns {len(examined.overturned)} stored tests of {examined.version.name}.")
        concerns += examined.cautions
    if review_all or not review.proposal.asked_for:
        concerns.append(PLAIN_REVIEW)
    return concerns


def question_for(shell: Shell, review: Review, concerns: Sequence[str]) -> Question:
    proposal = review.proposal
    sentences = [f"{proposal.summary}?", *(concern for concern in concerns if concern != PLAIN_REVIEW)]
    diffs = [_diff_of_version(shell, version) for version in proposal.versions]
    changes = [*(diff.code for diff in diffs), *_other_diffs(shell, proposal)]
    sections = [_overview(review), *changes, *_overturned_tests(review), *(diff.tests for diff in diffs)]
    return Question(
        " ".join(sentences),
        evidence="\n".join(filter(None, sections)),
        syntax="diff",
        approvable=all(names_packages(proposal.request, needs) for needs in review.ungranted.values()),
    )


def _overview(review: Review) -> str:
    proposal = review.proposal
    facts = {"Source": proposal.proposer, "Request": proposal.request, "Expected": proposal.expectation}
    results = {examined.version.name: examined.results for examined in review.examined}
    for version in proposal.versions:
        facts[f"Tests of {version.name}"] = results.get(version.name, "they run once this is allowed")
    facts["New grants"] = " ".join(review.new_grants) or "none"
    return "".join(f"{label}: {' '.join(text.split())}\n" for label, text in facts.items() if text)


def _overturned_tests(review: Review) -> list[str]:
    sections = []
    for examined in review.examined:
        for test in examined.overturned:
            sections.append(f"This stored test would no longer hold:\n{test.source}{test.message}\n")
    return sections


def _other_diffs(shell: Shell, proposal: Proposal) -> list[str]:
    diffs = []
    for retirement in proposal.retired:
        entry = shell.entry(retirement.name)
        diffs.append(unified(entry.path, shell.source(entry), ""))
    for file in proposal.files:
        otherwise = shipped(name_at(file.path))  # what holds without an override
        diffs.append(unified(file.path, shell.text(file.path) or otherwise, file.text or otherwise))
    return diffs


def _diff_of_version(shell: Shell, version: Version) -> _Diff:
    entry = version.module.entry
    after = {entry.path: version.source, entry.tests_path: version.tests}
    before = {path: shell.text(path) for path in after}
    if before == after:  # a hand edit that is being taken in
        before = {path: as_text(committed(shell.library, path)) for path in after}
    code, tests = (unified(path, readable(before[path]), readable(after[path])) for path in after)
    return _Diff(code + unified("migration of the stored rows", "", version.migration), tests)


def unified(path: str, old: str, new: str) -> str:
    lines = difflib.unified_diff(_lines(old), _lines(new), f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def _lines(text: str) -> list[str]:
    """Only a newline ends a line here, so that no other control character can pass for the start of one."""
    return text.removesuffix("\n").split("\n") if text else []
