"""What the app and the sandbox's processes say to each other.

Every message is a frame: its length, then its bytes. Frames to the sandbox are pickles. Frames from it are lists in
the tagged JSON of `values`, whose first item names the message.
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

HEADER = 8
START = b"s"
END = b"e"


class Order(NamedTuple):
    """What the warden loads before it forks, and so shares with every later guest."""

    preload: tuple[str, ...] = ()
    """Python's and growshell's own modules only: the warden is not confined."""
    keep: Mapping[int, bytes] = {}
    """Pickled values that jobs refer to by number."""


class Confinement(NamedTuple):
    folder: str
    """Private and writable. It holds the working folder, `work`, and `tmp`."""
    readable: tuple[str, ...]
    writable: tuple[str, ...]
    home: str
    memory_bytes: int
    file_bytes: int
    program_seconds: float = 60
    uncopied: tuple[str, ...] = ()
    """The named paths that a program reads where they are, since they are too large to copy."""


class Code(NamedTuple):
    name: str
    sources: Mapping[str, str]
    """By module name, the main module included."""
    packages: str | None
    environment: Mapping[str, str]
    text_data: bool = False
    programs: Mapping[str, str] = {}
    folders: frozenset[str] = frozenset()
    """The modules that are packages."""

    @property
    def may_sleep(self) -> bool:
        return any("sleep" in source for source in self.sources.values())


class CallTask(NamedTuple):
    function: str
    arguments: Mapping[str, object]
    takers: tuple[str, ...] = ()
    """The parameters that take its data."""
    data: Mapping[str, tuple[str, int, int]] = {}
    """As `Packed.tables`."""
    seed: str = ""
    """What its random values come from, if they must be repeatable."""
    tables: tuple[str, ...] = ()
    """The arguments that are rows."""
    read_only: bool = False
    """Whether only its result is wanted. This saves time: the guest is not trusted to keep to it."""
    with_model: bool = False


class CellTask(NamedTuple):
    source: str
    given: Mapping[str, object]
    kept: Mapping[str, int]
    """More given values, by their number in the warden."""
    clock: float | None
    with_data: bool
    traced: str = ""
    """The file whose lines are reported as they run."""


class SuiteTask(NamedTuple):
    file: str
    watched: Mapping[str, Sequence[str]] = {}
    """The parameters that take rows, by function, if the columns read are to be reported."""
    folder: str = ""
    """It holds further test files."""


class Job(NamedTuple):
    confinement: Confinement
    code: Code
    task: CallTask | CellTask | SuiteTask
    staged: str | None = None
    """The root of its stage."""
    watches: bool = False
    """Whether it sees its folders as they are now, and not as they were staged, until it changes something."""


def framed(body: bytes) -> bytes:
    return len(body).to_bytes(HEADER) + body


def write_frame(descriptor: int, body: bytes) -> None:
    rest = memoryview(framed(body))
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def read_frame(descriptor: int) -> bytes:
    """For trusted senders only: the length is believed."""
    return _read(descriptor, int.from_bytes(_read(descriptor, HEADER)))


def _read(descriptor: int, size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := os.read(descriptor, min(size, 1 << 20))):
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
