"""The program that computed an answer."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from growshell.tui.dialogs.screens import Dialog
from growshell.tui.listing import Listing


class Program(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f4", "leave", "Close")]
    DEFAULT_CSS = """
    Program #frame { width: 120; height: 96%; }
    Program Listing { height: 1fr; }
    """

    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source

    def compose(self) -> ComposeResult:
        with self.frame("The program behind this answer", "↑ ↓ scroll · esc closes"):
            yield Listing(self._source, "python")
