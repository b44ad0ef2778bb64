"""What waits for the user: proposals, changes to files, and the results of scheduled runs."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.text import Text

from growshell.data_manager.state.inbox import Held, all_held, release
from growshell.front import NO, Choice
from growshell.rendering.text import inert
from growshell.tui.dialogs.screens import Picker, QuestionDialog
from growshell.tui.library.pages import when
from growshell.tui.prompt.lines import run_command

if TYPE_CHECKING:
    from growshell.tui.workspace import Workspace

LATER = Choice("l", "later")


async def open_inbox(workspace: Workspace) -> None:
    while waiting := await asyncio.to_thread(all_held, workspace.home):
        picked = await workspace.app.push_screen_wait(Picker("Inbox", [_line(held) for held in waiting]))
        if picked is None or await _settle(workspace, waiting[picked]):
            return
        workspace.reload()
    workspace.notify("Nothing waits for you.")


def _line(held: Held) -> Text:
    text = re.sub(r", gave: [\[{].*", "", held.question.text) if held.kind == "result" else held.question.text
    question = " ".join(inert(text[:300]).split())
    return Text.assemble((f"{when(held.time)[5:]}  ", "dim"), (f"{held.kind:<9}", "cyan"), question)


async def _settle(workspace: Workspace, held: Held) -> bool:
    """Whether a job was started. Here the safe answer is `later`, since `no` throws the work away."""
    if held.kind == "result":
        from growshell.tui.dialogs.result import ResultDialog, drawn

        if await workspace.app.push_screen_wait(ResultDialog(await asyncio.to_thread(drawn, workspace.home, held))):
            release(workspace.home, held)
        return False
    choices = held.question.choices
    question = replace(held.question, choices=(LATER, *choices) if choices else ())
    answer = await workspace.app.push_screen_wait(QuestionDialog(question))
    if answer is None or (choices and answer == LATER.key):
        return False
    rejected = not answer or (NO in choices and answer == NO.key)
    words = ["proposals", "reject" if rejected else "accept", held.id]
    given = [] if rejected else [f"--answer={answer}"]
    workspace.start("/" + " ".join(words), lambda shell: run_command(shell, [*words, *given]))
    return True
