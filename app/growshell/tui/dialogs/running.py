"""The calls that go on beside the conversation, such as timers, and stopping one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from growshell.rendering.text import inert
from growshell.tui.dialogs.screens import Picker

if TYPE_CHECKING:
    from growshell.tui.conversation.exchange import Exchange
    from growshell.tui.workspace import Workspace


async def open_running(workspace: Workspace) -> None:
    running = workspace.conversation.running
    if not running:
        workspace.notify("Nothing is running.")
        return
    picked = await workspace.app.push_screen_wait(Picker("Running: pick one to stop it", list(map(_line, running))))
    if picked is not None and (job := running[picked].job):
        job.cancel.set()


def announce_end(workspace: Workspace, exchange: Exchange) -> None:
    answer = exchange.answer
    if answer and answer.route != "cancelled":
        said = answer.error or exchange.transcript.latest or answer.text
        title = f"{exchange.runs} has {'failed' if answer.error else 'ended'}"
        workspace.app.notify(inert(said[:300]), title=title, timeout=60, markup=False)
        workspace.app.bell()


def _line(exchange: Exchange) -> Text:
    latest, request = (" ".join(inert(text[:200]).split()) for text in (exchange.transcript.latest, exchange.request))
    return Text.assemble((f"{exchange.runs}  ", "cyan"), latest, (f"  {request}", "dim"))
