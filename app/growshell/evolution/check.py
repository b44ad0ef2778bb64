"""Rerunning stored tests, and taking in hand edits that pass them."""

from typing import NamedTuple

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.evidence import Evidence, read_evidence, standing
from growshell.errors import Declined, ExitCode, Waiting
from growshell.evolution.harness.overrides import commit_hand_edit
from growshell.gate.history import committed
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.resources.catalog import PREFIX
from growshell.resources.stored import edited_by_hand
from growshell.runner.access import code_of, obtain
from growshell.runner.stored_tests import failures, run_tests, stored_suite, tally
from growshell.shell import Shell


class Checked(NamedTuple):
    name: str
    ok: bool
    result: str
    details: tuple[str, ...] = ()

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.DONE if self.ok else ExitCode.WAITING if self.result == "waiting" else ExitCode.FAILED


def check(shell: Shell, entry: Entry) -> Checked:
    shell.status(f"Checking {entry.name}")
    if entry.problem:
        return Checked(entry.name, False, "broken", (entry.problem,))
    try:
        if standing(shell.library, entry) == "unverified" or _is_uncommitted(shell, entry):
            return _take_in(shell, entry)
        code = code_of(shell, entry)
        grant = shell.grants.valid(entry.name, code.digests)
        if grant.lacks(code.needs).packages:
            grant = obtain(shell, entry.name, Needs(packages=code.needs.packages), grant)
            shell.grants.save(entry.name, grant._replace(code=code.digests))
    except Waiting as error:
        return Checked(entry.name, False, "waiting", (str(error),))
    except Declined as error:
        return Checked(entry.name, False, "rejected", (str(error),))
    outcomes = run_tests(shell, code, grant, stored_suite(shell, entry))
    skipped = [f"{outcome.name} skipped: {outcome.message}" for outcome in outcomes if outcome.status == "skipped"]
    return Checked(entry.name, not failures(outcomes), tally(outcomes), (*failures(outcomes), *skipped))


def check_overrides(shell: Shell) -> list[Checked]:
    """Those that were edited by hand."""
    results = []
    for name, text in edited_by_hand(shell.library).items():
        try:
            commit_hand_edit(shell, name, text)
            results.append(Checked(PREFIX + name, True, "committed"))
        except (Waiting, Declined) as error:
            result = "waiting" if isinstance(error, Waiting) else "rejected"
            results.append(Checked(PREFIX + name, False, result, (str(error),)))
    return results


def _is_uncommitted(shell: Shell, entry: Entry) -> bool:
    """Whether its tests were edited, or it was moved to another folder."""
    tests = entry.tests_path
    return committed(shell.library, tests) != shell.library.read(tests) or not committed(shell.library, entry.path)


def _take_in(shell: Shell, entry: Entry) -> Checked:
    suite, before = stored_suite(shell, entry), read_evidence(shell.library, entry) or Evidence("", "edited")
    edited = before.digest != entry.digest
    evidence = Evidence("", "edited", result_kind=before.result_kind, origin=before.origin) if edited else before
    version = Version(
        entry.name,
        entry.topic,
        shell.source(entry),
        suite.tests,
        evidence._replace(verified=True),
        base_of(shell, entry.name),
        suite.recordings,
        suite.private,
    )
    # Tests that were skipped for want of recorded replies can only be run by asking the hosts.
    summary = f"Accept the edit of {entry.name}" if edited or before.verified else f"Verify {entry.name}"
    submit(shell, Proposal((version,), summary, live_tests=not before.verified))
    if standing(shell.library, entry) == "unverified":
        return Checked(entry.name, True, "still unverified, since some of its tests are skipped here")
    return Checked(entry.name, True, "passed, and committed as edited" if edited else "passed, and committed")
