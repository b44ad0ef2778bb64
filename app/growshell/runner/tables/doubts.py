"""What a table leaves open, and what stands in a cell until the user has settled it."""

import hashlib
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from growshell.errors import BadInput
from growshell.runner.tables.grid import shown
from growshell.runner.tables.watch import Tripwire


class Doubt(NamedTuple):
    source: str
    layout: tuple[str, ...]
    """The table's column names. An answer holds for every table that has the same."""
    topic: str
    problem: str
    readings: Mapping[str, str]
    """What the user is shown for each answer. With none, only a change to the file helps."""
    advice: str
    column: str = ""
    """Empty for a doubt that bears on every use of the table."""
    question: str = "How should it be read?"
    is_offer: bool = False
    """Whether the question proposes the first reading, which is by far the likeliest, so that yes is an answer."""

    @property
    def about(self) -> str:
        return f"{self.topic} in {shown(self.column)}" if self.column else self.topic

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii((self.layout, self.column, self.topic)).encode()).hexdigest()[:16]


Answers = Callable[[Doubt], str | None]
"""Gives one of a doubt's readings, or None to leave it open."""


def no_answers(doubt: Doubt) -> None:
    return None


class Unsettled(BadInput):
    def __init__(self, doubt: Doubt) -> None:
        super().__init__(f"{doubt.source}: {doubt.problem}. {doubt.advice}.")
        self.doubt = doubt


class Doubtful(str):
    """Stands for each value of a column in doubt. Sent to the sandbox, it arrives as a Tripwire."""

    key: str
    likely_type: str

    def __new__(cls, doubt: Doubt, likely_type: str = "float") -> Self:
        placeholder = super().__new__(cls, f"(to be asked: {doubt.topic})")
        placeholder.key, placeholder.likely_type = doubt.key, likely_type
        return placeholder

    def __str__(self) -> str:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce_ex__(self, protocol: object) -> tuple[type[Tripwire], tuple[str]]:
        return Tripwire, (self.key,)
