"""The gate's last step: files, grants, private tests and data move together, and move back if the result is unwell."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.state.database import Write
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.data_manager.state.grants import Grant, grant_write
from growshell.data_manager.state.inbox import release_write
from growshell.data_manager.state.landing import land
from growshell.data_manager.state.private_tests import PrivateTests, private_tests_write, read_private_tests
from growshell.errors import Rejected
from growshell.events import LibraryChanged
from growshell.gate.checks import replaced_subject
from growshell.gate.health import Baseline, ailments
from growshell.gate.history import as_text, committed, edited_by_hand, steps_of
from growshell.gate.proposal import Proposal, Retirement, Version, base_of, paths_of
from growshell.gate.rows import Move, rows_in
from growshell.gate.snapshots import Past, move_for, past_write
from growshell.home import Home
from growshell.runner.access import code_of
from growshell.runner.data import holding, read_data, write_data
from growshell.runner.replay import Subject, renamed, stored_subject
from growshell.shell import Shell

Files = dict[str, bytes | None]


class Overtaken(Rejected):
    """Something that the proposal rests on changed while it was being validated."""


class Unwell(Rejected):
    """The proposal was committed, failed the health check, and was taken back."""


class _Private(NamedTuple):
    """The private state that goes with one version."""

    grant: Grant
    tests: PrivateTests
    move: Move | None


def commit(
    shell: Shell, proposal: Proposal, subjects: Mapping[str, Subject], importers: Sequence[Entry], held_id: str
) -> None:
    """`held_id` is the proposal's place in the inbox, if it has one, which it leaves in the same step."""
    shell.front.cancel.check()
    with ExitStack() as stack:
        for name in sorted(proposal.bases):
            stack.enter_context(holding(shell.home, name))
        new = {
            version.name: _Private(subjects[version.name].grant, version.private, move_for(shell, version)[0])
            for version in proposal.versions
        }
        baselines = _baselines(shell, proposal, importers)
        heirs = {gone: shell.entry(gone.name) for gone in proposal.retired if gone.heir}
        with shell.library.writing():
            _check_unmoved(shell, proposal, subjects)
            files = _files(shell, proposal)
            _keep_hand_edits(shell, proposal, files)
            earlier = {path: shell.library.read(path) for path in files}
            old = {name: _before(shell, name, private.move) for name, private in new.items()}
            unchanged = earlier == files and all(committed(shell.library, path) == files[path] for path in files)
            _land(shell, {} if unchanged else files, _message(proposal), new, held_id)
        if problems := [each for name, baseline in baselines.items() for each in ailments(shell, name, baseline)]:
            _take_back(shell, proposal, earlier, old)
            raise Unwell(f"{proposal.summary}: the health check failed, so it was taken back: {problems[0]}")
    _follow_up(shell, proposal, new, heirs)
    for name in () if unchanged else proposal.bases:
        shell.front.emit(LibraryChanged(name, proposal.summary))


def _baselines(shell: Shell, proposal: Proposal, importers: Sequence[Entry]) -> dict[str, Baseline | None]:
    """Going back gives up what later versions could do, on purpose, so it is compared with nothing."""
    compared = not any(version.back_to for version in proposal.versions)
    subjects = {each.name: replaced_subject(shell, each, shell.index.get(each.name)) for each in proposal.versions}
    subjects |= {entry.name: stored_subject(shell, entry) for entry in importers if not entry.problem}
    return {
        name: Baseline(subject, read_data(shell.home, name)) if subject and compared else None
        for name, subject in subjects.items()
    }


def _check_unmoved(shell: Shell, proposal: Proposal, subjects: Mapping[str, Subject]) -> None:
    refuse_if_frozen(shell.home, *proposal.bases)
    proposed = {version.name: version.module for version in proposal.versions}
    for name, base in proposal.bases.items():
        imports_moved = name in proposed and code_of(shell, proposed[name].entry, proposed) != subjects[name].code
        if base_of(shell, name) != base or imports_moved:
            raise Overtaken(f"{name}, or what it imports, changed while this was being validated. Try again.")


def _files(shell: Shell, proposal: Proposal) -> Files:
    present = [entry for name in proposal.bases if (entry := shell.index.get(name))]
    # Where the user moved a module to another folder, git still has it in the old one.
    left = [step.entry for entry in present for step in steps_of(shell.library, entry.name)[-1:]]
    files: Files = {path: None for entry in left for path in paths_of(entry) if shell.library.read(path) is None}
    files |= {path: None for entry in present for path in paths_of(entry)}
    for version in proposal.versions:
        entry = version.module.entry
        source = _bytes_of(shell, version, entry.path, version.source)
        evidence = version.evidence._replace(digest=hashlib.sha256(source or b"").hexdigest())
        files |= {
            entry.path: source,
            entry.tests_path: _bytes_of(shell, version, entry.tests_path, version.tests),
            entry.evidence_path: evidence.to_bytes(),
            entry.recordings_path: version.recordings.encode() or None,
        }
    return files


def _bytes_of(shell: Shell, version: Version, path: str, text: str) -> bytes | None:
    """A file that is taken in or brought back keeps its bytes, in whatever encoding they are."""
    known = shell.library.read_at(version.back_to, path) if version.back_to else shell.library.read(path)
    return known if as_text(known) == text else text.encode() or None


def _keep_hand_edits(shell: Shell, proposal: Proposal, files: Files) -> None:
    """What the user wrote and never checked goes into the history before anything takes its place."""
    for entry in filter(None, map(shell.index.get, proposal.bases)):
        edits = edited_by_hand(shell.library, entry)
        if any(files[path] != content for path, content in edits.items()):
            shell.library.commit(edits, f"Keep the hand edit of {entry.name}")
            number = steps_of(shell.library, entry.name)[-1].number
            shell.notice(f"Your hand edit of {entry.name} is kept as its version {number}.")


def _before(shell: Shell, name: str, move: Move | None) -> _Private:
    back = move and Move(move.after, move.before, move.backward, move.forward)
    return _Private(shell.grants.stored(name), read_private_tests(shell.home, name), back)


def _message(proposal: Proposal) -> str:
    parts = [proposal.summary]
    for version in proposal.versions:
        if version.migration:
            parts.append(f"The stored rows of {version.name} were migrated with:\n\n{version.migration.strip()}")
        if version.back_to:
            parts.append(f"Back-to: {version.back_to}")
    return "\n\n".join(parts)


def _land(shell: Shell, files: Files, message: str, state: Mapping[str, _Private], held_id: str = "") -> None:
    def prepare(draft: Home, mark: str) -> list[Write]:
        writes = [release_write(held_id)] if held_id else []
        for name, private in state.items():
            writes += [grant_write(name, private.grant), private_tests_write(name, private.tests)]
            if private.move:
                write_data(draft, name, private.move.after)
            if files:
                writes.append(past_write(name, mark, Past(read_private_tests(shell.home, name), private.move)))
        return writes

    land(shell.home, shell.library, files, message, prepare)
    shell.index.update(files)


def _take_back(shell: Shell, proposal: Proposal, earlier: Files, old: Mapping[str, _Private]) -> None:
    steps = steps_of(shell.library, proposal.versions[0].name) if len(proposal.versions) == 1 else []
    back_to = f"\n\nBack-to: {steps[-2].commit}" if steps[1:] else ""
    _land(shell, earlier, f"Take back, as the health check failed: {proposal.summary}{back_to}", old)


def _follow_up(
    shell: Shell, proposal: Proposal, state: Mapping[str, _Private], heirs: Mapping[Retirement, Entry]
) -> None:
    for version in proposal.versions:
        if not (version.base or version.back_to):
            shell.phrasings.forget_capability(version.name)  # they were for a retired capability of that name
        if (move := state[version.name].move) and move.before != move.after:
            shell.notice(f"The stored rows of {version.name} ({len(rows_in(move.after))}) moved with it.")
    for gone, entry in heirs.items():
        name, _, function = gone.heir.partition(".")
        heir = next(each.signature for each in shell.entry(name).public if each.signature.name == function)
        for request, _, arguments in shell.phrasings.of(gone.name):
            passed = renamed(arguments, entry.public[0].signature, heir)
            replayable = shell.phrasings.recall(request) is not None
            shell.phrasings.remember(request, name, function, passed, replayable)
