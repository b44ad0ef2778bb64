"""Writing the migration that a new version needs. The rows that the two versions store for one call are its tests."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from growshell.data_manager.index.entries import Entry
from growshell.errors import Rejected
from growshell.gate.data_check import rows_written, try_on_data
from growshell.gate.proposal import Version
from growshell.gate.rows import Move, Row, converted, migrated, only_adds, rows_in
from growshell.generator.search import Failure, Judge, Search
from growshell.models.interface import Prompt
from growshell.prompts import FENCE, render
from growshell.runner.access import code_of
from growshell.runner.data import Tables, read_data
from growshell.runner.looking.rows import columns_in_words
from growshell.runner.replay import Subject, stored_subject
from growshell.runner.values import from_stored
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.literals import literal
from growshell_validators.mending import code_in, mend_imports

Pairs = Sequence[tuple[Row, Row]]


def with_migration(shell: Shell, entry: Entry, version: Version) -> tuple[Version, tuple[str, ...]]:
    """The version with a migration if it needs one and one is found, and what the user must approve of that."""
    data = read_data(shell.home, entry.name)
    if not rows_in(data):
        return version, ()
    shell.status(f"Trying {entry.name} on a copy of its data")
    old = stored_subject(shell, entry)
    new = Subject(code_of(shell, version.module.entry, {entry.name: version.module}), version.grant)
    pairs = rows_written(shell, old, new, shell.text(entry.tests_path))

    def suits(after: Tables) -> bool:
        return not any(try_on_data(shell, old, new, data, after, version.tests))

    if all(only_adds(*pair) for pair in pairs):
        filling = _filling(new, pairs)
        if suits(migrated(shell, filling, data).after if filling else data):
            return replace(version, migration=filling), ()
    written = _written(shell, version, data, pairs, suits)
    # First the result that most of them agree on, and among those one that can be reversed.
    written.sort(key=lambda each: (-sum(each[1].after == move.after for _, move in written), each[1].backward is None))
    if not written:
        return version, ()
    migration, move = written[0]
    caution = "Its migration changes stored values, and has no exact way back for later rows."
    return replace(version, migration=migration), (caution,) if move.backward is None else ()


def _filling(new: Subject, pairs: Pairs) -> str:
    """A migration that gives old rows each new field that holds a parameter's default, if there is such a field."""
    defaults = []
    for parameter in (parameter for signature in new.signatures.values() for parameter in signature.inputs):
        with suppress(ValueError, SyntaxError):
            defaults.append(ast.literal_eval(parameter.default or ""))
    shapes = sorted({tuple(sorted(old)) for old, _ in pairs})
    lines = []
    for shape in shapes:
        rows = [row for old, row in pairs if tuple(sorted(old)) == shape]
        added = {field: value for row in rows for field, value in row.items() if field not in shape}
        fields = {
            field: value
            for field, value in added.items()
            if value in defaults and all(row.get(field, value) == value for row in rows)
        }
        # A migration is not told which table a row is in, so the fields say it.
        condition = f"if row.keys() >= {literal(set(shape))}:\n        " if len(shapes) > 1 else ""
        lines += [f"    {condition}row.setdefault({field!r}, {value!r})\n" for field, value in fields.items()]
    return f"def migrate(row: dict) -> dict:\n{''.join(lines)}    return row\n" if lines else ""


class _MigrationProposer:
    """It is shown no stored value."""

    def __init__(self, version: Version, data: Tables, pairs: Pairs) -> None:
        fields = columns_in_words(from_stored(list(rows_in(data).values())))
        one_of_each_shape = {tuple(old): (old, new) for old, new in pairs[3:]}
        shown = [(from_stored(old), from_stored(new)) for old, new in [*pairs[:3], *one_of_each_shape.values()]]
        self._told = {"source": version.source, "fields": fields, "pairs": shown}

    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        messages = render("migration", **self._told, failure=failure)
        opening = f"{FENCE}def migrate(row: dict) -> dict:\n"
        return [Prompt("migration", messages, 1000, 0.6, count, 100 * round, opening=opening, stop=("\n```",))]

    def source_in(self, reply: str) -> str:
        return mend_imports(code_in(reply))


def _written(
    shell: Shell, version: Version, data: Tables, pairs: Pairs, suits: Callable[[Tables], bool]
) -> list[tuple[str, Move]]:
    """The model's migrations that turn the one version's rows into the other's."""
    shell.status("Writing a migration")
    moves: dict[str, Move] = {}

    def problems(migration: str) -> list[str]:
        try:
            move = moves[migration] = migrated(shell, migration, data)
            made = converted(shell, move.forward or (), [old for old, _ in pairs])
        except Rejected:
            return ["It fails on a stored record."]  # the message may quote that record
        for (old, new), row in zip(pairs, made, strict=True):
            if not _is_as_stored(row, new):
                return [f"It turns {from_stored(old)} into {from_stored(row)}, and not into {from_stored(new)}."]
        return [] if suits(move.after) else ["The module misreads the stored records after it."]

    judge = Judge()
    Search(shell, _MigrationProposer(version, data, pairs), [problems], judge).run()
    return [(migration, moves[migration]) for migration in judge.candidates]


def _is_as_stored(made: Row, stored: Row) -> bool:
    """A field that holds the time of the call is one that no migration can know."""
    today = date.today().isoformat()
    return all(today in str(value) or same_value(made.get(field), value) for field, value in stored.items())
