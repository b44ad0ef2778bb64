"""From a typed line to the core: a request, or after a slash the command or capability that it names."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from growshell.commands import command_names, load_command
from growshell.errors import BadInput
from growshell.report import Report, Section

if TYPE_CHECKING:
    from growshell.outcome import Outcome
    from growshell.shell import Shell

NOT_IN_THE_APP = ("mcp", "completion")
"""They speak to another program on standard output, so the app shows their help."""


def is_slash_line(line: str) -> bool:
    """A request that starts with a path such as /tmp/notes.txt is not one."""
    return bool(re.match(r"/[\w.-]*(\s|$)", line))


def with_slash(line: str) -> str:
    """Messages name commands as they are typed in a shell, so `growshell undo` is taken for `/undo`."""
    first, _, rest = line.partition(" ")
    return f"/{rest}" if first == "growshell" and rest.partition(" ")[0] in command_names() else line


def split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BadInput(f"{error}. Close the quote, or put a backslash before it.") from error


def run_request(shell: Shell, text: str, conversation: str) -> Outcome:
    from growshell.commands._for_leader import LeaderCommands
    from growshell.leader.requests import ask

    shell.conversation = conversation
    return ask(shell, text, commands=LeaderCommands(shell))


def run_line(shell: Shell, line: str, conversation: str) -> Outcome | Report:
    """A command wins over a capability of the same name, which `/run NAME` still reaches."""
    words = split(line[1:])
    if not words:
        raise BadInput("Type the name of a command or a capability after the slash. Tab completes it.")
    if words[0] == "run" and words[1:2] not in ([], ["--help"]):
        words = words[1:]
    elif words[0] in command_names():
        return run_command(shell, words)
    if words[1:] == ["--help"]:
        return run_command(shell, ["run", *words])
    from growshell.runner.run import run

    shell.conversation = conversation
    return run(shell, words[0], words[1:])


def run_command(shell: Shell, words: Sequence[str]) -> Outcome | Report:
    context = context_of(words[0])
    if ("--help" in words and (words[0] != "run" or words[1] == "--help")) or words[0] in NOT_IN_THE_APP:
        return Report(None, [Section(context.get_help())])
    try:
        end: Outcome | Report = context.command.main(words[1:], context.info_name, standalone_mode=False, obj=shell)
    except click.ClickException as error:
        raise BadInput(f"{error.format_message()}\n/{words[0]} --help says how it is used.") from error
    return end


def context_of(name: str) -> click.Context:
    command = load_command(name)
    assert command
    return click.Context(command, info_name=f"/{name}", terminal_width=72)


def described_commands(start: str = "") -> dict[str, str]:
    """What each command whose name begins with `start` does."""
    names = (name for name in command_names() if name.startswith(start))
    return {name: context_of(name).command.get_short_help_str(120) for name in names}
