from pathlib import Path

import click

from growshell.report import Report, said
from growshell.shell import Shell


@click.command("rollback")
@click.argument("name")
@click.option("--to", metavar="VERSION", help="A version number or commit from `growshell log NAME`.")
@click.option(
    "--migration",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A module whose migrate(row) gives each stored row the shape of that version.",
)
@click.pass_obj
def command(shell: Shell, name: str, to: str | None, migration: Path | None) -> Report:
    """Bring back an earlier version of a capability, as a new commit.

    Its data goes back to that version's shape, and no row is dropped.
    """
    from growshell.commands._resources import means_a_resource, resource_named, rolled_back
    from growshell.evolution.add import read_source
    from growshell.evolution.rollback import roll_back

    if means_a_resource(shell, name):
        return rolled_back(shell, resource_named(name), None if to is None else click.IntRange(0)(to))
    step = roll_back(shell, name, to, read_source(migration) if migration else "")
    return said(f"{step.entry.name} is as it was in version {step.number}.", capability=step.entry.name)
