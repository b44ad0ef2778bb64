import click

from growshell.data_manager.state.computations import last_computation
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("program")
@click.pass_obj
def command(shell: Shell) -> Report:
    """Show the program behind the last computed answer."""
    computation = last_computation(shell.home)
    value = {"request": computation.request, "arguments": computation.arguments, "source": computation.source}
    return Report(value, [Section(computation.source, computation.request, "python")], export=computation.source)
