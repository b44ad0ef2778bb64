"""Changing or deleting stored rows directly. No code of the capability runs, and `undo` takes it back."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import read_evidence
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput
from growshell.rendering.text import as_text
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.conversion import convert
from growshell.runner.data import DataChange, Tables, has_text_data, holding, read_data
from growshell.runner.effects import settle
from growshell.runner.staging.changesets import keep, load
from growshell.runner.staging.history import runs
from growshell.runner.values import from_stored, plain, to_stored
from growshell.shell import Shell


class Record(NamedTuple):
    table: str
    number: int
    fields: dict[str, Any]

    def __str__(self) -> str:
        return ", ".join(f"{name} {_in_words(value)}" for name, value in self.fields.items())[:200]


def records_in(tables: Tables, table: str) -> list[Record]:
    return [Record(table, int(number), from_stored(row)) for number, row in tables.get(table, {}).items()]


def table_named(tables: Tables, name: str) -> str:
    """The name may be left out where only one table has rows."""
    filled = [table for table, rows in tables.items() if rows]
    if name in tables or (not name and len(filled) == 1):
        return name or filled[0]
    raise BadInput(f"Name one of its tables: {', '.join(filled)}." if filled else "It has no stored rows.")


def field_types(records: Sequence[Record], entry: Entry | None) -> dict[str, str]:
    """The annotation that suits each field. A parameter of the same name tells what the values cannot."""
    parameters = [each for function in (entry.public if entry else ()) for each in function.signature.inputs]
    annotations = {parameter.name: parameter.annotation for parameter in reversed(parameters)}
    seen: dict[str, set[str]] = {}
    for record in records:
        for name, value in record.fields.items():
            seen.setdefault(name, set()).add("None" if value is None else type(value).__name__)
    types = {}
    for name, kinds in seen.items():
        annotation = annotations.get(name, "str")
        if kinds == {"None"} or ("Literal" in annotation and kinds <= {"str", "None"}):
            kinds = {annotation} | kinds & {"None"}
        elif "int" in kinds and "float" in annotation:  # amounts that happen to be whole so far
            kinds.add("float")
        types[name] = " | ".join(sorted(kinds, reverse=True))
    return types


def _typed(annotation: str, value: object) -> object:
    if "Decimal" in annotation and value is not None:
        return Decimal(str(convert(parse_type("int | float"), value, None)))
    return convert(parse_type(annotation.replace("Decimal", "float")), value, None)


def last_written(shell: Shell, name: str, records: Sequence[Record]) -> Record:
    """The one that the user added or changed last. Failing a history of that, the newest."""
    by_place = {(record.table, str(record.number)): record for record in records}
    for run in reversed(runs(shell.home)):
        change = load(shell.home, run.id).data if run.data_name == name and not run.scheduled else None
        places = [(table, number) for table, rows in (change.after if change else {}).items() for number in rows]
        if touched := [by_place[place] for place in places if place in by_place]:
            return touched[-1]
    return max(records, key=lambda record: record.number)


def change_records(shell: Shell, name: str, records: Sequence[Record], values: Mapping[str, object]) -> str:
    """Give the rows those values, which may be text as it was typed. Says what was done."""
    entry = shell.index.get(name)
    types = field_types(records_in(read_data(shell.home, name), records[0].table), entry)
    typed = {}
    for field, value in values.items():
        if field not in types:
            raise BadInput(f"These rows have no field {field!r}. They have {', '.join(types)}.")
        try:
            typed[field] = _typed(types[field], value)
        except BadInput as error:
            raise BadInput(f"{field}: {error}") from None
    if has_text_data(shell.home, name, read_evidence(shell.library, entry) if entry else None):
        typed = plain(typed)
    changed = [record._replace(fields=record.fields | typed) for record in records]
    _replace(shell, name, records, changed)
    now = ", ".join(f"{field} is now {_in_words(value)}" for field, value in typed.items())
    return f"Changed {_which(records)}: {now}. To reverse it: growshell undo"


def delete_records(shell: Shell, name: str, records: Sequence[Record]) -> str:
    _replace(shell, name, records, [])
    return f"Deleted {_which(records)}. To reverse it: growshell undo"


def _which(records: Sequence[Record]) -> str:
    return f"the row with {records[0]}" if len(records) == 1 else f"{len(records):,} rows"


def _in_words(value: object) -> str:
    text = f"{value:.15g}" if isinstance(value, float) else as_text(value)
    return "empty" if value in (None, "") else text[:60]


def _replace(shell: Shell, name: str, old: Sequence[Record], new: Sequence[Record]) -> None:
    with holding(shell.home, name):
        before = read_data(shell.home, name)
        after = {table: dict(rows) for table, rows in before.items()}
        staying = {(record.table, record.number): record for record in new}
        for table, number, fields in old:
            if before.get(table, {}).get(str(number)) != to_stored(fields):
                raise BadInput("That row has changed in the meantime, so nothing was done. Try again.")
            if (table, number) in staying:
                after[table][str(number)] = to_stored(staying[table, number].fields)
            else:
                del after[table][str(number)]
        settle(shell, Grant(), keep(shell.home, name, None, DataChange(name, before, after)))
