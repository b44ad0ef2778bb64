"""From a file or piped bytes to rows. The content decides the format, whatever the file is called."""

import re
from pathlib import Path

from growshell.errors import BadInput

MAX_BYTES = 256 * 2**20
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "gb18030", "cp932", "cp949")
"""What editors and spreadsheets write. With more to choose from, short files are often misjudged."""


def read_table(source: Path | bytes) -> list[dict[str, object]]:
    """Rows by column name. `book.xlsx#March` picks a sheet."""
    name = "Standard input" if isinstance(source, bytes) else str(source)
    try:
        content, sheet = (source, None) if isinstance(source, bytes) else _load(source)
        _check_bytes(len(content))
        return _rows(content, sheet)
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except BadInput as problem:
        raise BadInput(f"{name}: {problem}.") from problem


def _load(path: Path) -> tuple[bytes, str | None]:
    sheet = None
    if not path.exists() and (found := re.fullmatch(r"(?i)(.+\.(?:xls[xmb]?|ods))#(.+)", path.name)):
        path, sheet = path.with_name(found[1]), found[2]
    _check_bytes(path.stat().st_size)
    if not path.is_file():
        raise BadInput("it is not a file. Give a CSV, TSV, XLSX or JSON file, or pipe one and write -")
    return path.read_bytes(), sheet


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"it is past the limit of {MAX_BYTES // 2**20} MB for a table. Split it")


def _decode(content: bytes) -> str:
    import chardet

    encoding = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise BadInput("it is not a workbook, nor text in a known encoding. Save it as UTF-8") from error


def _rows(content: bytes, sheet: str | None) -> list[dict[str, object]]:
    from growshell.runner.tables.delimited import read_delimited
    from growshell.runner.tables.layout import rows_in
    from growshell.runner.tables.records import read_records

    if sheet or content.startswith(WORKBOOK_SIGNATURES):
        from growshell.runner.tables.workbook import read_workbook

        return rows_in(read_workbook(content, sheet))
    text = _decode(content)
    if (garbled := re.search("[À-ÿ]{4,20}", text)) and garbled[0].encode() not in content:
        raise BadInput(f"it reads {garbled[0]!r}, so it is in an old encoding for another alphabet. Save it as UTF-8")
    if re.match(r'\s*(\[\s*([]{["]|-?\d+\s*[],.])|\{\s*["}])', text):
        return read_records(text)
    if re.search(r"[\x01-\x08]|\A\s*(%PDF|<[?!]?(?i:xml|html|doctype|table))", text[:4096]):
        raise BadInput("it is not a CSV, TSV, XLSX or JSON table. Save it as one of those")
    return rows_in(read_delimited(text))
