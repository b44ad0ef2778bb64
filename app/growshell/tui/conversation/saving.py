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
from growshell.rendering.text import counted, inert
from growshell.tui.conversation.answer import Answer
from growshell.tui.dialogs.screens import Picker, QuestionDialog
from growshell.tui.library.pages import when
from growshell.tui.prompt.lines import run_command

if TYPE_CHECKING:
    from textual.app import App

    from growshell.outcome import ChartKind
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
        await open_conversation(workspace, saved[picked].id)


async def open_conversation(workspace: Workspace, key: str) -> None:
    await workspace.conversation.open(key, await asyncio.to_thread(Conversations(workspace.home).turns, key))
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
    if answer.value is None and not answer.error:
        raise BadInput("This answer has no result to save.")
    path = await ask_for_file(workspace.app)
    if path is None:
        return
    is_words = answer.value is None or (len(answer.sections) > 1 and path.suffix.lower() not in (".csv", ".xlsx"))
    await save_as(workspace.app, path, answer.text if is_words else answer.value, answer.chart)


async def ask_for_file(app: App[object]) -> Path | None:
    """It asks until the name is free, or else the next name that is typed would be taken for keys."""
    text = "Save the result as which new file? End its name in .csv, .xlsx, .json, .md or .png."
    while name := (await app.push_screen_wait(QuestionDialog(Question(text, ()))) or "").strip():
        path = Path(os.path.expanduser(name))
        if not os.path.lexists(path):
            return path
        text = f"{name} exists. Save the result under which other name?"
    return None


async def save_as(app: App[object], path: Path, value: object, chart: ChartKind = "") -> None:
    await asyncio.to_thread(_write, path, value, chart)
    app.notify(inert(f"Saved {path}."), markup=False)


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


def _write(path: Path, value: object, chart: ChartKind) -> None:
    from growshell.results.formats import file_of

    content = file_of(value, path, chart)
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise BadInput(f"Cannot save as {path}: {error.strerror}. Choose another name.") from error
