"""The private state that each commit replaced, which is what a rollback needs besides git."""

from collections.abc import Sequence
from typing import NamedTuple

from growshell.data_manager.state.database import Records, Write
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.gate.history import Step, steps_of
from growshell.gate.proposal import Version
from growshell.gate.renames import Rename
from growshell.gate.rows import Move, migrated, reverse_moves
from growshell.home import Home
from growshell.runner.data import read_data
from growshell.shell import Shell

_KIND = "snapshot"


class Snapshot(NamedTuple):
    private: PrivateTests
    move: Move | None
    renames: Sequence[Rename] = ()


def snapshot_write(name: str, mark: str, snapshot: Snapshot) -> Write:
    move = snapshot.move._asdict() if snapshot.move else None
    record = {"private": snapshot.private._asdict(), "move": move, "renames": snapshot.renames}
    return Write(_KIND, f"{name}/{mark}", record)


def private_tests_at(home: Home, steps: Sequence[Step], target: Step) -> PrivateTests:
    """The private tests that went with `target`: those that the next commit of the gate replaced, or else today's."""
    for step in steps[steps.index(target) + 1 :]:
        snapshot = _snapshot_of(home, step)
        if snapshot:
            return snapshot.private
    return read_private_tests(home, target.entry.name)


def move_for(shell: Shell, version: Version) -> tuple[Move | None, int]:
    """What the version does to the data as it is now, and how many rows it must leave in a later shape."""
    if version.migration:
        return migrated(shell, version.migration, read_data(shell.home, version.name)), 0
    if version.back_to:
        moves = [each.move for each in _snapshots_since(shell, version) if each.move]
        if moves:
            return reverse_moves(shell, moves, read_data(shell.home, version.name))
    return None, 0


def renames_undone(shell: Shell, version: Version) -> list[Rename]:
    """By going back to that version, in order."""
    renames = [rename for each in _snapshots_since(shell, version) for rename in reversed(each.renames)]
    return [rename.inverse() for rename in renames if rename.capability == version.name]


def _snapshots_since(shell: Shell, version: Version) -> list[Snapshot]:
    """Newest first, without those that a rollback has already taken back."""
    steps = steps_of(shell.library, version.name)
    places = {step.commit: place for place, step in enumerate(steps)}
    target = places.get(version.back_to, len(steps))
    snapshots = []
    place = len(steps) - 1
    while place > target:
        went_back_to = places.get(steps[place].back_to, -1)
        if target <= went_back_to < place:
            place = went_back_to
            continue
        if snapshot := _snapshot_of(shell.home, steps[place]):
            snapshots.append(snapshot)
        place -= 1
    return snapshots


def _snapshot_of(home: Home, step: Step) -> Snapshot | None:
    record = Records(home, _KIND).get(f"{step.entry.name}/{step.mark}")
    if record is None:
        return None
    move = Move(**record["move"]) if record["move"] else None
    return Snapshot(PrivateTests(**record["private"]), move, [Rename(*each) for each in record.get("renames", ())])
