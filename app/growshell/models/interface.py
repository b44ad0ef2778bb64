"""What the rest of the app knows of a model."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    is_shipped: bool = field(default=False, compare=False, repr=False)
    """Whether it holds nothing but lines of growshell's own prompt file."""


@dataclass(frozen=True)
class Prompt:
    purpose: str
    """What it is for, which is mostly the name of its file."""
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    samples: int = 1
    seed: int = 0
    schema: Mapping[str, Any] | None = None
    """A JSON schema that the server is asked to follow. Not every server does, and none beside an `opening`."""
    opening: str = ""
    """How the reply should begin. A server that can continue a reply is given it, and the text then includes it."""
    stop: tuple[str, ...] = ()
    """Where a reply that was given its opening may end."""
    probabilities: bool = False
    """Whether to fill each reply's `first_token`. Only the embedded model does."""
    role: str = ""
    """The name of the role that its last message gives the model."""
    on_text: Callable[[str], None] | None = field(default=None, compare=False, repr=False)
    """Given the whole reply so far, from any thread, if the server can stream it. For a prompt of one sample."""


@dataclass(frozen=True)
class Reply:
    prompt: Prompt
    text: str
    problem: str = ""
    """Why the text is unusable, such as a cut at the token limit."""
    first_token: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The probabilities of the likeliest first tokens after the opening, before temperature and sampling."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def remote(self) -> bool:
        """Whether prompts leave growshell's own processes."""

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        """Send all prompts at once and yield a reply per sample as it arrives. Closing it stops the rest."""
