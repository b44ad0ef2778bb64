import click

from growshell.outcome import Outcome
from growshell.shell import Shell


@click.command("open")
@click.argument("name")
@click.pass_obj
def command(shell: Shell, name: str) -> Outcome:
    """Open a capability's screen. With no terminal, print its panels once."""
    from growshell.screens.boards import app_board

    entry = app_board(shell, name).entry
    assert entry
    return Outcome("done", entry.name, opens=entry.name)
