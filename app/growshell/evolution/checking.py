"""Rerunning stored tests, and taking in hand edits that pass them."""

from typing import NamedTuple

from growshell.access import code_of, obtain
from growshell.data_manager.entries import Entry, Needs
from growshell.data_manager.evidence import Evidence, read_evidence, standing
from growshell.errors import Declined
from growshell.evolution.gate import submit
from growshell.evolution.proposal import Proposal, Version, base_of
from growshell.evolution.testing import failures, run_tests, stored_suite, tally
from growshell.shell import Shell


class Checked(NamedTuple):
    name: str
    ok: bool
    result: str
    details: tuple[str, ...] = ()


def check(shell: Shell, entry: Entry) -> Checked:
    shell.status(f"Checking {entry.name}")
    if entry.problem:
        return Checked(entry.name, False, "broken", (entry.problem,))
    try:
        if standing(shell.library, entry) == "unverified" or _tests_edited(shell, entry):
            _take_in(shell, entry)
            return Checked(entry.name, True, "passed, and committed as edited")
        code = code_of(shell, entry)
        grant = shell.grants.valid(entry.name, code.digests)
        if grant.lacks(code.needs).packages:
            grant = obtain(shell, entry.name, Needs(packages=code.needs.packages), grant)
            shell.grants.save(entry.name, grant._replace(code=code.digests))
    except Declined as error:
        return Checked(entry.name, False, "rejected", (str(error),))
    outcomes = run_tests(shell, code, grant, stored_suite(shell, entry))
    skipped = [f"{outcome.name} skipped: {outcome.message}" for outcome in outcomes if outcome.status == "skipped"]
    return Checked(entry.name, not failures(outcomes), tally(outcomes), (*failures(outcomes), *skipped))


def _tests_edited(shell: Shell, entry: Entry) -> bool:
    head = shell.library.head()
    return not head or shell.library.read_at(head, entry.tests_path) != shell.library.read(entry.tests_path)


def _take_in(shell: Shell, entry: Entry) -> None:
    suite, before = stored_suite(shell, entry), read_evidence(shell.library, entry)
    evidence = Evidence("", "edited", result_kind=before.result_kind if before else "exact")
    version = Version(
        entry.name,
        entry.topic,
        shell.source(entry),
        suite.tests,
        evidence,
        base_of(shell, entry.name),
        suite.recordings,
        suite.private,
    )
    submit(shell, Proposal((version,), f"Accept the edit of {entry.name}"))
