"""A result as the bytes of a file, in the format that the file's name asks for."""

import json
import re
from decimal import Decimal
from pathlib import Path

from growshell.outcome import ChartKind
from growshell.rendering.text import as_text, inert
from growshell.results.cells import text_of
from growshell.results.series import series_in
from growshell.results.table import Table, table_of
from growshell.runner.tables.writing import write_rows
from growshell.runner.values import plain

SUFFIXES = (".csv", ".xlsx", ".json", ".md", ".png", ".txt")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def file_of(value: object, path: Path, chart: ChartKind = "") -> bytes:
    """Bytes are written as they are. Under a suffix of no known format, so is text, and any other value is JSON."""
    suffix = path.suffix.lower()
    if isinstance(value, bytes):
        return value
    if suffix == ".xlsx":
        from growshell.results.xlsx import xlsx_of

        return xlsx_of(table_of(value))
    if suffix == ".png":
        series = series_in(table_of(value), chart)
        from growshell.results.png import png_of

        return png_of(series)
    if suffix == ".csv":
        text = _csv(table_of(value))
    elif suffix == ".md" and not isinstance(value, str):
        text = _markdown(table_of(value))
    elif suffix == ".json" and not _is_json(value):
        text = json.dumps(plain(value), ensure_ascii=False, indent=2) + "\n"
    else:
        text = as_text(value)
    return text.encode(errors="backslashreplace")


def _is_json(value: object) -> bool:
    """Whether it is the text of a JSON document already."""
    try:
        return isinstance(value, str) and isinstance(json.loads(value), dict | list)
    except (ValueError, RecursionError):
        return False


def _csv(table: Table) -> str:
    """A decimal keeps all its digits."""
    rows = []
    for row in table.rows:
        rows.append({name: cell if isinstance(cell, Decimal) else plain(cell) for name, cell in row.items()})
    return write_rows(rows, "csv")


def _markdown(table: Table) -> str:
    if not table.columns:
        return ""
    lines = [[_escaped(name) for name in table.columns]]
    lines.append(["---:" if table.is_numeric(name) else "---" for name in table.columns])
    for row in table.rows:
        lines.append([_escaped(row.get(name)) for name in table.columns])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _escaped(cell: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(text_of(cell)).replace("\n", " "))
