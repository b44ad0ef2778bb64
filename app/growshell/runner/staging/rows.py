"""A change to a capability's data as the rows that it touches, so that it can be undone beneath later ones."""

import json

from growshell.data_manager.state.rows import Packed
from growshell.runner.data import DataChange, Tables
from growshell.runner.sandbox.calls import Touched


def change_to(name: str, packed: Packed, touched: Touched | None) -> DataChange:
    """What a call did to the data that it was given. A table to which rows were only added is not parsed."""
    if touched is None:
        return DataChange(name, {}, {})
    before: Tables = {}
    for table, (text, _, highest) in packed.tables.items():
        if table not in touched:
            before[table] = json.loads(text)
        elif any(int(number) <= highest for number in touched[table]):
            before[table] = {number: row for number, row in json.loads(text).items() if number in touched[table]}
        else:
            before[table] = {}
    after = {table: {n: row for n, row in rows.items() if row is not None} for table, rows in touched.items()}
    return DataChange(name, before, after)


def _spelled(value: object) -> str:
    """Compared in this form, 1 is not True, and NaN is itself."""
    return json.dumps(value, sort_keys=True)


def touched_rows(change: DataChange) -> DataChange | None:
    """The change without the rows that stay the same. None if they all do."""
    before, after = _differing(change.before, change.after), _differing(change.after, change.before)
    if before.keys() == after.keys() and not any([*before.values(), *after.values()]):
        return None
    return DataChange(change.name, before, after)


def _differing(tables: Tables, others: Tables) -> Tables:
    differing: Tables = {}
    for table, rows in tables.items():
        other_rows = others.get(table, {})
        differing[table] = {}
        for number, row in rows.items():
            other = other_rows.get(number)
            if row is not other and _spelled(row) != _spelled(other):
                differing[table][number] = row
    return differing


def is_intact(change: DataChange, tables: Tables) -> bool:
    """Whether the rows that it added or changed are still as it left them."""
    return not any(_differing(change.after, tables).values())


def with_change(tables: Tables, change: DataChange) -> Tables:
    result = {table: dict(rows) for table, rows in tables.items()}
    for table, rows in change.before.items():
        for number in rows.keys() - change.after.get(table, {}).keys():
            del result[table][number]
        if table not in change.after and not result.get(table):
            result.pop(table, None)
    for table, rows in change.after.items():
        if rows or table not in change.before:
            result.setdefault(table, {}).update(rows)
    return result


def rebased(change: DataChange, tables: Tables) -> DataChange | None:
    """The same change, made to `tables`, which others have changed since. None if they touched the same rows."""
    touched = touched_rows(change)
    if touched is None:
        return DataChange(change.name, tables, tables)
    backwards = DataChange(change.name, touched.after, touched.before)
    return DataChange(change.name, tables, without_change(tables, backwards)) if is_intact(backwards, tables) else None


def without_change(tables: Tables, change: DataChange) -> Tables:
    """A deleted row comes back under a new number if a later row has taken its own."""
    restored: Tables = {}
    for table, rows in change.before.items():
        taken = tables.get(table, {}).keys() - change.after.get(table, {}).keys()
        highest = max(map(int, [*rows, *taken]), default=0)
        restored[table] = {}
        for number, row in rows.items():
            if number in taken:
                highest += 1
                number = str(highest)
            restored[table][number] = row
    result = with_change(tables, DataChange(change.name, change.after, restored))
    for table, rows in restored.items():
        if rows:
            result[table] = dict(sorted(result[table].items(), key=lambda item: int(item[0])))
    return result
