"""What an empty conversation shows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from growshell.tui.conversation.offers import Offer, Offers

if TYPE_CHECKING:
    from growshell.tui.workspace import Workspace

SUGGESTIONS = (
    "Give the initials of 'Ada King Lovelace'",
    "Split a bill of 84.50 between 4 people",
    "Write 5000 seconds as H:MM:SS",
)


class Welcome(VerticalGroup):
    DEFAULT_CSS = "Welcome { padding: 1 1 0 1; Static { padding: 0 0 1 1; } Offers, Offers:focus { margin: 0; } }"

    def __init__(self, offers: Sequence[Offer]) -> None:
        super().__init__()
        self._offers = offers

    def compose(self) -> ComposeResult:
        promise = "Ask for what you need. If nothing here can do it yet, it is written, tested and kept for next time."
        yield Static(Text.assemble(("Ask, and it grows.\n", "bold green"), promise))
        yield Offers(self._offers)
        yield Static(Text("\n↓ picks one of these · f1 shows the keys", "dim"))


def welcome(workspace: Workspace) -> Welcome:
    offers = [Offer(request, "", partial(workspace.enter, request)) for request in SUGGESTIONS]
    if workspace.shelf.entries:
        offers = [
            Offer("Browse the library", "ctrl+l", partial(workspace.do, "browse")),
            Offer("Run a capability, with no model", "/", partial(workspace.offer_line, "/")),
            Offer("Resume a conversation", "ctrl+r", partial(workspace.do, "resume")),
        ]
    else:
        offers.append(Offer("Load the demo's library", "needs no model", partial(workspace.do, "demo")))
    if workspace.pulse.needs_model:
        offers.append(Offer("Choose a model", "embedded, or an endpoint", partial(workspace.do, "setup")))
    return Welcome(offers)
