"""Getting started: the choice of a model, and the demo's library."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from growshell.data_manager.phrasings.store import Phrasings
from growshell.front import Choice, Question
from growshell.home import Home
from growshell.models.choice import ModelChoice, choose_model, describe_model, prepare_model
from growshell.rendering.text import counted, size
from growshell.report import Report, said
from growshell.settings import load_settings
from growshell.tui.dialogs.screens import Field, Form, QuestionDialog

if TYPE_CHECKING:
    from growshell.shell import Shell
    from growshell.tui.workspace import Workspace

_ENDPOINT = (
    Field("URL", "OpenAI-compatible", required=True, default="http://localhost:11434/v1"),
    Field("model", "its name there"),
    Field("key", "kept in private state; optional", secret=True),
)


async def set_up_model(workspace: Workspace, then: str = "") -> None:
    """`then` is a request that was made before there was a model."""
    home = workspace.home
    if then and await asyncio.to_thread(Phrasings(home).recall, then) is not None:
        workspace.request(then)
        return
    embedded = await asyncio.to_thread(_embedded_choice, home)
    cost = "already here" if embedded.ready else f"downloads {size(embedded.download_bytes or 0)}"
    choices = (
        Choice("n", "not now"),
        Choice("e", f"embedded: {embedded.name}, {cost}" if embedded.download_bytes or embedded.ready else "embedded"),
        Choice("u", "use an endpoint, with a key if it needs one"),
    )
    question = Question("Which model should write new capabilities? Stored ones run without any.", choices)
    answer = await workspace.app.push_screen_wait(QuestionDialog(question))
    given: dict[str, str] | None = {} if answer == "e" else None
    if answer == "u":
        about = "Requests go to this server. The content of your files goes only if you approve."
        given = await workspace.app.push_screen_wait(Form("Endpoint", about, _ENDPOINT))
    if given is None:
        workspace.offer_line(then)
        return
    name, url, key = (given.get(field, "").strip() or None for field in ("model", "URL", "key"))
    await asyncio.to_thread(choose_model, home, name, url, key)
    workspace.start("Set up the model", _prepare, in_turn=True)
    if then:
        workspace.request(then)


def _embedded_choice(home: Home) -> ModelChoice:
    return describe_model(home, replace(load_settings(home), model=None, base_url=None))


def _prepare(shell: Shell) -> Report:
    prepare_model(shell.home, shell.settings, shell.front)
    choice = describe_model(shell.home, shell.settings)
    return said(f"{choice.name} is ready, {f'at {choice.endpoint}' if choice.endpoint else 'embedded'}.")


def load_demo(shell: Shell) -> Report:
    from growshell.evolution.lineage.starter import load_starter

    names = load_starter(shell)
    return said(f"{counted(len(names), 'capability', 'capabilities')} passed the gate. Press ctrl+l to browse.")
