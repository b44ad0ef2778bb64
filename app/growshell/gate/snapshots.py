"""The private state that each commit replaced, which is what a rollback needs besides git."""

from collections.abc import Sequence
from typing import NamedTuple

from growshell.data_manager.state.database import Records, Write
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.gate.history import Step, steps_of
from growshell.gate.proposal import Version
from growshell.gate.rows import Move, migrated, undone
from growshell.home import Home
from growshell.runner.data import read_data
from growshell.shell import Shell


class Past(NamedTuple):
    private: PrivateTests
    move: Move | None


def past_write(name: str, mark: str, past: Past) -> Write:
    record = {"private": past.private._asdict(), "move": past.move and past.move._asdict()}
    return Write("snapshot", f"{name}/{mark}", record)


def private_tests_at(home: Home, steps: Sequence[Step], target: Step) -> PrivateTests:
    later = (_past(home, step) for step in steps[steps.index(target) + 1 :])
    return next((past.private for past in later if past), read_private_tests(home, target.entry.name))


def move_for(shell: Shell, version: Version) -> tuple[Move | None, int]:
    """What the version does to the data as it is now, and how many rows it must leave in a later shape."""
    if version.migration:
        return migrated(shell, version.migration, read_data(shell.home, version.name)), 0
    if version.back_to and (moves := _moves_since(shell.home, steps_of(shell.library, version.name), version.back_to)):
        return undone(shell, moves, read_data(shell.home, version.name))
    return None, 0


def _moves_since(home: Home, steps: Sequence[Step], commit: str) -> list[Move]:
    """Newest first, without those that a rollback has already taken back."""
    places = {step.commit: place for place, step in enumerate(steps)}
    moves, place, target = [], len(steps) - 1, places.get(commit, len(steps))
    while place > target:
        if target <= places.get(steps[place].back_to, -1) < place:
            place = places[steps[place].back_to]
            continue
        if (past := _past(home, steps[place])) and past.move:
            moves.append(past.move)
        place -= 1
    return moves


def _past(home: Home, step: Step) -> Past | None:
    record = Records(home, "snapshot").get(f"{step.entry.name}/{step.mark}") if step.mark else None
    return Past(PrivateTests(**record["private"]), record["move"] and Move(**record["move"])) if record else None
