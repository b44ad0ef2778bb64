"""What a workbook says of its cells and calamine does not pass on: padding, currencies, and what is hidden."""

import io
import locale
import posixpath
import re
import struct
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from growshell.errors import BadInput
from growshell.runner.tables.conversion.numbers import CURRENCY
from growshell.runner.tables.grid import check_size

UNCALCULATED = rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
BUILT_IN_CURRENCY_FORMATS = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$0")
CURRENCIES_BY_COUNTRY = {("kr", "SE"): "SEK", ("kr", "NO"): "NOK", ("kr", "DK"): "DKK", ("¥", "CN"): "CNY"}
Place = tuple[int, int]
"""A row and a column, from 0."""


class Formats(NamedTuple):
    padded: dict[Place, str]
    """A pattern such as 00000 or 000-00."""
    currencies: dict[Place, str]
    merged: list[tuple[Place, Place]]
    """The corners of each range. calamine tells these itself, but not for ODS."""
    hidden_rows: list[int]
    has_hidden_columns: bool = False


def padded(number: float, pattern: str) -> str:
    digits = list(str(int(number)).zfill(pattern.count("0")))
    shown = [digits.pop() if sign == "0" else sign for sign in reversed(pattern)]
    return "".join(digits) + "".join(reversed(shown))


def check_extent(archive: ZipFile) -> None:
    """calamine allocates every cell up to the farthest one."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            xml = archive.read(name)
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*[^/>]>', xml))
            last_cell = max(0, xml.rfind(b"<c ", 0, xml.rfind(b"</c>")))
            last_row = re.compile(rb'<c r="[A-Z]+(\d+)"').match(xml, last_cell)
            check_size(int(last_row[1]) if last_row else 0, max(map(_column_number, far), default=1))


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def formats_of(content: bytes, archive: ZipFile | None, sheet: str) -> Formats:
    if archive is None:
        return _of_xls(content, sheet)
    return _of_ods(archive, sheet) if "content.xml" in archive.namelist() else _of_xlsx(archive, sheet)


def _of_xls(content: bytes, name: str) -> Formats:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(name)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError, IndexError, ValueError) as error:
        raise BadInput(f"the formats of its cells cannot be read ({error}). Save it as XLSX") from error
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    patterns, currencies = list(map(_padding, codes)), list(map(_currency, codes))
    hidden_rows = [row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden]
    formats = Formats({}, {}, [], hidden_rows, any(about.hidden for about in sheet.colinfo_map.values()))
    for row in range(sheet.nrows):
        for column in range(sheet.row_len(row)):
            style = sheet.cell_xf_index(row, column)
            if patterns[style]:
                formats.padded[row, column] = patterns[style]
            if currencies[style]:
                formats.currencies[row, column] = currencies[style]
    return formats


def _of_xlsx(archive: ZipFile, sheet: str) -> Formats:
    xml = archive.read(_part_of(archive, sheet))
    if b"<f" in xml and (found := re.search(UNCALCULATED, xml)):  # calamine reads it as empty
        raise BadInput(
            f"cell {found[1].decode()} has a formula but no value. Open the file in a spreadsheet and save it"
        )
    codes = _format_codes(archive)
    patterns = _styled_cells(xml, {style: _padding(code) for style, code in codes.items()})
    currencies = _styled_cells(xml, {style: _currency(code) for style, code in codes.items()})
    if b"hidden=" not in xml:
        return Formats(patterns, currencies, [], [])
    rows = re.findall(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"', xml)
    has_hidden_columns = bool(re.search(rb'<(\w+:)?col [^>]*\bhidden="(1|true)"', xml))
    return Formats(patterns, currencies, [], list(map(int, rows)), has_hidden_columns)


def _part_of(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
    link = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in links}
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")


def _format_codes(archive: ZipFile) -> dict[bytes, str]:
    """The number format of each style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict(BUILT_IN_CURRENCY_FORMATS)
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")
    used = [style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {b"%d" % number: codes.get(format_id, "") for number, format_id in enumerate(used)}


def _padding(code: str) -> str:
    pattern = re.sub(r'[\\"]|;@$', "", code)
    return pattern if re.fullmatch(r"0[0 -]*0", pattern) else ""


def _currency(code: str) -> str:
    """From a code such as `[$€-407]0.00` or `"£"0.00`. After `_` or `*`, a character only makes room."""
    if named := re.search(r"\[\$([^]-]+)-?([^]]*)", code):
        return _in_country(named[1].strip(), _country(named[2]))
    found: list[str] = re.findall(CURRENCY, re.sub(r'\[[^]]*]|[_*].|[\\"]', "", code))
    return max(found, key=len, default="")  # AUD says more than the $ beside it


def _country(language: str) -> str:
    """AU, from `en-AU` or from its Windows number, `C09`."""
    if re.fullmatch("[0-9A-Fa-f]+", language):
        language = locale.windows_locale.get(int(language, 16) & 0xFFFF, "")
    found = re.search(r"[-_]([A-Z]{2})\b", language)
    return found[1] if found else ""


def _in_country(symbol: str, country: str) -> str:
    """Several countries write their own currency with the same symbol."""
    if symbol == "$":
        return f"{country}$"
    return CURRENCIES_BY_COUNTRY.get((symbol.replace("￥", "¥").rstrip("."), country), symbol)


def _styled_cells(xml: bytes, by_style: dict[bytes, str]) -> dict[Place, str]:
    styles = [style for style, value in by_style.items() if value]
    if not styles:
        return {}
    styled = rb'<(?:\w+:)?c (?=[^>]*\bs="(%b)")[^>]*\br="([A-Z]+)(\d+)"' % b"|".join(styles)
    found = re.findall(styled, xml)
    return {(int(row) - 1, _column_number(letters) - 1): by_style[style] for style, letters, row in found}


def _of_ods(archive: ZipFile, sheet: str) -> Formats:
    """An ODS file holds each cell's text as it is shown. It is streamed, since its tree would be many times larger."""
    formats = Formats({}, {}, [], [])
    has_hidden_columns, is_inside, row = False, False, 0
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            is_hidden = element.get(f"{TABLE}visibility", "visible") != "visible"
            if element.tag == f"{TABLE}table":
                is_inside = event == "start" and element.get(f"{TABLE}name") == sheet
            elif element.tag == f"{TABLE}table-column" and is_inside:
                has_hidden_columns = has_hidden_columns or is_hidden
            elif element.tag == f"{TABLE}table-row" and event == "end":
                count = int(element.get(f"{TABLE}number-rows-repeated", 1)) if is_inside else 0
                if "".join(element.itertext()).strip():
                    for each in range(row, row + count):
                        _note_ods_row(element, each, formats)
                        if is_hidden:
                            formats.hidden_rows.append(each + 1)
                row += count
                element.clear()
    return formats._replace(has_hidden_columns=has_hidden_columns)


def _note_ods_row(cells: ElementTree.Element, row: int, formats: Formats) -> None:
    start = 0
    for cell in cells:
        count = int(cell.get(f"{TABLE}number-columns-repeated", 1))
        text = "".join(cell.itertext()).strip()
        height = int(cell.get(f"{TABLE}number-rows-spanned", 1))
        for column in range(start, start + count) if text else ():
            if cell.get(f"{OFFICE}value-type") == "float" and re.fullmatch(r"0\d[\d -]*", text):
                formats.padded[row, column] = re.sub(r"\d", "0", text)
            if currency := cell.get(f"{OFFICE}currency"):
                formats.currencies[row, column] = currency
            if height > 1:
                formats.merged.append(((row, column), (row + height - 1, column)))
        start += count
