"""Finding the table in a grid: its header below any title, and its rows above any total."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from growshell.errors import BadInput
from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.columns import MISSING, clean, type_columns
from growshell.runner.tables.grid import Grid, Row, shown
from growshell.runner.tables.numbers import read_number

LOOKAHEAD = 30
TOTAL = r"(?i)(grand |overall )?(totals?|sum|summe|gesamt|totaal|totale)( \w+)?:?"
SUBTOTAL = r"(?i)sub-? ?total\b.*"
YEARS = range(1900, 2101)


def rows_in(grid: Grid) -> list[dict[str, object]]:
    if not grid.rows:
        raise BadInput("it is empty. Check that the export finished")
    top = _header_index(grid)
    header = grid.rows[top]
    body = grid.only([index for index in range(top + 1, len(grid.rows)) if not _repeats(grid.rows[index], header)])
    _check_body(header, body)
    if len(body.rows) > 1 and (above := _above_total(header, body)):
        return above
    return _records(header, body)


def _repeats(row: Row, header: Row) -> bool:
    """Joined exports repeat their header, at times behind a byte-order mark."""
    return row[-1] == header[-1] and len(header) > 1 and list(map(clean, row)) == list(map(clean, header))


def _filled(row: Row) -> dict[int, str]:
    return {index: text for index, cell in enumerate(row) if (text := clean(cell))}


def _is_value(text: str) -> bool:
    return bool(read_number(text) or any(read_date(text)))


def _header_index(grid: Grid) -> int:
    """The first row that names the columns which the rows below it use."""
    rows = [_filled(row) for row in grid.rows[: 2 * LOOKAHEAD]]
    start = _after_details(grid, rows)
    for index in range(start, min(len(rows), LOOKAHEAD)):
        row, below = rows[index], rows[index + 1 :]
        uses = Counter(column for other in below for column in other)
        used = {column for column, count in uses.items() if count * 2 >= len(below)}
        unnamed = used - row.keys() - ({min(used)} if len(used) > 1 and min(used) < min(row, default=0) else set())
        if not unnamed:
            if not _is_data(row, below) and (below or index == 0):
                return index
            break
        if len(row) > 2 and len(row) * 2 > len(used) and not _is_header(below[0], below[1:]):
            return index  # a header with a name left out, since the next row is not one
    nearest = max(range(start, index + 1), key=lambda number: len(rows[number]) > 1)
    if nearest < index and len(rows[nearest]) < len(rows[index]):
        raise BadInput(
            f"{grid.place(nearest)} names {len(rows[nearest])} columns, but {grid.place(index)} has {len(rows[index])} "
            "values. Name every column, and put quotes around values that hold the separator"
        )
    raise BadInput(f"{grid.place(index)} holds values where the column names should be. Add a row of names above it")


def _after_details(grid: Grid, rows: list[dict[int, str]]) -> int:
    """Skip label and value pairs that a gap sets apart from a header."""
    for index in range(1, min(len(rows), LOOKAHEAD)):
        if len(rows[index - 1]) > 2:
            break
        is_apart = grid.lines[index] > grid.lines[index - 1] + 1
        if is_apart and len(rows[index]) > 1 and _is_header(rows[index], rows[index + 1 :]):
            return index
    return 0


def _value_columns(rows: Sequence[dict[int, str]]) -> set[int]:
    cells = [(column, text) for row in rows for column, text in row.items() if text.lower() not in MISSING]
    return {column for column, _ in cells} - {column for column, text in cells if not _is_value(text)}


def _is_header(row: dict[int, str], below: Sequence[dict[int, str]]) -> bool:
    """Whether it has only words, some of them above numbers or dates."""
    words = {column for column, text in row.items() if text.lower() not in MISSING}
    return not any(map(_is_value, row.values())) and bool(words & _value_columns(below))


def _is_data(row: dict[int, str], below: Sequence[dict[int, str]]) -> bool:
    """Years, a run of numbers, or dates above numbers may be names."""
    numbers = [text for text in row.values() if read_number(text)]
    whole = [int(text) for text in numbers if text.isdecimal()]
    is_run = len(whole) > 1 and whole == list(range(whole[0], whole[0] + len(whole))) and len(whole) < len(row)
    if len(whole) < len(numbers) or not (is_run or all(number in YEARS for number in whole)):
        return True
    dated = [column for column, text in row.items() if any(read_date(text))]
    return any(any(read_date(other.get(column, ""))) for other in below[:1] for column in dated)


def _check_body(header: Row, body: Grid) -> None:
    rows, width = body.rows, len(header)
    for index, row in enumerate(rows):
        if len(row) > width and _filled(row[width:]):
            raise BadInput(
                f"{body.place(index)} has {len(row)} values for {width} columns. "
                "Put quotes around values that hold the separator"
            )
        if str(row[0])[:3].lower() == "sub" and re.fullmatch(SUBTOTAL, clean(row[0])):
            raise BadInput(f"{body.place(index)} is a subtotal, which would be counted twice. Remove such rows")
    first, *below = [_filled(row) for row in rows[:LOOKAHEAD]] or [{}]
    if len(below) > 1 and _is_header(first, below) and not re.search(r"\d\d|^\d", "\n".join(first.values()), re.M):
        raise BadInput(f"{body.place(0)} looks like units or a second row of column names. Keep one row of names")
    if len(rows) > 1 and width > 2 and body.lines[-1] > body.lines[-2] + 1 and len(last := _filled(rows[-1])) == 1:
        note = min(last.values())
        if not _is_value(note) and not re.fullmatch(TOTAL, note):
            raise BadInput(f"{shown(note)} ({body.place(-1)}) looks like a note below the table. Remove it")


def _above_total(header: Row, body: Grid) -> list[dict[str, object]] | None:
    """The rows above the last one, if that is their total."""
    last = _filled(body.rows[-1])
    words = [text for text in last.values() if not read_number(text) and text.lower() not in MISSING]
    is_labelled = len(words) == 1 and bool(re.fullmatch(TOTAL, words[0]))
    is_bare = not words and len(body.rows) > 2 and all(len(_filled(row)) > len(last) for row in body.rows[-3:-1])
    if not is_labelled and not (is_bare and min(last) > min(_filled(body.rows[-2]))):
        return None
    rows = _records(header, body._replace(rows=body.rows[:-1]))
    names = _names(header, body.rows)
    numbers = {names[column]: number for column, text in last.items() if (number := read_number(text))}
    for name, number in numbers.items():
        total = math.fsum(value for row in rows if isinstance(value := row.get(name), int | float))
        if any(read is not None and math.isclose(read, total, abs_tol=0.011) for read in number[:2]):
            return rows
    if is_labelled and numbers:
        raise BadInput(
            f"{body.place(-1)} says {shown(words[0])}, but is not the sum of the rows above. Remove or rename it"
        )
    return rows if is_labelled else None


def _names(header: Row, rows: list[Row]) -> dict[int, str]:
    """A name for each column that has a name or a value. No two are alike."""
    names: dict[str, int] = {}
    for index, cell in enumerate(header):
        name = " ".join(clean(cell).split())
        if name or any(clean(row[index]) for row in rows if len(row) > index):
            name = name or f"column {index + 1}"
            while name in names:
                name += f" (column {index + 1})"
            names[name] = index
    return {index: name for name, index in names.items()}


def _records(header: Row, body: Grid) -> list[dict[str, object]]:
    names = _names(header, body.rows)
    columns = [[row[index] if index < len(row) else "" for row in body.rows] for index in names]
    keys = list(names.values())
    typed = type_columns(keys, columns, body)
    return [dict(zip(keys, values, strict=True)) for values in zip(*typed, strict=True)]
