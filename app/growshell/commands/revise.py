import click

from growshell.outcome import Outcome
from growshell.shell import Shell


@click.command("revise")
@click.argument("name")
@click.argument("wish", nargs=-1, required=True)
@click.pass_obj
def command(shell: Shell, name: str, wish: tuple[str, ...]) -> Outcome:
    """Make the next version of a capability, as you wish it.

    It keeps passing its stored tests, unless you agree to overturn one. The wish may hold examples, written as
    `assert NAME(...) == RESULT`.
    """
    from growshell.evolution.revise import revise_or_hold

    return revise_or_hold(shell, name, " ".join(wish))
