"""Handing code to the user's editor, and the other ways on from a declined build."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from growshell.data_manager.index.entries import Entry
from growshell.errors import BadInput
from growshell.front import Question
from growshell.tui.conversation.offers import Offer
from growshell.tui.dialogs.screens import QuestionDialog
from growshell.tui.prompt.lines import run_command

if TYPE_CHECKING:
    from textual.app import App

    from growshell.generator.attempt import Attempt
    from growshell.tui.workspace import Workspace


async def edit_module(workspace: Workspace, entry: Entry) -> None:
    path = workspace.home.library / (entry.location + ("__init__.py" if entry.is_package else ""))
    before = path.read_bytes()
    _in_editor(workspace.app, file=str(path))
    if path.read_bytes() == before:
        workspace.notify(f"{entry.name} is unchanged.", markup=False)
    else:
        workspace.start(f"/check {entry.name}", lambda shell: run_command(shell, ["check", entry.name]))


def ways_on(workspace: Workspace, attempt: Attempt) -> list[Offer]:
    offers = [Offer("Give an example", "and build again", partial(workspace.follow, _give_example, attempt))]
    if attempt.best:
        offers += [
            Offer("Edit the best candidate", "then check it", partial(workspace.follow, _edit_best, attempt)),
            Offer("Run it once", "unverified, and not kept", partial(workspace.follow, _run_once, attempt)),
        ]
    return offers


async def _give_example(workspace: Workspace, attempt: Attempt) -> None:
    from growshell.leader.declined import with_example

    question = Question(f"Give an example for {attempt.spec.name}: an input, and the result that it should have.", ())
    if example := await workspace.app.push_screen_wait(QuestionDialog(question)):
        conversation = workspace.conversation.key
        workspace.start(f"For example: {example}", lambda shell: with_example(shell, attempt, example, conversation))


async def _edit_best(workspace: Workspace, attempt: Attempt) -> None:
    from growshell.leader.declined import with_edit

    if source := _in_editor(workspace.app, text=attempt.best):
        workspace.start(f"Check my edit of {attempt.spec.name}", lambda shell: with_edit(shell, attempt, source))
    else:
        workspace.notify("The editor saved nothing.")


async def _run_once(workspace: Workspace, attempt: Attempt) -> None:
    from growshell.leader.declined import run_once

    workspace.start(f"Run {attempt.spec.name} once, unverified", lambda shell: run_once(shell, attempt))


def _in_editor(app: App[object], *, text: str | None = None, file: str | None = None) -> str | None:
    with app.suspend():
        try:  # the app resumes only if the block ends without an exception
            return click.edit(filename=file) if file else click.edit(text, extension=".py")
        except click.ClickException as error:
            problem = error.format_message()
    raise BadInput(f"{problem}. Set EDITOR to the editor that you use.")
