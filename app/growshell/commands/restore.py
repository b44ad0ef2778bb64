import click

from growshell.gate.history import retired_names
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("restore")
@click.argument("name", required=False)
@click.option("--to", metavar="VERSION", help="A version from `growshell log NAME`, instead of its last.")
@click.pass_obj
def command(shell: Shell, name: str | None, to: str | None) -> Report:
    """Bring back a retired capability, with its data. With no NAME, list the retired."""
    from growshell.evolution.rollback import restore

    if not name:
        names = retired_names(shell)
        return Report(names, [Section("\n".join(names) or "Nothing is retired.")])
    step = restore(shell, name, to)
    return said(f"Restored {step.entry.location}.", capability=step.entry.name)
