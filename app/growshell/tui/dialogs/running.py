"""The calls that go on beside the conversation, such as timers and tasks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from growshell.rendering.text import inert
from growshell.tui.dialogs.screens import Picker

if TYPE_CHECKING:
    from growshell.data_manager.state.tasks import QueuedTask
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


async def open_tasks(workspace: Workspace) -> None:
    from growshell.tui.dialogs.tasks import TasksDialog

    if line := await workspace.app.push_screen_wait(TasksDialog(workspace.home)):
        workspace.enter(line)


def announce_tasks(workspace: Workspace, before: Sequence[QueuedTask], now: Sequence[QueuedTask]) -> None:
    under_way = {task.id for task in before if task.state in ("waiting", "running")}
    for task in now:
        if task.id in under_way and task.state in ("done", "stopped", "declined"):
            workspace.app.notify(inert(task.note[:300]), title=f"{task.name}: {task.state}", timeout=60, markup=False)


def _line(exchange: Exchange) -> Text:
    latest, request = (" ".join(inert(text[:200]).split()) for text in (exchange.transcript.latest, exchange.request))
    return Text.assemble((f"{exchange.runs}  ", "cyan"), latest, (f"  {request}", "dim"))
