import click

from growshell.commands._for_leader import LeaderCommands
from growshell.data_manager.state.conversations import COMMAND_LINE
from growshell.errors import BadInput
from growshell.leader.requests import ask
from growshell.outcome import Outcome
from growshell.runner.arguments.stdin import read_piped
from growshell.shell import Shell


@click.command("ask", context_settings={"ignore_unknown_options": True})
@click.argument("request", nargs=-1, required=True)
@click.option("--new", is_flag=True, help="Start a new conversation: take no earlier request into account.")
@click.pass_obj
def command(shell: Shell, request: tuple[str, ...], new: bool) -> Outcome:
    """Ask for something, in your own words. Piped input is its data.

    A request may follow up on those of the last 15 minutes, as "and 50?" does.
    """
    if unknown := [word for word in request if word.startswith("--") and word[2:3].isalpha() and " " not in word]:
        raise BadInput(f"There is no option {unknown[0]}. If it is part of the request, put the request in quotes.")
    shell.conversation, shell.starts_afresh = COMMAND_LINE, new
    return ask(shell, " ".join(request), read_piped(), LeaderCommands(shell))
