"""What the core tells a front while it works. Every string may hold untrusted text."""

from typing import NamedTuple


class Status(NamedTuple):
    """What is going on now. The next one replaces it."""

    text: str


class Notice(NamedTuple):
    """Something that the user should still see afterwards."""

    text: str


class Progress(NamedTuple):
    """A long transfer or conversion. It is over when `done` reaches `total`."""

    label: str
    done: int
    total: int
    in_bytes: bool = True


class Draft(NamedTuple):
    """An answer in words, as far as the model has written it. The next one replaces it, and so does the outcome."""

    text: str


class Planned(NamedTuple):
    steps: tuple[str, ...]


class Specified(NamedTuple):
    """A build has started. Candidates and tests are numbered from zero after it."""

    name: str
    signature: str
    description: str
    result_kind: str


class CandidateArrived(NamedTuple):
    candidate: int
    source: str
    problem: str
    """Why the static checks refused it; empty if it takes part."""


class TestArrived(NamedTuple):
    test: int
    source: str
    origin: str
    asserts: bool
    """False for a bare input, on which candidates are only compared."""


class CellFilled(NamedTuple):
    candidate: int
    test: int
    passed: bool
    error: str


class Judged(NamedTuple):
    """The end of one round of a build."""

    winner: int | None
    thrown_out: tuple[int, ...]
    confidence: float
    accepted: bool


class LibraryChanged(NamedTuple):
    name: str
    summary: str


class Yielded(NamedTuple):
    """The next values of a stream."""

    values: list[object]


class Printed(NamedTuple):
    """What a call that takes a while has printed. It need not end with a line."""

    text: str


class Running(NamedTuple):
    """A call goes on by itself, as a timer does. Other requests need not wait for it."""

    name: str


Event = (
    Status
    | Notice
    | Progress
    | Draft
    | Planned
    | Specified
    | CandidateArrived
    | TestArrived
    | CellFilled
    | Judged
    | LibraryChanged
    | Yielded
    | Printed
    | Running
)
