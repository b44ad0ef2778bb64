"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from growshell.errors import BadInput
from growshell.runner.tables.grid import Grid, check_size

SEPARATORS = "\t;,|"
"""A tie goes to the earlier: commas turn up inside values more often than tabs or semicolons do."""
SAMPLE_ROWS = 100


def read_delimited(text: str) -> Grid:
    csv.field_size_limit(2**31 - 1)
    declared = re.match(r'"?sep=(.)"?[\r\n]', text)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda sign: _fit(text[: 2**20], sign))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    grid, line, width = Grid([], [], separator=separator), 1, 0
    try:
        for row in islice(reader, bool(declared), None):
            if "".join(row).strip() and not (len(row) == 1 and row[0].startswith("```")):
                grid.rows.append(tuple(row))
                grid.lines.append(line + (line == 1 and bool(declared)))
                check_size(len(grid.rows), width := max(width, len(row)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f'line {line} has a quote that is not closed, or text after one. Write a quote inside a value as ""'
        ) from error
    return grid


def _fit(sample: str, separator: str) -> tuple[int, bool]:
    """How many rows it splits alike. csv.Sniffer is no use here: one title row or decimal comma misleads it."""
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths += [len(row) for row in islice(filter(None, rows), SAMPLE_ROWS)]
    alike = max(Counter(width for width in widths if width > 1).values(), default=0)
    return (alike, False) if alike * 3 >= len(widths) else (0, separator == ",")
