from datetime import date, datetime

import click

from growshell.report import Report, Section
from growshell.runner.staging.history import Run, runs
from growshell.runner.staging.journal import recover, undo
from growshell.shell import Shell


@click.command("undo")
@click.argument("run_id", required=False, metavar="[ID]")
@click.option("--list", "listing", is_flag=True, help="List the runs that can be undone, newest first.")
@click.pass_obj
def command(shell: Shell, run_id: str | None, listing: bool) -> Report:
    """Reverse the file and data changes of your last run that made any, or of the run with that id."""
    if listing and run_id:
        raise click.UsageError("Give either --list or an id.")
    if listing:
        recover(shell.home)
        rows = [_row(run) for run in reversed(runs(shell.home))]
        return Report(rows, [Section(rows or "There is nothing to undo.")])
    undone = undo(shell.home, run_id)
    message = f"{undone.summary}."
    return Report({"message": message, "changes": undone.text}, [Section(f"{message}\n{undone.text}")])


def _row(run: Run) -> dict[str, object]:
    until = f" (kept until {date.fromtimestamp(run.goes_at)})" if run.goes_at else ""
    return {
        "id": run.id,
        "time": f"{datetime.fromtimestamp(run.time):%Y-%m-%d %H:%M}",
        "capability": run.label,
        "by": "schedule" if run.scheduled else "you",
        "changes": run.summary + until,
    }
