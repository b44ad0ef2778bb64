"""The check that follows an acceptance: the library as it now stands does what it did for the user before."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.gate.checks import replaced_subject
from growshell.gate.proposal import Proposal
from growshell.runner.blame import blame, fault_in
from growshell.runner.data import Tables, read_data
from growshell.runner.replay import Subject, hidden_call, recent_calls, replay, stored_subject
from growshell.shell import Shell

_CALLS = 3


class Baseline(NamedTuple):
    """A capability as it was before the acceptance."""

    subject: Subject
    data: Tables


def baselines_for(shell: Shell, proposal: Proposal, importers: Sequence[Entry]) -> dict[str, Baseline | None]:
    """For each capability that the proposal may affect. None where there is nothing to compare it with."""
    subjects: dict[str, Subject | None] = {}
    for version in proposal.versions:
        subjects[version.name] = replaced_subject(shell, version, shell.index.get(version.name))
    for entry in importers:
        if not entry.problem:
            subjects[entry.name] = stored_subject(shell, entry)
    baselines: dict[str, Baseline | None] = dict.fromkeys(subjects)
    if any(version.back_to for version in proposal.versions):
        return baselines  # going back gives up what later versions could do, on purpose
    for name, subject in subjects.items():
        if subject:
            baselines[name] = Baseline(subject, read_data(shell.home, name))
    return baselines


def health_problems(shell: Shell, baselines: Mapping[str, Baseline | None]) -> list[str]:
    """Capabilities that the index cannot use, and recent calls that worked and now meet a fault of the code."""
    problems = []
    for name, baseline in baselines.items():
        entries = shell.index.named(name)
        if not entries:
            problems.append(f"{name} cannot be used: the index does not find it")
        elif entries[0].problem:
            problems.append(f"{name} cannot be used: {entries[0].problem}")
        elif baseline:
            problems += _regressions(shell, entries[0], baseline)
    return problems


def _regressions(shell: Shell, entry: Entry, baseline: Baseline) -> list[str]:
    subject = stored_subject(shell, entry)
    data = read_data(shell.home, entry.name)
    old_signatures = baseline.subject.signatures
    calls = []
    for signature in subject.signatures.values():
        if signature.name in old_signatures:
            calls += [(signature, arguments) for arguments in recent_calls(shell, entry.name, signature, _CALLS)]
    results = replay(shell, subject, [hidden_call(signature, arguments, data) for signature, arguments in calls])

    problems = []
    for (signature, arguments), result in zip(calls, results, strict=True):
        if not result.crashed or blame(fault_in(result), arguments) != "code":
            continue
        old_call = hidden_call(old_signatures[signature.name], arguments, baseline.data)
        (old_result,) = replay(shell, baseline.subject, [old_call])
        if not old_result.crashed:
            problems.append(f"a recent call of {signature.name} that worked now fails: {fault_in(result).message}")
    return problems
