"""XLSX, and the other workbooks that calamine reads."""

import io
import re
import zipfile
import zlib
from datetime import date, time, timedelta

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from growshell.errors import BadInput
from growshell.runner.tables.grid import Cell, Grid, check_size

MAX_UNPACKED_BYTES = 2**30
UNCALCULATED = rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    try:
        if content.startswith(b"PK"):
            _inspect(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return _grid(_chosen(workbook, sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise BadInput(f"it cannot be read as a workbook ({error}). Save it again as XLSX or CSV") from error


def _inspect(content: bytes) -> None:
    """calamine reads a formula with no saved value as empty, and allocates every cell up to the farthest one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"it unpacks to over {MAX_UNPACKED_BYTES // 2**20:,} MB. Save the sheet you need as CSV")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            xml = archive.read(name)
            if b"<f" in xml and (found := re.search(UNCALCULATED, xml)):
                raise BadInput(
                    f"cell {found[1].decode()} has a formula but no value. Open the file in a spreadsheet and save it"
                )
            far = {found[1] for found in re.finditer(rb'<c r="([A-Z]{2,3})\d+"[^>]*[^/>]>', xml)}
            width = max((sum((sign - 64) * 26**n for n, sign in enumerate(column[::-1])) for column in far), default=1)
            last = re.compile(rb'<c r="[A-Z]+(\d+)"').match(xml, max(0, xml.rfind(b"<c ", 0, xml.rfind(b"</c>"))))
            check_size(int(last[1]) if last else 0, width)


def _chosen(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    if name is not None:
        if name not in workbook.sheet_names:
            raise BadInput(f"it has no sheet {name!r}. Its sheets are {', '.join(map(repr, workbook.sheet_names))}")
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    sheets = [
        workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise BadInput("it is empty. Check that the export finished")
    if len(tables) > 1:
        names = ", ".join(repr(sheet.name) for sheet in tables)
        raise BadInput(f"it has several sheets: {names}. Choose one by adding #{tables[0].name} to the file's name")
    return tables[0]


def _grid(sheet: CalamineSheet) -> Grid:
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]) and isinstance(label := rows[top][left], str):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = label  # a label merged downwards belongs to each row; a number would count twice
    filled = [index for index, row in enumerate(rows) if any(cell != "" and str(cell).strip() for cell in row)]
    return Grid(list(map(tuple, rows)), list(range(1, len(rows) + 1)), "row").only(filled)


def _cell(value: str | float | date | time | timedelta | CellError) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else value.isoformat()
