import click

from growshell.evolution.crashes import crash_of, repair
from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("repair")
@click.argument("name", required=False)
@click.pass_obj
def command(shell: Shell, name: str | None) -> Outcome:
    """Mend the fault behind the last crash, or the last of one capability."""
    text = f"/repair {name or ''}".strip()
    return recorded(shell, text, lambda: repair(shell, crash_of(shell, name), asked_for=True))
