"""From the conversation to the table and back."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from growshell.data_manager.state.conversations import Conversations
from growshell.errors import BadInput
from growshell.front import Unattended
from growshell.outcome import Outcome
from growshell.rendering.answers import style_for
from growshell.results.table import table_of
from growshell.runner.record import NOT_KEPT, recorded
from growshell.shell import Shell
from growshell.tui.conversation import saving
from growshell.tui.table.screen import TableScreen

if TYPE_CHECKING:
    from growshell.tui.workspace import Workspace

_REQUEST = "/shape"
"""A model is shown the requests of a conversation, so this one does not say what was done to which values."""


async def open_table(workspace: Workspace) -> None:
    """In a conversation that has not begun, the result is that of the latest one, which is resumed."""
    conversation = workspace.conversation
    if not conversation.exchanges:
        for latest in await asyncio.to_thread(Conversations(workspace.home).recent, 1):
            await saving.open_conversation(workspace, latest.id)
    exchange = conversation.with_result
    answer = exchange.answer if exchange else None
    if answer and answer.is_lost:
        raise BadInput(NOT_KEPT)
    if exchange is None or answer is None or answer.value is None:
        raise BadInput("There is no result here to show as a table.")
    table = await asyncio.to_thread(table_of, answer.value)
    if not (table.rows and table.columns):
        raise BadInput("The result has no rows.")
    style = await asyncio.to_thread(lambda: style_for(Shell(workspace.home, Unattended()), answer.origin))
    left = await workspace.app.push_screen_wait(TableScreen(exchange.request, table, style))
    if left is None:
        return
    key = conversation.key

    def enter(shell: Shell) -> Outcome:
        shell.conversation = key
        return recorded(shell, _REQUEST, lambda: left)

    workspace.start(_REQUEST, enter, in_turn=True)
