"""What is kept: saved conversations, the state before the last run, and a result that is copied or saved."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from growshell.data_manager.state.conversations import Conversations
from growshell.errors import BadInput
from growshell.front import YES, Question
from growshell.home import Home
from growshell.rendering.text import as_rows, counted, inert
from growshell.tui.conversation.answer import Answer
from growshell.tui.dialogs.screens import Picker, QuestionDialog
from growshell.tui.library.pages import when
from growshell.tui.prompt.lines import run_command

if TYPE_CHECKING:
    from growshell.tui.workspace import Workspace

LONGEST_COPY = 500_000


async def resume(workspace: Workspace) -> None:
    conversations = Conversations(workspace.home)
    saved = await asyncio.to_thread(conversations.recent)
    if not saved:
        workspace.notify("No conversation has been saved yet.")
        return
    lines = [
        Text.assemble(
            (f"{when(each.time)}  {counted(each.turns, 'turn'):>9}  ", "dim"), " ".join(inert(each.title[:200]).split())
        )
        for each in saved
    ]
    picked = await workspace.app.push_screen_wait(Picker("Conversations", lines))
    if picked is not None:
        await workspace.conversation.open(
            saved[picked].id, await asyncio.to_thread(conversations.turns, saved[picked].id)
        )
        workspace.prompt.focus()


async def undo(workspace: Workspace) -> None:
    """The key is also the one that undoes typing, so it asks first."""
    run_id, question = await asyncio.to_thread(_undo_question, workspace.home)
    if await workspace.app.push_screen_wait(QuestionDialog(question)) == YES.key:
        workspace.start("/undo", lambda shell: run_command(shell, ["undo", run_id]))


def _undo_question(home: Home) -> tuple[str, Question]:
    from growshell.runner.staging.changesets import load
    from growshell.runner.staging.journal import run_to_undo
    from growshell.runner.staging.preview import preview_of_undo

    run = run_to_undo(home)
    shown = preview_of_undo(load(home, run.id), "undo")
    return run.id, Question(f"{shown.summary}? It ran at {when(run.time)}.", evidence=shown.text)


async def copy_result(workspace: Workspace) -> None:
    answer = _answer(workspace)
    text = await asyncio.to_thread(lambda: answer.text)
    if len(text) > LONGEST_COPY:
        raise BadInput(f"Terminals drop a copy of over {LONGEST_COPY:,} characters. Save it instead, with ctrl+s.")
    workspace.app.copy_to_clipboard(text.encode(errors="replace").decode())
    workspace.notify(f"Copied {counted(len(text), 'character')}.", timeout=2)


async def save_result(workspace: Workspace) -> None:
    answer = _answer(workspace)
    question = Question("Save the result as which new file? Rows are written as CSV if its name ends in .csv.", ())
    if name := await workspace.app.push_screen_wait(QuestionDialog(question)):
        path = Path(os.path.expanduser(name.strip()))
        await asyncio.to_thread(_write, path, answer)
        workspace.notify(inert(f"Saved {path}."), markup=False)


def past_requests(home: Home) -> list[str]:
    """Oldest first, without repeats."""
    conversations = Conversations(home)
    turns = (turn for each in conversations.recent(20) for turn in conversations.turns(each.id))
    latest_first = sorted(turns, key=lambda turn: -turn.time)
    return list(dict.fromkeys(turn.request for turn in latest_first))[::-1]


def _answer(workspace: Workspace) -> Answer:
    current = workspace.conversation.current
    if current is None or current.answer is None:
        raise BadInput("There is no result here yet.")
    return current.answer


def _write(path: Path, answer: Answer) -> None:
    from growshell.runner.tables import write_rows

    value = answer.sections[0].body if answer.sections else answer.result
    text = write_rows(as_rows(value), "csv") if path.suffix.lower() == ".csv" else answer.text
    try:
        with path.open("xb") as file:
            file.write(value if isinstance(value, bytes) else text.encode(errors="backslashreplace"))
    except OSError as error:
        raise BadInput(f"Cannot save as {path}: {error.strerror}. Choose another name.") from error
