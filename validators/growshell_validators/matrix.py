"""Tests, and what candidates did on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol


class ResultKind(StrEnum):
    EXACT = "exact"
    CLOCK = "clock"
    RANDOM = "random"
    OPEN = "open"


class Origin(StrEnum):
    GENERATED = "generated"
    """A model wrote it, so it may be wrong."""
    DERIVED = "derived"
    """An input made from the types and from other inputs. It asserts nothing."""
    REQUEST = "request"
    """The request's own call. It asserts nothing, and a winner must not crash on it."""
    USER = "user"
    """The user's example or answer. A winner must pass it."""


@dataclass(frozen=True)
class Test:
    source: str
    """Statements. In scope: the module's public names, `given`, `tmp_path`, an empty `db`, and what they import."""
    origin: Origin = Origin.GENERATED
    sample: int = 0
    """Which test set it came from."""
    given: Mapping[str, object] = field(default_factory=dict, compare=False)
    """Values that have no literal, such as the user's rows or paths, by the name that the source uses."""
    guessed: bool = field(default=False, compare=False)
    """Whether its writer could know neither the values nor the form of the result, as with a live web reply."""

    @property
    def asserts(self) -> bool:
        return self.origin in (Origin.GENERATED, Origin.USER)


@dataclass(frozen=True)
class Cell:
    """One candidate on one test. A failed assertion does not end the test, so the calls after it are seen too."""

    passed: bool
    returned: tuple[object, ...] = ()
    """What each call that the test made to the module returned."""
    effects: Mapping[str, object] = field(default_factory=dict)
    """What it left behind, under `files`, `data` and `sent`. A key is missing where there is nothing."""
    error: str = ""
    """The failed assertion, or the crash."""
    crashed: bool = False
    """Whether the module raised an exception that the test did not expect, or hit a limit."""
    is_cut_short: bool = field(default=False, compare=False)
    """Whether it hit a limit, or was not run."""
    seconds: float = field(default=0.0, compare=False)
    """Spent in the module's functions."""
    lines: frozenset[int] = field(default=frozenset(), compare=False)
    """Those that ran, if a file was traced."""


class _Refusal:
    def __repr__(self) -> str:
        return "an error"


REFUSAL = _Refusal()
"""Stands for the result of a call that raised an error on purpose. Two such calls agree."""


class Executor(Protocol):
    def __call__(self, candidates: Sequence[str], tests: Sequence[Test]) -> list[list[Cell]]:
        """Run each candidate's source on each test, in isolation: one row per candidate."""
