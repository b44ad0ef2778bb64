"""XLSX, XLS and ODS."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, time, timedelta
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from growshell.errors import BadInput
from growshell.runner.tables.files.formats import Formats, Place, check_extent, formats_of, padded
from growshell.runner.tables.grid import Cell, Grid, check_size, shown
from growshell.runner.tables.receipt import Receipt, listed, spans

MAX_UNPACKED_BYTES = 2**30
ENCRYPTED_PART = "EncryptedPackage".encode("utf-16-le")
LOCKED = "it is protected by a password. Open it in a spreadsheet, and save a copy without one"


def read_workbook(content: bytes, name: str | None, receipt: Receipt) -> Grid:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        _check(content, archive)
        is_ods = archive is not None and "content.xml" in archive.namelist()
        # calamine cannot tell the merged cells of an ODS file.
        sheet = _chosen(CalamineWorkbook.from_filelike(io.BytesIO(content)), name, not is_ods, receipt)
        check_size(sheet.total_height, sheet.total_width)
        formats = formats_of(content, archive, sheet.name)
        rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
        _fill_merged(rows, formats.merged if is_ods else sheet.merged_cell_ranges)
    except PasswordError as error:
        raise BadInput(LOCKED) from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, RuntimeError, EOFError) as error:
        raise BadInput(f"it cannot be read as a workbook ({error}). Save it again as XLSX or CSV") from error
    _apply(formats, rows, receipt)
    return replace(_grid(rows, receipt), currencies=_currencies(formats, rows))


def _check(content: bytes, archive: zipfile.ZipFile | None) -> None:
    if archive is None:
        if ENCRYPTED_PART in content:
            raise BadInput(LOCKED)
        return
    if "xl/workbook.bin" in archive.namelist():
        raise BadInput("it is an XLSB workbook, whose currencies and leading zeros cannot be read. Save it as XLSX")
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise BadInput(f"it unpacks to over {MAX_UNPACKED_BYTES // 2**20:,} MB. Save the sheet you need as CSV")
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise BadInput(LOCKED)
    check_extent(archive)


def _chosen(workbook: CalamineWorkbook, name: str | None, with_merges: bool, receipt: Receipt) -> CalamineSheet:
    if name is not None:
        if name not in workbook.sheet_names:
            raise BadInput(f"it has no sheet {name!r}. Its sheets are {', '.join(map(repr, workbook.sheet_names))}")
        return workbook.get_sheet_by_name(name, load_merged_cells=with_merges)
    worksheets = [about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    hidden = [about.name for about in worksheets if about.visible != SheetVisibleEnum.Visible]
    visible = [about.name for about in worksheets if about.name not in hidden]
    sheets = [workbook.get_sheet_by_name(each, load_merged_cells=with_merges) for each in visible]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise BadInput("it is empty. Check that the export finished")
    if len(tables) > 1:
        names = ", ".join(repr(sheet.name) for sheet in tables)
        raise BadInput(f"it has several sheets: {names}. Choose one by adding #{tables[0].name} to the file's name")
    if others := [sheet.name for sheet in filled if sheet is not tables[0]] + hidden:
        receipt.remarks.append(f"Read the sheet {shown(tables[0].name)}, and not {listed(list(map(shown, others)))}")
    return tables[0]


def _fill_merged(rows: list[list[Cell]], ranges: Iterable[tuple[Place, Place]]) -> None:
    """A label merged downwards belongs to each row. A number would count twice."""
    for (top, left), (bottom, _) in ranges:
        if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _apply(formats: Formats, rows: list[list[Cell]], receipt: Receipt) -> None:
    for (row, column), pattern in formats.padded.items():
        cell = rows[row][column] if row < len(rows) and column < len(rows[row]) else ""
        if not isinstance(cell, str) and cell >= 0 and cell % 1 == 0:
            rows[row][column] = padded(cell, pattern)
    if hidden := [number for number in formats.hidden_rows if number <= len(rows) and any(rows[number - 1])]:
        receipt.remarks.append(f"Hidden in the sheet, and read all the same: {spans('row', hidden)}")
    if formats.has_hidden_columns:
        receipt.remarks.append("Its hidden columns were read too")


def _currencies(formats: Formats, rows: list[list[Cell]]) -> dict[int, dict[int, str]]:
    by_column: dict[int, dict[int, str]] = {}
    for (row, column), currency in formats.currencies.items():
        if row < len(rows) and column < len(rows[row]) and not isinstance(rows[row][column], str):
            by_column.setdefault(column, {})[row + 1] = currency
    return by_column


def _grid(rows: list[list[Cell]], receipt: Receipt) -> Grid:
    grid = Grid([], [], "row")
    for number, row in enumerate(rows, 1):
        if any(cell != "" and str(cell).strip() for cell in row):
            grid.rows.append(tuple(row))
            grid.lines.append(number)
        else:
            receipt.leave_out("empty", [number])
    return grid


def _cell(value: str | float | date | time | timedelta | CellError) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else value.isoformat()
