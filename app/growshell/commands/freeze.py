import click

from growshell.commands._resources import means_a_resource, resource_named
from growshell.data_manager.state.frozen import frozen_names, set_frozen
from growshell.report import Report, Section, said
from growshell.resources.catalog import PREFIX
from growshell.shell import Shell


@click.command("freeze")
@click.argument("name", required=False)
@click.option("--off", is_flag=True, help="Allow changes again.")
@click.pass_obj
def command(shell: Shell, name: str | None, off: bool) -> Report:
    """Refuse every change to a capability or a resource. With no NAME, list the frozen."""
    frozen = frozen_names(shell.home)
    if not name:
        return Report(frozen, [Section("\n".join(frozen) or "Nothing is frozen.")])
    if name not in frozen:
        name = PREFIX + resource_named(name) if means_a_resource(shell, name) else shell.entry(name).name
    set_frozen(shell.home, name, not off)
    return said(f"{name} can be changed." if off else f"{name} is frozen. It runs as before.", capability=name)
