"""The gate's last step: files, grants, private tests and data change together, and go back if that breaks a call."""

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
from growshell.gate.changed_files import Contents, changed_files
from growshell.gate.files import base_of_file
from growshell.gate.health import baselines_for, health_problems
from growshell.gate.history import committed, edited_by_hand, steps_of
from growshell.gate.proposal import Proposal, Retirement, base_of
from growshell.gate.renames import Rename, follow
from growshell.gate.rows import Move, rows_in
from growshell.gate.snapshots import Snapshot, move_for, snapshot_write
from growshell.home import Home
from growshell.runner.access import code_of
from growshell.runner.data import draft_data, holding, read_data
from growshell.runner.replay import Subject, renamed
from growshell.shell import Shell


class Conflict(Rejected):
    """Something that the proposal rests on changed while it was being validated."""


class Reverted(Rejected):
    """The proposal was committed, failed the health check, and was taken back."""


class _PrivateState(NamedTuple):
    """What goes with one version of a capability, and stays out of git."""

    grant: Grant
    tests: PrivateTests
    move: Move | None
    renames: Sequence[Rename] = ()


def commit(
    shell: Shell, proposal: Proposal, subjects: Mapping[str, Subject], importers: Sequence[Entry], held_id: str
) -> None:
    """`held_id` is the proposal's place in the inbox, if it has one, which it leaves in the same step."""
    shell.front.cancel.check()
    with ExitStack() as data_locks:
        for name in sorted(proposal.bases):
            data_locks.enter_context(holding(shell.home, name))
        new_state = {}
        within = [rename for rename in proposal.renames if rename.kind != "capability"]
        for version in proposal.versions:
            move, _ = move_for(shell, version)
            new_state[version.name] = _PrivateState(subjects[version.name].grant, version.private, move, within)
        for _, kind, old, new in proposal.renames:
            if kind == "capability":
                move = Move({}, read_data(shell.home, old), [], [])
                new_state[new] = new_state[new]._replace(move=move)
                new_state[old] = _state_before(shell, old, move)
        baselines = baselines_for(shell, proposal, importers)
        succeeded = {retirement: shell.entry(retirement.name) for retirement in proposal.retired if retirement.heir}

        with shell.library.writing():
            _check_bases(shell, proposal, subjects)
            new_files = changed_files(shell, proposal)
            _keep_hand_edits(shell, proposal, new_files)
            old_files = {path: shell.library.read(path) for path in new_files}
            old_state = {name: _state_before(shell, name, state.move) for name, state in new_state.items()}
            is_change = old_files != new_files or not _is_committed(shell, new_files)
            _land(shell, new_files if is_change else {}, _message(proposal), new_state, held_id)

        problems = health_problems(shell, baselines)
        if problems:
            _land(shell, old_files, _revert_message(shell, proposal), old_state)
            raise Reverted(f"{proposal.summary}: the health check failed, so it was taken back: {problems[0]}")

    for version in proposal.versions:
        if not (version.base or version.back_to):
            shell.phrasings.forget_capability(version.name)  # they were for a retired capability of that name
        move = new_state[version.name].move
        if move and move.before != move.after:
            shell.notice(f"The stored rows of {version.name} ({len(rows_in(move.after))}) moved with it.")
    follow(shell, proposal.renames)
    for retirement, entry in succeeded.items():
        _hand_over_phrasings(shell, retirement, entry)
    if is_change:
        for name in proposal.bases:
            shell.front.emit(LibraryChanged(name, proposal.summary))


def _check_bases(shell: Shell, proposal: Proposal, subjects: Mapping[str, Subject]) -> None:
    refuse_if_frozen(shell.home, *proposal.bases)
    proposed = {version.name: version.module for version in proposal.versions}
    for name, base in proposal.bases.items():
        imports_changed = name in proposed and code_of(shell, proposed[name].entry, proposed) != subjects[name].code
        if base_of(shell, name) != base or imports_changed:
            raise Conflict(f"{name}, or what it imports, changed while this was being validated. Try again.")
    for file in proposal.files:
        if base_of_file(shell, file.path) != file.base:
            raise Conflict(f"{file.path} changed while this was being validated. Try again.")


def _is_committed(shell: Shell, files: Contents) -> bool:
    return all(committed(shell.library, path) == content for path, content in files.items())


def _keep_hand_edits(shell: Shell, proposal: Proposal, new_files: Contents) -> None:
    """What the user wrote and never checked goes into the history before anything takes its place."""
    for name in proposal.bases:
        entry = shell.index.get(name)
        edits = edited_by_hand(shell.library, entry) if entry else {}
        if any(new_files[path] != content for path, content in edits.items()):
            shell.library.commit(edits, f"Keep the hand edit of {name}")
            shell.notice(f"Your hand edit of {name} is kept as its version {steps_of(shell.library, name)[-1].number}.")
    for file in proposal.files:
        content = shell.library.read(file.path)
        if content and content not in (file.content, committed(shell.library, file.path)):
            shell.library.commit({file.path: content}, f"Keep the hand edit of {file.path}")
            shell.notice(f"Your hand edit of {file.path} is kept in the library's history.")


def _state_before(shell: Shell, name: str, move: Move | None) -> _PrivateState:
    return _PrivateState(shell.grants.stored(name), read_private_tests(shell.home, name), move and move.inverse())


def _message(proposal: Proposal) -> str:
    paragraphs = [proposal.summary]
    for version in proposal.versions:
        if version.migration:
            paragraphs.append(f"The stored rows of {version.name} were migrated with:\n\n{version.migration.strip()}")
        if version.back_to:
            paragraphs.append(f"Back-to: {version.back_to}")
    return "\n\n".join(paragraphs)


def _revert_message(shell: Shell, proposal: Proposal) -> str:
    message = f"Take back, as the health check failed: {proposal.summary}"
    if len(proposal.versions) == 1:
        steps = steps_of(shell.library, proposal.versions[0].name)
        if len(steps) > 1:
            message += f"\n\nBack-to: {steps[-2].commit}"
    return message


def _land(shell: Shell, files: Contents, message: str, states: Mapping[str, _PrivateState], held_id: str = "") -> None:
    def prepare(draft: Home, mark: str) -> list[Write]:
        writes = [release_write(held_id)] if held_id else []
        for name, state in states.items():
            writes += [grant_write(name, state.grant), private_tests_write(name, state.tests)]
            if state.move:
                draft_data(draft, name, state.move.after)
            if files:
                snapshot = Snapshot(read_private_tests(shell.home, name), state.move, state.renames)
                writes.append(snapshot_write(name, mark, snapshot))
        return writes

    land(shell.home, shell.library, files, message, prepare)
    shell.index.update(files)


def _hand_over_phrasings(shell: Shell, retirement: Retirement, retired: Entry) -> None:
    name, _, function = retirement.heir.partition(".")
    signatures = {each.signature.name: each.signature for each in shell.entry(name).public}
    for request, _, arguments in shell.phrasings.of(retirement.name):
        passed_on = renamed(arguments, retired.public[0].signature, signatures[function])
        replayable = shell.phrasings.recall(request) is not None
        shell.phrasings.remember(request, name, function, passed_on, replayable)
