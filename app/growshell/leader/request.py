"""A request, with what surrounds it."""

import base64
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple

from growshell.data_manager.state.conversations import Turn
from growshell.outcome import Outcome
from growshell.runner.call import Call
from growshell.runner.values import plain

LONGEST = 4_000
LAST_RESULT = "$0"
_LONGEST_LINE = 240


class Request(NamedTuple):
    text: str
    piped: bytes = b""
    turns: tuple[Turn, ...] = ()
    """The last few of its conversation, oldest first."""
    facts: tuple[str, ...] = ()
    values: Mapping[str, object] = {}
    """Earlier results, which a model names as $0, $1 and so on but never sees."""
    whole: str = ""
    """For one step of a plan, the request that the user made."""
    answers: tuple[str, ...] = ()
    """What the user gave when asked for a missing argument."""
    done: dict[str, Outcome] | None = None
    """For one step of a plan, the calls that the plan has made, which are never made again."""
    instead: Callable[[Call], Outcome] | None = None
    """What is done with the call that it comes to, where that is not simply to make it."""
    mission: str = ""
    follows_up: bool = False
    """Whether it leans on the earlier turns. If not they are kept from the model, which may otherwise copy them."""

    @property
    def words(self) -> str:
        """All that the user wrote themselves, and so may have named a path or URL in."""
        return "\n".join([self.whole or self.text, *self._earlier, *self.facts, *self.answers])

    @property
    def _earlier(self) -> list[str]:
        return [turn.request for turn in self.turns] if self.follows_up else []

    @property
    def last(self) -> Turn | None:
        """The latest turn that called a capability."""
        return next((turn for turn in reversed(self.turns) if turn.function), None)

    def background(self, dated: bool = True) -> list[str]:
        """What a model is told besides the text. Its size is bounded, and it holds no result or content."""
        lines = [f"Today is {date.today():%A %Y-%m-%d}."] * dated
        lines += [f"The library's mission: {self.mission}"] if self.mission else []
        lines += [f"About the user: {fact}" for fact in self.facts]
        lines += [f"Earlier request: {earlier}" for earlier in self._earlier]
        lines += [
            f"{name} stands for an earlier result, a {type(value).__name__}." for name, value in self.values.items()
        ]
        if self.piped:
            lines.append('Input is piped in. Its argument is "-".')
        return [" ".join(line.split())[:_LONGEST_LINE] for line in lines]

    def to_record(self) -> dict[str, Any]:
        turns = [turn._asdict() for turn in self.turns]
        return {"text": self.text, "facts": self.facts, "whole": self.whole} | {
            "piped": base64.b64encode(self.piped).decode(),
            "turns": turns,
            "values": plain(dict(self.values)),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Request":
        turns = tuple(Turn(**turn) for turn in record["turns"])
        piped = base64.b64decode(record["piped"])
        return cls(record["text"], piped, turns, tuple(record["facts"]), record["values"], record["whole"])
