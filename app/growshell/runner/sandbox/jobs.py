"""What goes into the sandbox, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol


@dataclass(frozen=True)
class Program:
    """A module and all that it may import besides Python and growshell's own dependencies."""

    name: str
    source: str
    imports: Mapping[str, str] = field(default_factory=dict)
    """The source of other capabilities, by name."""
    packages: Path | None = None
    """A folder of installed packages."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Placeholders for secrets, by name."""
    text_data: bool = False
    """Whether what it stores comes back as plain JSON."""


class Fault(NamedTuple):
    kind: Literal["exception", "timeout", "memory", "output", "killed"]
    message: str
    exception: str = ""
    """The name of the exception's class."""
    trace: str = ""
    """The program's own frames, as file, line and code. It holds no values."""


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: tuple[tuple[str, str], ...]
    body: bytes


class HttpReply(NamedTuple):
    status: int
    reason: str
    headers: tuple[tuple[str, str], ...]
    body: bytes


class HttpFailure(NamedTuple):
    kind: Literal["refused", "timeout", "connection", "limit", "unrecorded"]
    message: str


class Web(Protocol):
    """Makes the requests of sandboxed code, which has no sockets."""

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure: ...
