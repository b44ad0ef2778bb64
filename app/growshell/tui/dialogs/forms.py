"""Forms made from a function's signature or a command's parameters."""

from __future__ import annotations

import asyncio
import shlex
from typing import TYPE_CHECKING

import click
from rich.text import Text

from growshell.data_manager.index.entries import Entry, Function
from growshell.errors import BadInput
from growshell.front import Question
from growshell.rendering.text import inert
from growshell.runner.arguments.binding import option_of
from growshell.runner.arguments.conversion import Word
from growshell.tui.dialogs.screens import Field, Form, Picker, QuestionDialog
from growshell.tui.prompt.completion import takes, target_of
from growshell.tui.prompt.lines import NOT_IN_THE_APP, context_of, run_command, split

if TYPE_CHECKING:
    from growshell.outcome import Outcome
    from growshell.shell import Shell
    from growshell.tui.workspace import Workspace


async def capability(workspace: Workspace, entry: Entry, function: Function | None) -> None:
    if function is None:
        if entry.problem or not entry.public:
            raise BadInput(f"{entry.name} cannot run: {entry.problem or 'it has no public function'}. Press e to edit.")
        lines = [Text(inert(str(each.signature))) for each in entry.public]
        # With nothing to fill in, the picker is what keeps a stray key from running it.
        asks = len(lines) > 1 or not entry.public[0].signature.inputs
        picked = await workspace.app.push_screen_wait(Picker(f"Run {entry.name}", lines)) if asks else 0
        if picked is None:
            return
        function = entry.public[picked]
    signature, target = function.signature, target_of(entry, function)
    fields = [
        Field(each.name, takes(signature, each.name), each.default is None, each.default or "")
        for each in signature.inputs
    ]
    about = function.description or entry.description
    given = await workspace.app.push_screen_wait(Form(f"Run {target}", about, fields)) if fields else {}
    if given is None:
        return
    conversation = workspace.conversation.key

    def work(shell: Shell) -> Outcome:
        from growshell.runner.run import run_values

        shell.conversation = conversation
        return run_values(shell, target, {name: Word(text) for name, text in given.items()})

    words = [word for name, value in given.items() for word in (option_of(name), shlex.quote(value))]
    workspace.start(" ".join([f"/{target}", *words]), work)


async def command(workspace: Workspace, name: str) -> None:
    """Run a command of the CLI, having asked for its parameters if it has any."""
    if name in ("ask", "run"):
        workspace.offer_line("/" * (name == "run"))
        return
    context = await asyncio.to_thread(context_of, name)
    parameters = [] if name in NOT_IN_THE_APP else context.command.params
    fields = [_field(parameter, context) for parameter in parameters]
    about = " ".join((context.command.help or "").partition("\n\n")[0].split())
    given = await workspace.app.push_screen_wait(Form(name, about, fields)) if fields else {}
    if given is None:
        return
    options: list[str] = []
    arguments: list[str] = []
    for parameter, field in zip(parameters, fields, strict=True):
        if isinstance(parameter, click.Option):
            options += _option(parameter, given[field.name]) if field.name in given else []
        elif text := given.get(field.name, field.default):
            arguments += [text] if parameter.nargs == 1 else split(text)
    guard = ["--"] * any(word.startswith("-") for word in arguments)
    workspace.enter("/" + shlex.join([name, *options, *guard, *arguments]))


async def revision(workspace: Workspace, entry: Entry) -> None:
    question = Question(f"What should {entry.name} do differently?", ())
    if wish := await workspace.app.push_screen_wait(QuestionDialog(question)):
        words = ["revise", "--", entry.name, wish]
        workspace.start(f"Revise {entry.name}: {wish}", lambda shell: run_command(shell, words), in_turn=True)


def _field(parameter: click.Parameter, context: click.Context) -> Field:
    name = (parameter.name or "").replace("_", " ")
    if not isinstance(parameter, click.Option):
        default = parameter.default if isinstance(parameter.default, str) else ""
        return Field(name, parameter.make_metavar(context).strip("[]{}"), parameter.required, default)
    kind = "yes, or leave empty" if parameter.is_flag else parameter.make_metavar(context)
    return Field(parameter.opts[-1].lstrip("-"), kind, parameter.required, parameter.help or "")


def _option(option: click.Option, text: str) -> list[str]:
    if option.is_flag:
        return [option.opts[-1]] * (text.strip().lower() in ("y", "yes", "true"))
    return [option.opts[-1], text]
