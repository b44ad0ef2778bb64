"""What the user is shown of a proposal, and asked."""

import difflib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growshell.data_manager.index.entries import Needs
from growshell.front import Question
from growshell.gate.checks import Examined
from growshell.gate.history import as_text, committed
from growshell.gate.proposal import Proposal, Version
from growshell.runner.access import names_packages, needs_in_words
from growshell.shell import Shell

REVIEW = ""
"""The concern of a proposal that has nothing against it, but that the user wants to see or did not ask for."""


class Case(NamedTuple):
    """A proposal, as far as the gate has come with it."""

    proposal: Proposal
    lacking: Mapping[str, Needs]
    wishes: tuple[str, ...]
    """The new grants, in words."""
    examined: Sequence[Examined] = ()


def case_for(proposal: Proposal, lacking: Mapping[str, Needs]) -> Case:
    wishes = (f"{name} would {'; '.join(needs_in_words(needs))}." for name, needs in lacking.items() if needs)
    return Case(proposal, lacking, tuple(wishes))


def concerns_of(case: Case, review_all: bool) -> list[str]:
    """All that needs the user's approval. With none, the proposal goes ahead."""
    concerns = [*case.wishes, *case.proposal.cautions]
    for examined in case.examined:
        concerns += [f"It overturns {test.name} of {examined.version.name}." for test in examined.overturned]
        concerns += examined.cautions
    return concerns + [REVIEW] * (review_all or not case.proposal.asked_for)


def question_for(shell: Shell, case: Case, concerns: Sequence[str]) -> Question:
    proposal, note = case.proposal, case.proposal.note("waiting")
    facts = {"Source": note.source, "Request": note.request, "Expected": proposal.expectation}
    results = {each.version.name: each.results for each in case.examined}
    for version in proposal.versions:
        facts[f"Tests of {version.name}"] = results.get(version.name, "they run once this is allowed")
    facts["New grants"] = " ".join(case.wishes) or "none"
    lines = [f"{label}: {' '.join(text.split())}\n" for label, text in facts.items() if text]
    for test in (test for examined in case.examined for test in examined.overturned):
        lines.append(f"\nThis stored test would no longer hold:\n{test.source}{test.message}\n")
    lines += [f"\n{_diff(shell, version)}" for version in proposal.versions]
    for gone in proposal.retired:
        entry = shell.entry(gone.name)
        lines.append(f"\n{unified(entry.path, shell.source(entry), '')}")
    return Question(
        " ".join(filter(None, [f"{proposal.summary}?", *concerns])),
        evidence="".join(lines),
        syntax="diff",
        approvable=all(names_packages(proposal.request, needs) for needs in case.lacking.values()),
    )


def unified(path: str, old: str, new: str) -> str:
    # Only a newline ends a line here, so that no other control character can pass for the start of one.
    before, after = [text.removesuffix("\n").split("\n") if text else [] for text in (old, new)]
    return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm=""))


def _diff(shell: Shell, version: Version) -> str:
    entry = version.module.entry
    texts = {entry.path: version.source, entry.tests_path: version.tests}
    before = {path: shell.text(path) for path in texts}
    if before == texts:  # a hand edit that is being taken in
        before = {path: as_text(committed(shell.library, path)) for path in texts}
    files = "".join(unified(path, before[path], text) for path, text in texts.items())
    return files + unified("migration of the stored rows", "", version.migration)
