from typing import Literal

import click

from growshell.errors import BadInput
from growshell.report import Report, Section, said
from growshell.runner.arguments.conversion import Word
from growshell.runner.data import read_data, rows_of
from growshell.runner.records import Record, change_records, delete_records, table_named
from growshell.runner.tables import write_rows
from growshell.runner.values import from_stored, plain
from growshell.shell import Shell


@click.command("data")
@click.argument("name")
@click.option("--format", "written_as", type=click.Choice(["csv", "json"]), help="Write the rows for export.")
@click.option("--row", type=int, metavar="ID", help="The _id of the row to change or delete.")
@click.option("--table", default="", metavar="NAME", help="Which table, if there are several.")
@click.option("--set", "values", multiple=True, metavar="FIELD=VALUE", help="Change a field of that row.")
@click.option("--delete", is_flag=True, help="Delete that row.")
@click.pass_obj
def command(
    shell: Shell,
    name: str,
    written_as: Literal["csv", "json"] | None,
    row: int | None,
    table: str,
    values: tuple[str, ...],
    delete: bool,
) -> Report:
    """Show, export or change the data that a capability keeps."""
    # A retired capability is not in the index, and its data is still the user's.
    tables = read_data(shell.home, name) if name.isidentifier() else {}
    if not tables:
        name = shell.entry(name).name
        tables = read_data(shell.home, name)
    if row is not None or values or delete:
        if row is None or bool(values) == delete or not all("=" in value for value in values):
            raise click.UsageError("Give --row, and either --set FIELD=VALUE or --delete.")
        table = table_named(tables, table)
        if str(row) not in tables[table]:
            raise BadInput(f"There is no row {row}. `growshell data {name}` lists them.")
        records = [Record(table, row, from_stored(tables[table][str(row)]))]
        if delete:
            return said(delete_records(shell, name, records))
        pairs = [value.partition("=") for value in values]
        return said(change_records(shell, name, records, {field: Word(text) for field, _, text in pairs}))
    rows = rows_of({table: tables[table_named(tables, table)]} if table else tables)
    if written_as:
        text = write_rows(plain(rows), written_as)
        return Report(rows, [Section(text.replace("\r\n", "\n"))], export=text)
    return Report(rows, [Section(rows or f"{name} keeps no data.")])
