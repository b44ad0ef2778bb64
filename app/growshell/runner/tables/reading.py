"""From a file or piped bytes to rows. The content decides the format, whatever the file is called."""

import os
import re
from pathlib import Path

from growshell.errors import BadInput
from growshell.runner.arguments.sheets import split_sheet
from growshell.runner.tables.doubts import Answers, Doubt, Unsettled, no_answers
from growshell.runner.tables.files.encoding import put_in_doubt, settle_encoding
from growshell.runner.tables.receipt import Receipt
from growshell.runner.tables.rows import Columns, Rows, Table

MAX_BYTES = 256 * 2**20
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(source: Path | bytes, answers: Answers = no_answers) -> Rows:
    """Rows by column name, with their receipt. `book.xlsx#March` picks a sheet.

    A column in doubt holds placeholders. A doubt about which lines are rows raises Unsettled.
    """
    return read_columns(source, answers).rows()


def read_columns(source: Path | bytes, answers: Answers) -> Table:
    name = "Standard input" if isinstance(source, bytes) else str(source).removeprefix(os.getcwd() + os.sep)
    receipt = Receipt(name, answers)
    try:
        content, sheet = (source, None) if isinstance(source, bytes) else _load(source)
        _check_bytes(len(content))
        columns = _columns(content, sheet, receipt)
    except Unsettled:
        raise
    except OSError as error:
        raise BadInput(f"Cannot read {source!s}: {error.strerror}. Check the path.") from error
    except BadInput as problem:
        raise BadInput(f"{name}: {problem}.") from problem
    receipt.size = len(columns[0]) if columns else 0
    return Table(columns, receipt)


def _load(path: Path) -> tuple[bytes, str | None]:
    path, sheet = split_sheet(path)
    _check_bytes(path.stat().st_size)
    if not path.is_file():
        raise BadInput("it is not a file. Give a CSV, TSV, XLSX or JSON file, or pipe one and write -")
    return path.read_bytes(), sheet


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"it is past the limit of {MAX_BYTES // 2**20} MB for a table. Split it")


def _decode(content: bytes, receipt: Receipt) -> tuple[str, Doubt | None]:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(
        content, ignore_threshold=True, encoding_era=era, max_bytes=MAX_BYTES, prefer_superset=True
    )
    encoding, doubt = settle_encoding(content, guesses, receipt)
    try:
        return content.decode(encoding), doubt
    except UnicodeDecodeError as error:
        raise BadInput("it is not a workbook, nor text in a known encoding. Save it as UTF-8") from error


def _columns(content: bytes, sheet: str | None, receipt: Receipt) -> Columns:
    from growshell.runner.tables.files.delimited import read_delimited
    from growshell.runner.tables.files.records import read_records
    from growshell.runner.tables.layout import columns_in

    if sheet or content.startswith(WORKBOOK_SIGNATURES):
        from growshell.runner.tables.files.workbook import read_workbook

        return columns_in(read_workbook(content, sheet, receipt), receipt)
    text, doubt = _decode(content, receipt)
    if re.match(r'\s*(\[\s*([]{["]|-?\d+\s*[],.])|\{\s*["}])', text):
        columns = read_records(text, receipt)
    elif re.search(r"[\x01-\x08]|\A\s*(%PDF|<[?!]?(?i:xml|html|doctype|table))", text[:4096]):
        raise BadInput("it is not a CSV, TSV, XLSX or JSON table. Save it as one of those")
    else:
        grid = read_delimited(text, receipt)
        del text  # as large as the file, and typing the columns is when memory peaks
        columns = columns_in(grid, receipt)
    if doubt:
        put_in_doubt(columns, doubt, receipt)
    return columns
