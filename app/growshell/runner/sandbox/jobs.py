"""What goes into the sandbox, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from growshell_validators.bundle import modules_of, packages_of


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
    programs: Mapping[str, str] = field(default_factory=dict)
    """Where each program that it may run is. Empty for one that is not installed, or not granted."""
    folders: frozenset[str] = frozenset()
    """Those of these modules that are packages, though their source does not show it."""

    @property
    def sources(self) -> dict[str, str]:
        """Of every module by its dotted name, the parts of packages included."""
        wholes = {**self.imports, self.name: self.source}
        return {part: text for name, source in wholes.items() for part, text in modules_of(name, source).items()}

    @property
    def all_folders(self) -> frozenset[str]:
        wholes = {**self.imports, self.name: self.source}
        parents = {name.rpartition(".")[0] for name in self.sources if "." in name}
        return self.folders.union(parents, *(packages_of(name, source) for name, source in wholes.items()))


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
    kind: Literal["refused", "timeout", "connection", "limit", "unrecorded", "stopped"]
    """`stopped` ends the call, whatever the code would make of it."""
    message: str


class Web(Protocol):
    """Makes the requests of sandboxed code, which has no sockets."""

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure: ...


MODEL_METHOD = "MODEL"


def model_request(text: str) -> HttpRequest:
    """In tests, a call of the model takes this form, and so is recorded and replayed as a request is."""
    return HttpRequest(MODEL_METHOD, "", (), text.encode(errors="replace"))


class Audience(Protocol):
    """The user's side of a real call. All of it is called from the call's own thread."""

    waits: Callable[[], None]

    def yielded(self, values: list[object]) -> None: ...

    def printed(self, text: str) -> None: ...

    def sleeps(self) -> None: ...

    def tick(self) -> None:
        """Time has passed."""

    def answer(self, prompt: str) -> str | None:
        """None if there are no more answers."""

    def consult(self, text: str) -> Callable[[], HttpReply | HttpFailure]:
        """The work of getting the model's reply, for any thread to do."""
