"""The page of keys."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from growshell.tui.actions import ACTIONS
from growshell.tui.dialogs.screens import Dialog

_ON_A_SCREEN = "On a screen"
_KEYS = {
    "Asking": (
        ("enter", "Send the request"),
        ("ctrl+j", "Start a new line"),
        ("up, down", "Earlier requests"),
        ("/name", "Run a capability or a command; tab completes"),
        ("@", "Name a file; tab completes its path"),
        ("escape", "Cancel what is running"),
        ("pgup, pgdn", "Scroll the conversation"),
        ("shift+tab", "Go to the answers; up and down choose one"),
    ),
    "Anywhere": (
        ("ctrl+p", "The palette, with every command"),
        ("ctrl+z", "Undo the last run's changes to files and data"),
        *((action.key or f"/{action.word}", action.about) for action in ACTIONS),
    ),
    _ON_A_SCREEN: (
        ("tab", "Go to the next panel"),
        ("arrows", "Choose a row; show other columns or months"),
        ("/", "Filter the rows"),
        ("> <", "Sort by the next column, or the one before"),
        ("f3", "Total, chart or save the rows"),
        (":", "Type a request"),
        ("#", "See, change and delete an app's stored records"),
        ("!", "Have a failing panel repaired"),
        ("ctrl+r", "Run the panels again"),
        ("escape", "Back"),
    ),
    "In the library": (
        ("arrows", "Move, open and close"),
        ("/", "Filter"),
        ("1 to 5", "Source, tests, evidence, facts, history"),
        ("o", "Open its screen"),
        ("r", "Run it, through a form"),
        ("e", "Edit it in $EDITOR, and have it checked"),
        ("v", "Revise it: say what should change"),
        ("c", "Check it"),
        ("d", "See its data"),
        ("escape", "Back to the conversation"),
    ),
}


class Help(Dialog[None]):
    DEFAULT_CSS = "Help VerticalScroll { height: auto; max-height: 85vh; }"

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        places = list(_KEYS)
        if len(self.app.screen_stack) > 2:  # it was asked for from a screen
            places.sort(key=lambda place: place != _ON_A_SCREEN)
        for place in places:
            table.add_row(Text("\n" * bool(table.rows) + place, "bold"))
            for key, about in _KEYS[place]:
                table.add_row(Text(f" {key}", "green"), Text(about))
        with self.frame("Keys", "↑ ↓ scroll · esc closes"):
            yield VerticalScroll(Static(table))
