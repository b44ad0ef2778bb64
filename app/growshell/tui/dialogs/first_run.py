"""Getting started: the choice of a model, and the demo's library."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from growshell.data_manager.phrasings.store import Phrasings
from growshell.errors import BadInput, GrowshellError
from growshell.front import Choice, Question
from growshell.home import Home
from growshell.models.choice import describe_model, describe_preset, has_key, take_preset
from growshell.models.presets import PRESETS, Preset
from growshell.rendering.text import counted, size
from growshell.report import Report, said
from growshell.settings import load_settings, overriding
from growshell.tui.dialogs.screens import Field, Form, QuestionDialog

if TYPE_CHECKING:
    from growshell.shell import Shell
    from growshell.tui.workspace import Workspace

_PRESET_BY_KEY = {
    "e": "default",
    "l": "large",
    "o": "openai",
    "a": "anthropic",
    "g": "gemini",
    "r": "openrouter",
    "m": "ollama",
    "s": "lmstudio",
}
_NOT_NOW = Choice("n", "not now")
_OTHER = Choice("u", "another OpenAI-compatible endpoint")


async def set_up_model(workspace: Workspace, then: str = "") -> None:
    """`then` is a request that was made before there was a model."""
    if then and await asyncio.to_thread(Phrasings(workspace.home).recall, then) is not None:
        workspace.request(then)
        return
    chosen = await _ask_for_a_model(workspace)
    if chosen is None:
        workspace.offer_line(then)
        return
    preset, key = chosen

    def work(shell: Shell) -> Report:
        try:
            report = _take(shell, preset, key)
        except GrowshellError:
            workspace.call_later(workspace.offer_line, then)
            raise
        if then:
            workspace.call_later(workspace.request, then)
        return report

    workspace.start("Set up the model", work, in_turn=True)


async def _ask_for_a_model(workspace: Workspace) -> tuple[Preset, str | None] | None:
    """The user's choice, and the key if they typed one."""
    choices = await asyncio.to_thread(_choices, workspace.home)
    question = Question("Which model should write new capabilities? Stored ones run without any.", choices)
    answer = await workspace.app.push_screen_wait(QuestionDialog(question))
    if answer is None or answer == _NOT_NOW.key:
        return None
    if answer == _OTHER.key:
        preset = Preset("other", "Endpoint", None, None)
        fields = [
            Field("URL", "OpenAI-compatible", required=True),
            Field("model", "its name there"),
            Field("key", "kept in private state; optional", secret=True),
        ]
    else:
        preset = PRESETS[_PRESET_BY_KEY[answer]]
        if not preset.base_url:
            return preset, None
        fields = await asyncio.to_thread(_fields, workspace.home, preset)
    about = f"Requests go to {preset.base_url or 'this server'}. The content of your files goes only if you approve."
    given = await workspace.app.push_screen_wait(Form(preset.title, about, fields))
    if given is None:
        return None
    url = given.get("URL", "").strip() or preset.base_url
    if not url:
        raise BadInput("An endpoint needs a URL.")
    model = given.get("model", "").strip() or preset.model
    return preset._replace(base_url=url, model=model), given.get("key", "").strip() or None


def _choices(home: Home) -> tuple[Choice, ...]:
    choices = [_NOT_NOW]
    for key, name in _PRESET_BY_KEY.items():
        preset = PRESETS[name]
        model = describe_preset(home, preset)
        if preset.base_url:
            label = f"{preset.title}, with a key" if preset.needs_key else f"{preset.title}, on this machine"
        elif model.ready:
            label = f"embedded: {model.name}, already here"
        elif model.download_bytes:
            label = f"embedded: {model.name}, {size(model.download_bytes)}"
        else:
            label = f"embedded: {model.name}"
        choices.append(Choice(key, f"{label} ({model.state})"))
    return (*choices, _OTHER)


def _fields(home: Home, preset: Preset) -> list[Field]:
    if not preset.needs_key:
        return [
            Field("model", "its name there; optional if there is only one"),
            Field("URL", "if it is not the usual one", default=preset.base_url or ""),
        ]
    known = has_key(home, preset)
    hint = "leave empty to use the one that is set" if known else "kept in private state"
    return [
        Field("key", hint, required=not known, secret=True),
        Field("model", "its name there", default=preset.model or ""),
    ]


def _take(shell: Shell, preset: Preset, key: str | None) -> Report:
    take_preset(shell.home, preset, key, shell.front)
    choice = describe_model(shell.home, load_settings(shell.home))
    place = f"at {choice.endpoint}" if choice.endpoint else "embedded"
    if variables := list(overriding().values()):
        return said(f"Saved, but {' and '.join(variables)} must be unset first. Until then: {choice.name}, {place}.")
    return said(f"{choice.name} is ready, {place}.")


def load_demo(shell: Shell) -> Report:
    from growshell.evolution.lineage.starter import load_starter

    names = load_starter(shell)
    return said(f"{counted(len(names), 'capability', 'capabilities')} passed the gate. Press ctrl+l to browse.")
