"""What the core needs from whoever is using it: a place for events, answers to questions, a way to cancel."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from growshell.cancel import Cancel
from growshell.errors import Pending, Waiting

if TYPE_CHECKING:
    from growshell.events import Event


@dataclass(frozen=True)
class Choice:
    key: str
    """The one key that picks it, which is also the answer."""
    label: str


NO = Choice("n", "no")
YES = Choice("y", "yes")
ALWAYS = Choice("a", "always")


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[Choice, ...] = (NO, YES)
    """The first is the safe one, and the default. With none, the answer is typed."""
    evidence: str = ""
    syntax: Literal["text", "diff", "python"] = "text"
    approvable: bool = True
    """Whether --yes may answer it."""
    secret: bool = False
    """Whether a typed answer is hidden."""
    asker: str = ""
    """The capability whose `input` this is."""

    @property
    def listed_choices(self) -> str:
        return ", ".join(f"[{choice.key}] {choice.label}" for choice in self.choices)

    @property
    def fingerprint(self) -> str:
        """Equal for questions that show exactly the same."""
        return hashlib.sha256(ascii((self.text, self.evidence)).encode()).hexdigest()


class Unanswered(Waiting):
    """Nobody was there to answer, and nothing has been kept for later yet."""

    def __init__(self, question: Question) -> None:
        pending = Pending("", question.text, tuple(choice.label for choice in question.choices))
        super().__init__(pending, f"{question.text} There is no terminal to ask on. Run this again in one.")
        self.question = question


class Front(Protocol):
    cancel: Cancel
    attended: bool
    """Whether somebody is watching, and can cancel a run that has no time limit."""

    def emit(self, event: Event) -> None:
        """Called from any thread."""

    def ask(self, question: Question) -> str | None:
        """Block for a choice's key or the typed text. None means that nobody is there."""


class Unattended:
    """A front that shows nothing and answers nothing."""

    attended = False

    def __init__(self) -> None:
        self.cancel = Cancel()

    def emit(self, event: Event) -> None:
        pass

    def ask(self, question: Question) -> str | None:
        return None


class Quiet(Unattended):
    """The front of one of several pieces of work that go on at once. It is cancelled with the front that it serves."""

    def __init__(self, served: Front) -> None:
        self.cancel = served.cancel


class Scheduled(Unattended):
    """The front of a run that a schedule started, whose changes are not the user's own."""


class ReadOnly(Unattended):
    """The front of a panel. Its run has no effects: what it changes is thrown away, and it can send nothing."""
