"""A result that waited in the inbox, drawn as any other result is."""

import re
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from growshell.cancel import Cancel
from growshell.data_manager.state.inbox import Held
from growshell.data_manager.state.schedules import read_schedules
from growshell.home import Home
from growshell.rendering.folding import fold
from growshell.rendering.text import inert
from growshell.rendering.values import render_value
from growshell.screens.boards import Tile, posted_tile
from growshell.screens.declaration import Panel
from growshell.screens.running import show
from growshell.tui.conversation.answer import UNFOLDED
from growshell.tui.dialogs.screens import Dialog


def drawn(home: Home, held: Held) -> Group:
    if "schedule" not in held.work:  # a notice of growshell's own
        return Group(Text(inert(held.question.text), "bold"), Text(inert(held.question.evidence)))
    schedule = read_schedules(home).get(held.work["schedule"])
    capability, function = held.work.get("of", ("", ""))  # it outlasts its schedule
    tile = posted_tile(home, schedule, held) if schedule else Tile(capability, Panel(function), posted=held)
    shown = show(home, tile, Cancel())
    heading = re.sub(r"(?s)(, due [\d :-]+), (gave|failed): .*", r"\1", held.question.text)
    value, rest = fold(shown.result, *UNFOLDED)
    body = Text(inert(shown.problem), "red") if shown.error else render_value(value, style=shown.style)
    notes = [*shown.notes, f"… {rest}: growshell proposals show {held.id}"] if rest else shown.notes
    return Group(Text(inert(heading) + "\n", "dim"), body, *(Text(inert(note), "yellow") for note in notes))


class ResultDialog(Dialog[bool]):
    """Gives True if the result is dismissed."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("d", "discard"), Binding("l,enter", "leave")]
    DEFAULT_CSS = """
    ResultDialog #frame { width: 110; }
    ResultDialog VerticalScroll { height: auto; max-height: 85vh; }
    """

    def __init__(self, result: Group) -> None:
        super().__init__()
        self._result = result

    def compose(self) -> ComposeResult:
        with self.frame("Result", "d dismisses · esc keeps it for later"):
            yield VerticalScroll(Static(self._result))

    def action_discard(self) -> None:
        self.close(True)
