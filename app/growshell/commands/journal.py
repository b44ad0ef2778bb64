from datetime import datetime

import click

from growshell.data_manager.state.journal import read_notes
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("journal")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The most entries to list.")
@click.pass_obj
def command(shell: Shell, limit: int) -> Report:
    """List past proposals: their source, what was expected, and how they ended."""
    notes = read_notes(shell.home)[::-1][:limit]
    rows = [
        {
            "time": f"{datetime.fromtimestamp(note.time):%Y-%m-%d %H:%M}",
            "proposal": note.summary,
            "source": note.source,
            "expectation": note.expectation,
            "outcome": note.outcome,
        }
        for note in notes
    ]
    return Report([note._asdict() for note in notes], [Section(rows or "Nothing has been proposed yet.")])
