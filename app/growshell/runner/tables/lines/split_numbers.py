"""Finding numbers such as 1,234.50 that lack their quotes, so that the comma cuts them in two."""

import re
from collections import Counter
from collections.abc import Sequence

from growshell.runner.tables.conversion.numbers import CURRENCY, read_number
from growshell.runner.tables.grid import Grid, Row, clean, shown
from growshell.runner.tables.header import LOOKAHEAD
from growshell.runner.tables.receipt import Receipt

HEAD = re.compile(rf"[-+(]?(?:{CURRENCY})?-?\d{{1,3}}")
TAIL = re.compile(rf"(\d\d|\d{{3}}(\.\d+)?)\)? ?(?:{CURRENCY})?")
JOINED, APART = "one number", "two values"


def join_split_numbers(body: Grid, lengths: Sequence[int], receipt: Receipt) -> None:
    """The rows are all of one width by now. `lengths` has the number of values that each had in the file."""
    for column in range(len(body.rows[0]) - 1 if body.rows else 0):
        indexes = _split_rows(body, lengths, column)
        if not indexes:
            continue
        head, tail = body.rows[indexes[0]][column : column + 2]
        problem = f"{body.place(indexes[0])} has {shown(head)} and then {shown(tail)}, which may be one number"
        readings = {JOINED: f"the number {_joined(body.rows[indexes[0]], column)[column]}", APART: APART}
        advice = "Put quotes around values that hold the separator"
        if receipt.choose(f"commas in the numbers of column {column + 1}", problem, readings, advice) == JOINED:
            for index in indexes:
                body.rows[index] = _joined(body.rows[index], column)


def _split_rows(body: Grid, lengths: Sequence[int], column: int) -> list[int]:
    """It takes two of three signs: a longer line, a number where others have none, and cents in the wrong column."""
    whole = [index for index, row in enumerate(body.rows[:LOOKAHEAD]) if not _could_be_split(row, column)]
    cells = [clean(body.rows[index][column]) for index in whole]
    numbers = [text for text in cells if read_number(text)]
    if not numbers:
        return []
    usual_length = Counter(lengths[index] for index in whole).most_common(1)[0][0]
    is_misplaced = not any(read_number(clean(body.rows[index][column + 1])) for index in whole)
    have_cents = all("." in text for text in numbers)
    if max(lengths) == usual_length and not (is_misplaced and have_cents):
        return []
    found = []
    for index, row in enumerate(body.rows):
        is_longer = lengths[index] > usual_length
        if (is_longer or (is_misplaced and have_cents)) and _could_be_split(row, column):
            has_moved_cents = have_cents and "." in str(row[column + 1])
            if sum([is_longer, is_misplaced, has_moved_cents]) >= 2:
                found.append(index)
    return found


def _could_be_split(row: Row, column: int) -> bool:
    return bool(TAIL.fullmatch(str(row[column + 1])) and HEAD.fullmatch(str(row[column])))


def _joined(row: Row, column: int) -> Row:
    end = column + 2
    if end < len(row) and re.fullmatch(r"\d{3}", str(row[end - 1])) and re.fullmatch(r"\d{3}\.\d+", str(row[end])):
        end += 1
    number = ",".join(map(str, row[column:end]))
    return (*row[:column], number, *row[end:]) + ("",) * (end - column - 1)
