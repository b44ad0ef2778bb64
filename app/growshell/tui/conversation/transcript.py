"""What a call yields, prints and asks while it runs."""

from collections import deque

from rich.text import Text

from growshell.events import Printed, Yielded
from growshell.rendering.text import after_returns, as_text, inert

MOST_KEPT = 200
_SHOWN_OF_A_STREAM, _SHOWN_OF_A_DIALOGUE = 3, 16
_LONGEST_LINE = 2_000


class Transcript:
    def __init__(self) -> None:
        self._lines: deque[tuple[str, str]] = deque(maxlen=MOST_KEPT)
        """Each with its style."""
        self._unended = ""
        self._is_dialogue = False

    @property
    def latest(self) -> str:
        return self._lines[-1][0] if self._lines else ""

    def take(self, event: Printed | Yielded) -> None:
        if isinstance(event, Yielded):
            self._lines.extend((as_text(value)[:_LONGEST_LINE], "") for value in event.values[-MOST_KEPT:])
            return
        *lines, unended = (self._unended + event.text).split("\n")
        self._lines.extend((after_returns(line)[:_LONGEST_LINE], "") for line in lines)
        self._unended = unended[-_LONGEST_LINE:]

    def asks(self, prompt: str) -> None:
        self._is_dialogue = True
        self._lines.append(((self._unended + prompt).rstrip(), "bold"))
        self._unended = ""

    def answered(self, text: str) -> None:
        self._lines.append((f"› {text}", "green"))

    def view(self, unfolded: bool) -> Text:
        shown = MOST_KEPT if unfolded else _SHOWN_OF_A_DIALOGUE if self._is_dialogue else _SHOWN_OF_A_STREAM
        lines = [*self._lines, (after_returns(self._unended), "")] if self._unended else list(self._lines)
        return Text("\n").join(Text(inert(text), style) for text, style in lines[-shown:])
