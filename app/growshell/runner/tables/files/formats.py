"""What a workbook says of its cells and calamine does not pass on: padding with zeros, and what is hidden."""

import posixpath
import re
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from growshell.errors import BadInput
from growshell.runner.tables.grid import check_size

UNCALCULATED = rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Formats(NamedTuple):
    padded: dict[tuple[int, int], str]
    """A pattern such as 00000 or 000-00, by row and column from 0."""
    hidden_rows: list[int]
    has_hidden_columns: bool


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


def formats_of(archive: ZipFile, sheet: str) -> Formats | None:
    """None for a workbook that is neither XLSX nor ODS."""
    if "content.xml" in archive.namelist():
        return _of_ods(archive, sheet)
    return _of_xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else None


def _of_xlsx(archive: ZipFile, sheet: str) -> Formats:
    xml = archive.read(_part_of(archive, sheet))
    if b"<f" in xml and (found := re.search(UNCALCULATED, xml)):  # calamine reads it as empty
        raise BadInput(
            f"cell {found[1].decode()} has a formula but no value. Open the file in a spreadsheet and save it"
        )
    cells = {}
    if patterns := _padding_styles(archive):
        styled = rb'<(?:\w+:)?c (?=[^>]*\bs="(%b)")[^>]*\br="([A-Z]+)(\d+)"' % b"|".join(patterns)
        for style, letters, row in re.findall(styled, xml):
            cells[int(row) - 1, _column_number(letters) - 1] = patterns[style]
    if b"hidden=" not in xml:
        return Formats(cells, [], False)
    rows = re.findall(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"', xml)
    return Formats(cells, list(map(int, rows)), bool(re.search(rb'<(\w+:)?col [^>]*\bhidden="(1|true)"', xml)))


def _part_of(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
    link = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in links}
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")


def _padding_styles(archive: ZipFile) -> dict[bytes, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    patterns = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        pattern = re.sub(r'[\\"]|;@$', "", codes.get(style.get("numFmtId"), ""))
        if re.fullmatch(r"0[0 -]*0", pattern):
            patterns[b"%d" % number] = pattern
    return patterns


def _of_ods(archive: ZipFile, sheet: str) -> Formats:
    """An ODS file holds each cell's text as it is shown. It is streamed, since its tree would be many times larger."""
    cells: dict[tuple[int, int], str] = {}
    hidden: list[int] = []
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
                        cells |= {(each, column): pattern for column, pattern in _padded_cells(element).items()}
                        hidden += [each + 1] if is_hidden else []
                row += count
                element.clear()
    return Formats(cells, hidden, has_hidden_columns)


def _padded_cells(row: ElementTree.Element) -> dict[int, str]:
    patterns: dict[int, str] = {}
    column = 0
    for cell in row:
        count = int(cell.get(f"{TABLE}number-columns-repeated", 1))
        text = "".join(cell.itertext()).strip()
        if cell.get(VALUE_TYPE) == "float" and re.fullmatch(r"0\d[\d -]*", text):
            patterns |= dict.fromkeys(range(column, column + count), re.sub(r"\d", "0", text))
        column += count
    return patterns
