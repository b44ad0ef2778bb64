from typing import Literal

import click

from growshell.report import Report, Section
from growshell.runner.data import read_data, rows_of
from growshell.runner.tables import write_rows
from growshell.runner.values import plain
from growshell.shell import Shell


@click.command("data")
@click.argument("name")
@click.option("--format", "written_as", type=click.Choice(["csv", "json"]), help="Write the rows for export.")
@click.pass_obj
def command(shell: Shell, name: str, written_as: Literal["csv", "json"] | None) -> Report:
    """Show or export the data that a capability keeps."""
    # A retired capability is not in the index, and its data is still the user's.
    rows = (name.isidentifier() and rows_of(read_data(shell.home, name))) or rows_of(
        read_data(shell.home, shell.entry(name).name)
    )
    if written_as:
        text = write_rows(plain(rows), written_as)
        return Report(rows, [Section(text.replace("\r\n", "\n"))], export=text)
    return Report(rows, [Section(rows or f"{name} keeps no data.")])
