"""Which answer a number of programs give on one real input, and how sure their agreement makes it."""

import math
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from growshell_validators.agreement import ran, same_value
from growshell_validators.answers import same_answer
from growshell_validators.matrix import Cell

_BIAS, _PER_BACKER, _PER_OPPONENT, _PER_OTHER = -0.9, 0.75, 0.9, 0.5
_FEWEST_BACKERS, _MOST_BACKERS = 3, 5
_CLOSE = 1e-9


class Poll(NamedTuple):
    winner: int | None = None
    agreed: int = 0
    """How many give the winner's answer, itself included."""
    opposed: int = 0
    """The size of the largest group that gives another."""
    total: int = 0
    """How many give any answer."""
    result_agreed: bool = True
    """False if they agree on the files that they leave, but not on what they return."""

    @property
    def confidence(self) -> float:
        if self.agreed < _FEWEST_BACKERS:
            return 0.0
        # Further samples of one model repeat its mistakes, so only their shares count.
        scale = min(_MOST_BACKERS / self.total, 1)
        others = self.total - self.agreed - self.opposed
        margin = _PER_BACKER * self.agreed - _PER_OPPONENT * self.opposed - _PER_OTHER * others
        return 1 / (1 + math.exp(-_BIAS - scale * margin))


def is_empty(cell: Cell) -> bool:
    """Whether it found nothing and changed nothing, which is also what most wrong programs do."""
    return ran(cell) and not cell.effects and not cell.returned[0] and cell.returned[0] is not False


def poll(cells: Sequence[Cell]) -> Poll:
    """One cell for each program. A crash gives no answer, and neither does None without a change."""
    voters = [place for place, cell in enumerate(cells) if ran(cell) and (cell.effects or cell.returned[0] is not None)]
    groups = _groups(voters, lambda a, b: _agree(cells[a], cells[b]))
    if not groups:
        return Poll()
    # Within the group, the commonest order and spelling is the one that is shown.
    forms = _groups(groups[0], lambda a, b: same_value(cells[a].returned, cells[b].returned))
    winner = forms[0][0]
    same_result = sum(_same_result(cells[winner], cells[place]) for place in groups[0])
    # A few programs that find nothing say little against many that find the same thing.
    rivals = [group for group in groups[1:] if not is_empty(cells[group[0]]) or 2 * len(group) > len(groups[0])]
    opposed = len(rivals[0]) if rivals else 0
    return Poll(winner, len(groups[0]), opposed, len(voters), 2 * same_result > len(groups[0]))


def _groups(places: Sequence[int], alike: Callable[[int, int], bool]) -> list[list[int]]:
    """The largest first."""
    groups: list[list[int]] = []
    for place in places:
        if group := next((group for group in groups if alike(group[0], place)), None):
            group.append(place)
        else:
            groups.append([place])
    return sorted(groups, key=len, reverse=True)


def _agree(a: Cell, b: Cell) -> bool:
    if a.effects or b.effects:
        return same_value(a.effects, b.effects)
    return _same_result(a, b)


def _same_result(a: Cell, b: Cell) -> bool:
    return _same(a.returned[0], b.returned[0]) or _name_the_same_files(a.returned[0], b.returned[0])


def _name_the_same_files(a: object, b: object) -> bool:
    """One by their whole paths, and the other by their names."""
    return _same(_file_names(a), b) or _same(a, _file_names(b))


def _file_names(value: object) -> object:
    if isinstance(value, list | tuple | set | frozenset):
        return [_file_names(item) for item in value]
    return PurePath(value).name if isinstance(value, PurePath | str) and str(value).startswith("/") else value


def _same(a: object, b: object) -> bool:
    return same_answer(_unordered(a), _unordered(b), _CLOSE)


def _unordered(value: object) -> object:
    """A list of one stands for that one, and a path for its text."""
    if isinstance(value, PurePath):
        return str(value)
    if not isinstance(value, list | tuple | set | frozenset):
        return value
    items = [str(item) if isinstance(item, PurePath) else item for item in value]
    return items[0] if len(items) == 1 else sorted(items, key=str)
