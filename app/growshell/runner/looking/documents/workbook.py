"""A workbook: each sheet as a table, with its formulas and its odd cells."""

import io
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils import get_column_letter
from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened, within
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.table import describe_table, rows_or_refusal
from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.files.workbook import ENCRYPTED_PART
from growshell.runner.tables.receipt import listed

_READ_WHOLE_BYTES = 8 * 2**20
"""Of a workbook that unpacks to more, only the first rows are looked at."""
_MOST_SHEETS, _MOST_ROWS, _MOST_COLUMNS = 12, 2_000, 60
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_LOCKED = Description("a workbook that is protected by a password, and cannot be read")

Cells = dict[tuple[int, int], object]
"""Those that are filled, by row and column, from 1."""


class Formula(NamedTuple):
    """Unlike a text that starts with an equals sign."""

    text: str


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    values: Cells
    formulas: dict[tuple[int, int], Formula]


def describe(file: Path, focus: Focus) -> Description:
    try:
        names, sheets = _read(file, focus.sheet)
    except PasswordError:
        return _LOCKED
    if focus.sheet is not None and not sheets:
        return Description(f"a workbook with no such sheet. Its sheets are {listed(list(map(repr, names)))}")
    # The table reader finds a sheet by the name of its file.
    is_read_whole = not focus.as_written and _unpacked_bytes(file) <= _READ_WHOLE_BYTES
    whole = shutil.copyfile(file, "book.xlsx") if is_read_whole else None
    described: dict[str, Description] = {}
    for sheet in sorted(sheets, key=lambda sheet: len(sheet.values)):  # what a small one leaves goes to the larger
        room = room_after([each.content for each in described.values()], focus.characters)
        share = room // (len(sheets) - len(described))
        described[sheet.name] = _describe_sheet(sheet, whole, focus._replace(characters=share))
    shapes = [described[sheet.name].shape for sheet in sheets]
    if others := [repr(name) for name in names if name not in described]:
        shapes.append(f"not looked at: {listed(others)}")
    contents = filter(None, (described[sheet.name].content for sheet in sheets))
    return Description(f"a workbook of {counted(len(names), 'sheet')}; {'; '.join(shapes)}", "\n".join(contents))


def contents(file: Path) -> Iterator[str]:
    """Values and formulas by sheet, and how many charts and pictures there are."""
    if not _is_xlsx(file):
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes()))
        for name in book.sheet_names:
            yield f"sheet {name!r}"
            yield from _lines(book.get_sheet_by_name(name).to_python(skip_empty_area=False))
        return
    for sheet in openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True):
        # Each library has its own name for a sheet that was given none.
        yield "sheet" if sheet.title in ("Sheet", "Sheet1") else f"sheet {sheet.title!r}"
        sheet.reset_dimensions()
        yield from _lines(_values(sheet.iter_rows()))
    with zipfile.ZipFile(file) as archive:
        drawings = [name for name in archive.namelist() if re.match(r"xl/(charts/chart|media/.)", name)]
    if drawings:
        yield f"charts and pictures: {len(drawings)}"


def _lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for row, values in enumerate(rows, 1):
        cells = [_cell(row, column, value) for column, value in enumerate(values, 1) if value not in (None, "")]
        if cells:
            yield ", ".join(cells)


def _read(file: Path, wanted: str | None) -> tuple[list[str], list[Sheet]]:
    """The names of all sheets, and the first cells of those that are looked at."""
    if _is_xlsx(file):
        return _read_xlsx(file, wanted)
    content = file.read_bytes()
    if ENCRYPTED_PART in content:
        raise PasswordError
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    hidden = [about.name for about in book.sheets_metadata if about.visible != SheetVisibleEnum.Visible]
    sheets = []
    for name in _chosen(book.sheet_names, wanted):
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False, nrows=_MOST_ROWS)
        sheets.append(Sheet(name, name in hidden, _filled(rows), {}))
    return book.sheet_names, sheets


def _read_xlsx(file: Path, wanted: str | None) -> tuple[list[str], list[Sheet]]:
    with file.open("rb") as first, file.open("rb") as second:
        written = openpyxl.load_workbook(first, read_only=True)
        calculated = None
        sheets = []
        for name in _chosen([sheet.title for sheet in written.worksheets], wanted):
            values = _filled(_values(written[name].iter_rows(1, _MOST_ROWS, 1, _MOST_COLUMNS)))
            formulas = {place: value for place, value in values.items() if isinstance(value, Formula)}
            if formulas:
                calculated = calculated or openpyxl.load_workbook(second, read_only=True, data_only=True)
                values = _filled(calculated[name].iter_rows(1, _MOST_ROWS, 1, _MOST_COLUMNS, values_only=True))
            sheets.append(Sheet(name, written[name].sheet_state != "visible", values, formulas))
    return written.sheetnames, sheets


def _values(rows: Iterable[Sequence[Any]]) -> Iterator[list[object]]:
    """From openpyxl's cells, where an array formula is an object with a text."""
    for cells in rows:
        yield [
            Formula(getattr(cell.value, "text", str(cell.value))) if cell.data_type == "f" else cell.value
            for cell in cells
        ]


def _chosen(names: list[str], wanted: str | None) -> list[str]:
    return [name for name in names if wanted in (None, name)][:_MOST_SHEETS]


def _filled(rows: Iterable[Sequence[object]]) -> Cells:
    cells: Cells = {}
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values[:_MOST_COLUMNS], 1):
            if value not in (None, ""):
                cells[row, column] = value
    return cells


def _is_xlsx(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _unpacked_bytes(file: Path) -> int:
    if not zipfile.is_zipfile(file):
        return file.stat().st_size
    with zipfile.ZipFile(file) as archive:
        return max(file.stat().st_size, sum(part.file_size for part in archive.infolist()))


def _describe_sheet(sheet: Sheet, whole: str | None, focus: Focus) -> Description:
    name = f"the hidden sheet {sheet.name!r}" if sheet.is_hidden else f"sheet {sheet.name!r}"
    if not sheet.values and not sheet.formulas:
        return Description(f"{name} is empty")
    title = f"Sheet {sheet.name!r}:"
    odd, formulas = _odd_cells(sheet.values), _formulas(sheet)
    notes = within(odd[:10], focus.characters // 4)
    if formulas:
        notes.append(excerpt(formulas, focus.words, focus.characters // 3))
    focus = focus._replace(characters=room_after([title, *notes], focus.characters))
    if whole:
        table = rows_or_refusal(Path(f"{whole}#{sheet.name}"), focus)
        shape, rows = describe_table(table, _raw_rows(sheet), focus)
    else:
        shape, rows = _extent(sheet), excerpt(list(_raw_rows(sheet).values()), focus.words, focus.characters)
    if sheet.formulas:
        shape += f", with {counted(len(sheet.formulas), 'formula')}"
    if odd:
        shape += f", with {counted(len(odd), 'odd cell')}"
    return Description(f"{name} is {shape}", "\n".join(filter(None, [title, rows, *notes])))


def _extent(sheet: Sheet) -> str:
    places = sheet.formulas | sheet.values
    height, width = max(row for row, _ in places), max(column for _, column in places)
    extent = f"{counted(height, 'row')} by {counted(width, 'column')}"
    if height == _MOST_ROWS or width == _MOST_COLUMNS:
        return f"large, and only its first {extent} were looked at"
    return extent


def _raw_rows(sheet: Sheet) -> dict[int, Passage]:
    rows: dict[int, list[str]] = {}
    for (row, column), value in sorted((sheet.formulas | sheet.values).items()):
        rows.setdefault(row, []).append(shortened(_cell(row, column, value), 70))
    return {row: Passage("", ", ".join(cells)) for row, cells in rows.items()}


def _formulas(sheet: Sheet) -> list[Passage]:
    """A formula that is filled down a column is shown once, so that one which breaks the pattern stands out."""
    alike: dict[tuple[int, str], list[int]] = {}
    for (row, column), formula in sheet.formulas.items():
        alike.setdefault((column, _relative(formula.text, row)), []).append(row)
    passages = []
    for (column, _), rows in alike.items():
        value = sheet.values.get((rows[0], column))
        result = "has no saved value" if value is None else f"gives {_shown(value)}"
        text = f"{sheet.formulas[rows[0], column].text} {result}"
        if len(rows) > 1:
            text += f", and likewise in {len(rows) - 1:,} more, down to {_address(rows[-1], column)}"
        passages.append(Passage(f"Formula in {_address(rows[0], column)}", text))
    return passages


def _relative(formula: str, row: int) -> str:
    return re.sub(r"(?<=[A-Z])\d+\b", lambda number: f"[{int(number[0]) - row}]", formula)


def _odd_cells(values: Cells) -> list[str]:
    """Errors, and text among the numbers or dates of a column."""
    typed = Counter(column for (_, column), value in values.items() if not isinstance(value, str))
    filled = Counter(column for _, column in values)
    started = set()
    tops: dict[int, int] = {}
    odd = []
    for (row, column), value in values.items():
        cell = f"Odd cell: {_address(row, column)} holds {shortened(repr(value), 60)}"
        is_heading = tops.setdefault(column, row) == row
        if not isinstance(value, str):
            started.add(column)
        elif value in _ERRORS:
            odd.append(f"{cell}, an error.")
        elif typed[column] and not is_heading and read_number(value.strip()):
            odd.append(f"{cell}, a number stored as text, which a spreadsheet's SUM leaves out.")
        elif column in started and typed[column] * 2 > filled[column]:
            odd.append(f"{cell}, text among numbers or dates.")
    return odd


def _cell(row: int, column: int, value: object) -> str:
    return f"{_address(row, column)} {_shown(value)}"


def _address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _shown(value: object) -> str:
    if isinstance(value, Formula):
        return value.text
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    return repr(value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")
