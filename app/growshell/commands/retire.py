import click

from growshell.report import Report, said
from growshell.shell import Shell


@click.command("retire")
@click.argument("name")
@click.pass_obj
def command(shell: Shell, name: str) -> Report:
    """Take a capability out of the library. Its history and data are kept."""
    from growshell.evolution.rollback import retire

    name = retire(shell, name)
    return said(f"Retired {name}. To bring it back, with its data: growshell restore {name}", capability=name)
