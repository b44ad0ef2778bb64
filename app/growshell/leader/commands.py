"""The user's commands, as the Leader sees them. They are handed to it, since one of them is `ask`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from growshell.outcome import Outcome
from growshell.report import Report


class ParsedCommand(NamedTuple):
    run: Callable[[], Report | Outcome]
    changes: bool
    """False if it only shows something."""
    places: Sequence[str]
    """The paths and URLs that it would use."""


class Commands(Protocol):
    def usage(self) -> list[str]:
        """A line for each command that the Leader may run."""

    def parse(self, words: Sequence[str]) -> ParsedCommand:
        """Raises BadInput if the words are no command, and Declined if only the user may give it."""
