import click

from growshell.report import Report, said
from growshell.shell import Shell


@click.command("rename")
@click.argument("name")
@click.argument("names", nargs=-1, required=True, metavar="[OLD] NEW")
@click.pass_obj
def command(shell: Shell, name: str, names: tuple[str, ...]) -> Report:
    """Rename a capability, or one of its functions, parameters or fields.

    Its tests, screen, data, phrasings, schedules, pins and callers follow. No model is involved.
    """
    from growshell.evolution.rename import rename

    if len(names) > 2:
        raise click.UsageError("Give a new name, or an old and a new one.")
    name = shell.entry(name).name
    old, new = (name, *names)[-2:]
    return said(f"Renamed {old} to {new}.", capability=rename(shell, name, old, new))
