"""Rolling back, retiring and restoring: each a proposal, and so a new commit."""

from dataclasses import replace

from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import Evidence, parse_evidence
from growshell.errors import BadInput
from growshell.evolution.rename import callers_renamed
from growshell.gate.history import Step, as_text, before_the_last, edited_by_hand, history, numbered
from growshell.gate.proposal import Proposal, Retirement, Version, base_of, paths_of
from growshell.gate.snapshots import private_tests_at, renames_undone
from growshell.gate.submit import submit
from growshell.shell import Shell


def roll_back(shell: Shell, name: str, to: str | None = None, migration: str = "") -> Step:
    """Bring back the version before this one, or the one named. An unchecked hand edit counts as a version."""
    entry, steps = shell.entry(name), history(shell, name)
    versions = [step for step in steps if step.number]
    edited = edited_by_hand(shell.library, entry)
    target = numbered(steps, to, entry.name) if to else versions[-1] if edited and versions else before_the_last(steps)
    if target is None:
        raise BadInput(
            f"{entry.name} has no earlier version. `growshell log {entry.name}` lists those that --to can name, "
            f"and `growshell retire {entry.name}` takes it out of the library."
        )
    if target == steps[-1] and not edited:
        raise BadInput(f"{entry.name} is at version {target.number} already.")
    version = replace(_version_at(shell, steps, target), migration=migration)
    renames = tuple(renames_undone(shell, version))
    changed = (version, *callers_renamed(shell, entry, renames))
    summary = f"Roll back {entry.name} to version {target.number}"
    submit(shell, Proposal(changed, summary, source="rollback", renames=renames))
    return target


def retire(shell: Shell, name: str) -> str:
    """Its data, private tests, grant and phrasings stay in the private state, for `restore`."""
    name = shell.entry(name).name
    submit(shell, Proposal((), f"Retire {name}", retired=(Retirement(name, base_of(shell, name)),), source="retire"))
    return name


def restore(shell: Shell, name: str, to: str | None = None) -> Step:
    steps = history(shell, name)
    if not steps or shell.index.named(steps[-1].entry.name):
        raise BadInput(f"{name} is in the library. For an earlier version of it: growshell rollback {name}")
    target = numbered(steps, to, name) if to else next(step for step in reversed(steps) if step.number)
    submit(shell, Proposal((_version_at(shell, steps, target),), f"Restore {target.entry.name}", source="restore"))
    return target


def _version_at(shell: Shell, steps: list[Step], target: Step) -> Version:
    name, topic = target.entry.name, target.entry.topic
    source, tests, stored, recordings = (shell.library.read_at(target.commit, path) for path in paths_of(target.entry))
    evidence = parse_evidence(stored or b"") or Evidence("", "edited")
    if evidence.digest != outline(name, topic, source or b"").digest:
        evidence = Evidence("", "edited", result_kind=evidence.result_kind, origin=evidence.origin)
    return Version(
        name,
        topic,
        as_text(source),
        as_text(tests),
        evidence,
        base_of(shell, name),
        as_text(recordings),
        private_tests_at(shell.home, steps, target),
        back_to=target.commit,
    )
