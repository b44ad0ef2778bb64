"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from operator import itemgetter

from growshell.errors import BadInput
from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import Grid, check_size
from growshell.runner.tables.receipt import Receipt

SEPARATORS = "\t;,|"
"""A tie goes to the earlier: commas turn up inside values more often than tabs or semicolons do."""
SAMPLE_ROWS = 100
SAMPLE_CHARACTERS = 2**20
DECLARATION = r'"?sep=(.)"?(?=[\r\n])'
QUOTED = "\x01"
_BATCH_ROWS = 1024


def read_delimited(text: str, receipt: Receipt) -> Grid:
    csv.field_size_limit(2**31 - 1)
    sample = text[:SAMPLE_CHARACTERS]
    declared = re.match(DECLARATION, sample)
    separator = declared[1] if declared else _separator(sample)
    if separator == "\t" and _has_loose_quotes(text):
        receipt.remarks.append("Its quotes were taken as part of the values")
        grid = Grid([], [], separator=separator)
        _fill(grid, text, receipt, bool(declared), with_quotes=False)
    else:
        grid = Grid([], [], separator=separator, quoted=_quoted_cells(sample, separator))
        _fill(grid, text, receipt, bool(declared), with_quotes=True)
    return grid


def _fill(grid: Grid, text: str, receipt: Receipt, declared: bool, with_quotes: bool) -> None:
    reader = csv.reader(
        _lines(text),
        delimiter=grid.separator,
        quoting=csv.QUOTE_MINIMAL if with_quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line, width, long_rows = 1, 0, 0
    rows: list[tuple[str, ...]] = []
    try:
        while True:
            rows.clear()
            rows.extend(islice(map(tuple, reader), _BATCH_ROWS))
            if not rows:
                break
            if line > 1 and reader.line_num == line + len(rows) - 1 and _are_plain(rows):
                grid.rows += rows
                grid.lines += range(line, line + len(rows))
                line, width = line + len(rows), max(width, *map(len, rows))
            else:
                for row in rows:
                    height = _height(row)
                    if not "".join(row).strip():
                        receipt.leave_out("empty", range(line, line + height))
                    elif (declared and line == 1) or (len(row) == 1 and row[0].startswith("```")):
                        receipt.leave_out("markup", [line])
                    else:
                        grid.rows.append(row)
                        grid.lines.append(line)
                        width, long_rows = max(width, len(row)), long_rows + (height > 1)
                    line += height
            check_size(len(grid.rows), width)
    except csv.Error as error:
        line += sum(map(_height, rows))
        raise BadInput(
            f'line {line} has a quote that is not closed, or text after one. Write a quote inside a value as ""'
        ) from error
    if long_rows:
        receipt.remarks.append(f"Rows that run over several lines: {long_rows:,}")


def _lines(text: str) -> io.TextIOWrapper:
    """A StringIO would take four bytes for each character."""
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="surrogatepass")), "utf-8", "surrogatepass", newline="")


def _are_plain(rows: list[tuple[str, ...]]) -> bool:
    """Whether none can be empty or markup. No Python code runs for each row."""
    return min(map(len, rows)) > 1 and all(map(str.strip, map(itemgetter(0), rows)))


def _height(row: tuple[str, ...]) -> int:
    text = ",".join(row)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def _separator(sample: str) -> str:
    if _is_one_column_of_numbers(sample):
        return ";"
    return max(SEPARATORS, key=lambda separator: _fit(sample, separator))


def _is_one_column_of_numbers(sample: str) -> bool:
    """Under a name with no separator in it, the comma of 12,50 is no separator either."""
    lines = [line.strip() for line in sample.splitlines()[:SAMPLE_ROWS] if line.strip()]
    numbers = [line for line in lines if read_number(line)]
    words = [line for line in lines if not read_number(line)]
    if not words or any(separator in line for line in words for separator in SEPARATORS):
        return False
    return any("," in line for line in numbers)


def _fit(sample: str, separator: str) -> tuple[int, bool]:
    """How many rows it splits alike. csv.Sniffer is no use here: one title row or decimal comma misleads it."""
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths += [len(row) for row in islice(filter(None, rows), SAMPLE_ROWS)]
    alike = max(Counter(width for width in widths if width > 1).values(), default=0)
    if alike * 3 >= len(widths) or alike > 2:
        return alike, False
    return 0, separator == ","


def _has_loose_quotes(text: str) -> bool:
    """Many programs write TSV with no quoting at all, so that a value may begin with a quote of its own."""
    if '"' not in text:
        return False
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", skipinitialspace=True, strict=True)
    try:
        records = sum(1 for _ in reader)
    except csv.Error:
        return True
    if records == reader.line_num:
        return False
    return len({line.count("\t") for line in io.StringIO(text, newline="") if line.strip()}) == 1


def _quoted_cells(sample: str, separator: str) -> dict[int, set[int]]:
    """The csv module does not tell which cells were quoted, so a sample is read with a mark inside each quote."""
    if '"' not in sample:
        return {}
    quoted_field = rf'(?<![^{re.escape(separator)}\r\n])( *")((?:[^"]|"")*+")'
    marked = re.sub(quoted_field, rf"\1{QUOTED}\2", sample)
    reader = csv.reader(io.StringIO(marked, newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = {}, 1
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            rows[line] = row
            line = reader.line_num + 1
    width = max(map(len, rows.values()), default=0)
    cells = [cell for row in rows.values() if len(row) == width for cell in row if cell.strip()]
    if all(cell.startswith(QUOTED) for cell in cells):
        return {}
    return {line: _needlessly_quoted(row, separator) for line, row in rows.items()}


def _needlessly_quoted(row: list[str], separator: str) -> set[int]:
    return {column for column, cell in enumerate(row) if cell.startswith(QUOTED) and separator not in cell}
