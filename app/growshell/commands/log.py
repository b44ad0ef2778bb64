from datetime import datetime

import click

from growshell.evolution.proposal import paths_of
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("log")
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The most commits to list.")
@click.pass_obj
def command(shell: Shell, name: str | None, limit: int) -> Report:
    """List the changes to the library, or to one capability."""
    commits = shell.library.log(paths_of(shell.entry(name)) if name else (), limit)
    rows = [
        {"commit": each.id[:8], "time": f"{datetime.fromtimestamp(each.time):%Y-%m-%d %H:%M}", "change": each.subject}
        for each in commits
    ]
    return Report(rows, [Section(rows or "Nothing has been committed yet.")])
