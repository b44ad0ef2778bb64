"""A table as a workbook, in which numbers and dates are real and text is never a formula."""

import io
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from growshell.results.cells import is_empty, moment_of, number_of, text_of
from growshell.results.table import Table, Unfit
from growshell.runner.tables.writing import NEEDS_GUARD

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
_EXACT_BELOW = 10**15
"""A spreadsheet would round a longer number, such as that of a card."""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?")


def xlsx_of(table: Table) -> bytes:
    if len(table.rows) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        raise Unfit(f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Save the result as CSV.")
    columns = [_values(table, name) for name in table.columns]
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Result")
    sheet.freeze_panes = "A2"
    for number, (name, values) in enumerate(zip(table.columns, columns, strict=True), 1):
        widest = max(len(text_of(value)) for value in [name, *values[:200]])
        sheet.column_dimensions[get_column_letter(number)].width = min(widest + 3, 60)
    headings = [_text_cell(sheet, _storable(name)) for name in table.columns]
    for heading in headings:
        heading.font = Font(bold=True)
    sheet.append(headings)
    for row in zip(*columns, strict=True):
        sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _values(table: Table, column: str) -> list[object]:
    """A column of ISO dates is one of dates, since that is how code often returns them."""
    cells = [row.get(column) for row in table.rows]
    filled = table.filled_cells(column)
    if all(isinstance(cell, str) and _ISO_DAY.fullmatch(cell) and moment_of(cell) for cell in filled):
        cells = [None if is_empty(cell) else _day_or_time(str(cell)) for cell in cells]
    return [_value(cell) for cell in cells]


def _day_or_time(iso: str) -> date:
    return date.fromisoformat(iso) if len(iso) == len("2025-03-31") else datetime.fromisoformat(iso)


def _value(cell: object) -> object:
    """Whatever a spreadsheet cannot hold exactly becomes text."""
    if is_empty(cell):
        return None
    if isinstance(cell, bool | timedelta):
        return cell
    if isinstance(cell, date | time):
        has_zone = isinstance(cell, datetime | time) and cell.tzinfo is not None
        is_too_early = isinstance(cell, date) and cell.year < 1900
        return cell.isoformat() if has_zone or is_too_early else cell
    number = None if isinstance(cell, str) else number_of(cell)
    if number is not None and (abs(number) < _EXACT_BELOW or isinstance(cell, float)):
        return cell if isinstance(cell, int | float | Decimal) else number
    return _storable(text_of(cell))


def _storable(text: str) -> str:
    text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)
    if len(text) > _LONGEST_CELL:
        raise Unfit(f"A cell of a sheet holds {_LONGEST_CELL:,} characters. Save the result as CSV or JSON.")
    return text


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    if NEEDS_GUARD.match(text):
        cell.quotePrefix = True  # or it would become a formula once it is edited
    return cell
