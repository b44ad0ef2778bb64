"""Finding the row of column names, below any title or details."""

from collections import Counter
from collections.abc import Sequence

from growshell.errors import BadInput
from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import MISSING, Grid, filled
from growshell.runner.tables.receipt import Receipt

LOOKAHEAD = 40
YEARS = range(1900, 2101)
Filled = dict[int, str]


def is_value(text: str) -> bool:
    return bool(read_number(text) or any(read_date(text)))


def value_columns(rows: Sequence[Filled]) -> set[int]:
    """The columns that hold nothing but numbers and dates."""
    cells = [(column, text) for row in rows for column, text in row.items() if text.lower() not in MISSING]
    return {column for column, _ in cells} - {column for column, text in cells if not is_value(text)}


def is_header(row: Filled, below: Sequence[Filled]) -> bool:
    """Whether it has only words, some of them above numbers or dates."""
    words = {column for column, text in row.items() if text.lower() not in MISSING}
    return not any(map(is_value, row.values())) and bool(words & value_columns(below))


def header_index(grid: Grid, receipt: Receipt) -> int:
    """The first row that names the columns which the rows below it use."""
    rows = [filled(row) for row in grid.rows[: 2 * LOOKAHEAD]]
    start = _after_details(grid, rows, receipt)
    for index in range(start, min(len(rows), LOOKAHEAD)):
        row, below = rows[index], rows[index + 1 :]
        used = _used_columns(below)
        unnamed = used - row.keys()
        if len(used) > 1 and min(used) < min(row, default=0):
            unnamed.discard(min(used))  # a first column of row labels often has no name
        if not unnamed:
            if len(row) == 1 and _is_title(below):
                continue
            if not _is_data(row, below) and (below or index == 0):
                return index
            break
        if len(row) > 2 and len(row) * 2 > len(used) and not is_header(below[0], below[1:]):
            return index  # a header with a name left out, since the next row is not one
    nearest = max(range(start, index + 1), key=lambda number: len(rows[number]) > 1)
    if nearest < index and len(rows[nearest]) < len(rows[index]):
        raise BadInput(
            f"{grid.place(nearest)} names {len(rows[nearest])} columns, but {grid.place(index)} has {len(rows[index])} "
            "values. Name every column, and put quotes around values that hold the separator"
        )
    raise BadInput(f"{grid.place(index)} holds values where the column names should be. Add a row of names above it")


def _used_columns(rows: Sequence[Filled]) -> set[int]:
    uses = Counter(column for row in rows for column in row)
    return {column for column, count in uses.items() if count * 2 >= len(rows)}


def _is_title(below: Sequence[Filled]) -> bool:
    """Whether a lone cell stands above a wider header, with only other lone cells between."""
    for index, row in enumerate(below):
        if len(row) > 1:
            return is_header(row, below[index + 1 : index + 2])
    return False


def _after_details(grid: Grid, rows: Sequence[Filled], receipt: Receipt) -> int:
    """Skip titles, and labels with their values, that a gap sets apart from a header."""
    start = 0
    for index in range(1, min(len(rows) - 1, LOOKAHEAD)):
        row, above, below = rows[index], rows[:index], rows[index + 1 :]
        if len(row) < 2 or not grid.follows_gap(index) or row in above or any(map(is_value, row.values())):
            continue
        widest = max(map(len, above))
        if widest < len(row) and len(row) >= max(map(len, below)):
            return index
        if widest <= 2 and not starts_with_table(above) and is_header(row, below[:2]):
            start = start or index
    if start and _could_be_a_row(rows[:start], rows[start], rows[start + 1 :]):
        receipt.layout = tuple(rows[start].values())
        problem = f"the column names could be in {grid.place(start)}, or further up"
        readings = {"below the gap": f"in {grid.place(start)}", "above the gap": "further up"}
        if (
            receipt.choose("where the names are", problem, readings, "Remove the gap or the lines above it")
            != "below the gap"
        ):
            return 0
    return start


def _could_be_a_row(above: Sequence[Filled], row: Filled, below: Sequence[Filled]) -> bool:
    """Whether the lines above it also read as names and rows, with this as a row that has a word for a number."""
    numeric = value_columns(below[:2])
    wide = [index for index, other in enumerate(above) if len(other) == len(row)]
    if not wide or row.keys() <= numeric or any(map(is_value, above[wide[0]].values())):
        return False
    earlier = above[wide[0] + 1 :]
    return bool(earlier) and all(is_value(other.get(column, "0")) for other in earlier for column in numeric)


def starts_with_table(rows: Sequence[Filled]) -> bool:
    """Whether, below any title, there are names with two or more rows of values under them."""
    wide = [row for row in rows if len(row) > 1]
    return len(wide) > 2 and is_header(wide[0], wide[1:])


def _is_data(row: Filled, below: Sequence[Filled]) -> bool:
    """Years, a run of numbers, or dates above numbers may be names."""
    numbers = [text for text in row.values() if read_number(text)]
    whole = [int(text) for text in numbers if text.isdecimal()]
    is_run = len(whole) > 1 and whole == list(range(whole[0], whole[0] + len(whole))) and len(whole) < len(row)
    if len(whole) < len(numbers) or not (is_run or all(number in YEARS for number in whole)):
        return True
    dated = [column for column, text in row.items() if any(read_date(text))]
    return bool(below) and any(any(read_date(below[0].get(column, ""))) for column in dated)
