"""The home screen: pins, the latest results of schedules, and a key for each app."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from growshell.data_manager.index.entries import Entry
from growshell.screens.boards import Board, app_titles, home_board
from growshell.shell import Shell
from growshell.tui.boards.screen import BoardScreen
from growshell.tui.prompt.lines import with_slash
from growshell.tui.prompt.widget import Prompt
from growshell.tui.workspace import Workspace

APP_KEYS = ("f6", "f7", "f8", "f9", "f10", "f11", "f12")
"""Letters and digits begin a request."""


class HomeScreen(BoardScreen):
    AUTO_FOCUS = "Prompt"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"open({place})", priority=True) for place, key in enumerate(APP_KEYS)),
        Binding("enter", "panel_open", priority=True),
        Binding("ctrl+l", "workspace('browse')", priority=True),
    ]

    class Picked(Message):
        def __init__(self, name: str) -> None:
            super().__init__()
            self.name = name

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._entries: list[Entry] | None = None
        self._apps: dict[str, str] = {}

    def read_board(self, shell: Shell) -> Board:
        entries = self.workspace.shelf.entries
        if entries is not self._entries:
            self._entries, self._apps = entries, app_titles(shell, entries)
        return home_board(shell)

    def own_keys(self) -> list[list[tuple[str, str]]]:
        apps = list(zip(APP_KEYS, self._apps.values(), strict=False))
        if len(self._apps) > len(APP_KEYS):
            apps.append(("/open", f"for {len(self._apps) - len(APP_KEYS)} more"))
        own = [("tab", "Panel"), ("f2", "Inbox"), ("f1", "Help"), ("esc", "Conversation"), ("^q", "Quit")]
        return [apps, own]

    def hand_over(self) -> None:
        self.leave()

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and event.character and not self.is_typing:
            self.action_panel_ask()
            self.prompt.insert(event.character)

    def on_text_box_entered(self, event: Prompt.Entered) -> None:
        self.hand_over()
        self.workspace.enter(with_slash(event.text))

    def action_open(self, place: int) -> None:
        for name in list(self._apps)[place : place + 1]:
            self.post_message(self.Picked(name))

    def action_panel_open(self) -> None:
        if self.current and self.current.tile.capability in self._apps:
            self.post_message(self.Picked(self.current.tile.capability))

    def action_workspace(self, word: str) -> None:
        if word == "browse":
            self.leave()
        super().action_workspace(word)
