from datetime import datetime

import click

from growshell.gate.history import history
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("log")
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The most commits to list.")
@click.pass_obj
def command(shell: Shell, name: str | None, limit: int) -> Report:
    """List the changes to the library, or the versions of one capability."""
    if name:
        steps = history(shell, name)[::-1][:limit]
        rows = [{"version": step.number or None} | _row(step.commit, step.time, step.subject) for step in steps]
    else:
        rows = [_row(commit.id, commit.time, commit.subject) for commit in shell.library.log((), limit)]
    return Report(rows, [Section(rows or "Nothing has been committed yet.")])


def _row(commit: str, time: float, subject: str) -> dict[str, object]:
    return {"commit": commit[:8], "time": f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}", "change": subject}
