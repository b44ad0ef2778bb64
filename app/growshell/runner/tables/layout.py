"""Telling a table's rows from the other lines of a grid. A line is left out on evidence, or on the user's word."""

import re

from growshell.errors import BadInput
from growshell.runner.tables.grid import Grid, Row, clean, filled
from growshell.runner.tables.header import (
    LOOKAHEAD,
    Filled,
    header_index,
    is_header,
    is_value,
    starts_with_table,
    value_columns,
)
from growshell.runner.tables.lines.derived import Finding
from growshell.runner.tables.lines.split_numbers import join_split_numbers
from growshell.runner.tables.lines.summaries import judge_summaries, leave_out, user_leaves_out
from growshell.runner.tables.naming import named_columns
from growshell.runner.tables.receipt import Receipt, spans
from growshell.runner.tables.rows import Columns

MOST_NOTES = 10


def columns_in(grid: Grid, receipt: Receipt) -> Columns:
    """This uses up the grid."""
    if not grid.rows:
        raise BadInput("it is empty. Check that the export finished")
    top = header_index(grid, receipt)
    above, header = grid.part(0, top), grid.rows[top]
    receipt.unit, receipt.header = grid.unit, grid.lines[top]
    receipt.layout = tuple(filled(header).values())
    _leave_out_above(above, receipt)
    del grid.rows[: top + 1], grid.lines[: top + 1]
    _leave_out_repeats(grid, header, above, receipt)
    lengths = list(map(len, grid.rows))
    _pad(grid, len(header))
    if grid.separator == ",":
        join_split_numbers(grid, lengths, receipt)
    _leave_out_units(grid, receipt)
    _leave_out_summaries(grid, above, receipt)
    return named_columns(header, grid, receipt)


def _leave_out_above(above: Grid, receipt: Receipt) -> None:
    if starts_with_table([filled(row) for row in above.rows]):
        problem = (
            f"{spans(above.unit, above.lines)} may be another table, above the one at {above.unit} {receipt.header}"
        )
        readings = {"leave them out": "leave them out, and read the lower table"}
        receipt.choose("the lines above the names", problem, readings, "Keep one table in a file")
    receipt.leave_out("above the names", above.lines)


def _leave_out_repeats(body: Grid, header: Row, above: Grid, receipt: Receipt) -> None:
    """Joined exports repeat their header, at times behind a byte-order mark, and with it their title."""
    names, last = list(map(clean, header)), header[-1]
    titles = [filled(row).get(0) for row in above.rows]
    reasons = {}
    for index in [index for index, row in enumerate(body.rows) if row[-1] == last]:
        if list(map(clean, body.rows[index])) != names or not (len(names) > 1 or _are_values(body)):
            continue
        reasons[index] = "the names again"
        for earlier in range(max(0, index - len(titles)), index):
            if clean(body.rows[earlier][0]) in titles and len(filled(body.rows[earlier])) < len(names):
                reasons[earlier] = "above the names"
    leave_out(body, reasons, receipt)


def _are_values(body: Grid) -> bool:
    return is_value(clean(body.rows[0][0]))


def _pad(body: Grid, width: int) -> None:
    if set(map(len, body.rows)) <= {width}:
        return
    for index, row in enumerate(body.rows):
        if len(row) > width and filled(row[width:]):
            raise BadInput(
                f"{body.place(index)} has {len(row)} values for {width} columns. "
                "Put quotes around values that hold the separator"
            )
        body.rows[index] = (row + ("",) * width)[:width]


def _leave_out_units(body: Grid, receipt: Receipt) -> None:
    rows = [filled(row) for row in body.rows[:LOOKAHEAD]]
    if len(rows) < 3 or not is_header(rows[0], rows[1:]):
        return
    if any(re.search(r"\d\d|^\d", text) for text in rows[0].values()):
        return
    if user_leaves_out(body, Finding([0], "looks like units or a second row of column names"), receipt):
        leave_out(body, {0: "units or names"}, receipt)


def _leave_out_summaries(body: Grid, above: Grid, receipt: Receipt) -> None:
    """Totals, and whatever else stands below or between the rows."""
    sample = [filled(row) for row in body.rows[:LOOKAHEAD]]
    _check_for_second_table(body, sample, receipt)
    verdicts = judge_summaries(body, above, receipt)
    reasons = {index: reason for index, reason in verdicts.items() if reason}
    for index in _footer(body, sample, set(verdicts), reasons):
        cells = filled(body.rows[index])
        is_lone_text = len(cells) == 1 and not is_value(min(cells.values()))
        is_proven = is_lone_text and (index - 1 in reasons or cells.keys() <= _typed_columns(sample))
        if is_proven or user_leaves_out(body, Finding([index], "looks like a note below the table"), receipt):
            reasons[index] = "a note"
    leave_out(body, reasons, receipt)


def _typed_columns(sample: list[Filled]) -> set[int]:
    """The columns in which the table's full rows have only numbers or dates."""
    usual = _usual_width(sample)
    return value_columns([row for row in sample if len(row) >= usual])


def _usual_width(sample: list[Filled]) -> int:
    widths = sorted(map(len, sample[: max(1, len(sample) // 2)]))
    return widths[len(widths) // 2] if widths else 0


def _footer(body: Grid, sample: list[Filled], settled: set[int], totals: dict[int, str]) -> list[int]:
    """The last lines, where they are emptier than the rows and something else sets them apart as well."""
    usual, start = _usual_width(sample), len(body.rows)
    while start > max(1, len(body.rows) - MOST_NOTES):
        if start - 1 not in settled and len(filled(body.rows[start - 1])) >= usual:
            break
        start -= 1
    typed = _typed_columns(sample)
    footer, is_apart = [], False
    for index in range(start, len(body.rows)):
        cells = filled(body.rows[index])
        is_apart = is_apart or index - 1 in totals or body.follows_gap(index)
        first = min(cells, default=0)
        is_misplaced = len(cells) <= 2 and first in typed and not re.match(r"\W*\d", cells.get(first, "0"))
        is_sentence = len(cells) == 1 and bool(re.match(r"[#*]|\S+( \S+){0,2}: |\S+( \S+){3}", cells[first]))
        is_wordy = len(cells) == 1 and len(cells[first].split()) > max(2, _most_words(sample[:start], first))
        if index not in settled and (is_apart or is_misplaced or is_sentence or is_wordy):
            footer.append(index)
    return footer


def _most_words(rows: list[Filled], column: int) -> int:
    return max((len(row.get(column, "").split()) for row in rows), default=0)


def _check_for_second_table(body: Grid, sample: list[Filled], receipt: Receipt) -> None:
    """Other names after a gap, with values below them, begin a table whose columns may mean something else."""
    if not body.rows or body.lines[-1] - body.lines[0] < len(body.lines):
        return
    for index in range(2, len(body.rows) - 1):
        if body.lines[index] == body.lines[index - 1] + 1 or is_value(clean(body.rows[index][-1])):
            continue
        row = filled(body.rows[index])
        if len(row) > 1 and body.follows_gap(index) and not any(map(is_value, row.values())):
            numeric = value_columns(sample[:index])
            if numeric and numeric <= row.keys() and is_header(row, [filled(body.rows[index + 1])]):
                raise BadInput(f"{body.place(index)} begins a second table with other names. Keep one table in a file")
