import click

from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("redevelop")
@click.argument("target", metavar="NAME|FILE")
@click.option("--goal", type=click.Choice(["simpler", "faster"]), help="What the rewrite must be. By default, either.")
@click.option("--name", help="What a script's capability is called, in place of the file's name.")
@click.option("--background", is_flag=True, help="Return at once. `growshell tasks` follows it.")
@click.pass_obj
def command(shell: Shell, target: str, goal: str | None, name: str | None, background: bool) -> Outcome:
    """Rewrite a capability or a script of yours, keeping what it does.

    A script comes back as a capability. Its file is never changed.
    """
    from growshell.evolution.redevelop.original import inputs_for
    from growshell.evolution.tasks.queue import REDEVELOP, start_task

    def work() -> Outcome:
        chosen, inputs = inputs_for(shell, target, name)
        return start_task(shell, REDEVELOP, chosen, inputs | {"goal": goal}, background=background)

    return recorded(shell, f"/redevelop {target}", work)
