import click

from growshell.commands._resources import commit_row, means_a_resource, resource_log, resource_named
from growshell.gate.history import history
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("log")
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The most commits to list.")
@click.pass_obj
def command(shell: Shell, name: str | None, limit: int) -> Report:
    """List the changes to the library, or the versions of one capability."""
    if name and means_a_resource(shell, name):
        return resource_log(shell, resource_named(name))
    if name:
        steps = history(shell, name)[::-1][:limit]
        rows = [{"version": step.number or None} | commit_row(step.commit, step.time, step.subject) for step in steps]
    else:
        rows = [commit_row(commit.id, commit.time, commit.subject) for commit in shell.library.log((), limit)]
    return Report(rows, [Section(rows or "Nothing has been committed yet.")])
