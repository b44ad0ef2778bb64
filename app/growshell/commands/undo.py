import click

from growshell.report import Report, Section
from growshell.runner.staging.journal import undo
from growshell.shell import Shell


@click.command("undo")
@click.pass_obj
def command(shell: Shell) -> Report:
    """Reverse the file and data changes of the last run that made any."""
    undone = undo(shell.home)
    return Report({"message": undone.summary, "changes": undone.text}, [Section(f"{undone.summary}\n{undone.text}")])
