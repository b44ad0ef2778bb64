"""Rows as CSV or JSON."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Literal

NEEDS_GUARD = re.compile(r"'*(\s*[-=+@]|[\t\r])")
"""A spreadsheet would run such text as a formula. An apostrophe before it is its own mark for "this is text"."""
NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")
NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def write_rows(rows: Sequence[Mapping[str, object]], format: Literal["csv", "json"]) -> str:
    if format == "json":
        return json.dumps(list(rows), ensure_ascii=False, indent=2, default=_plain) + "\n"
    names = list(dict.fromkeys(name for row in rows for name in row))
    if not names:
        return ""
    lines = [",".join(_quoted(_guarded(str(name))) for name in names)]
    lines += [",".join(_field(row.get(name)) for name in names) or '""' for row in rows]
    return "\r\n".join(lines) + "\r\n"


def without_formula_guard(text: str) -> str:
    return text[1:] if text.startswith("'") and NEEDS_GUARD.match(text) else text


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _field(value: object) -> str:
    """Text that looks like a number is quoted, which the csv module cannot do for one cell alone."""
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | set | dict):
        return _quoted(json.dumps(value, ensure_ascii=False, default=_plain))
    if isinstance(value, str) and NUMBER.fullmatch(value) and not re.match(r"0\d", value):
        return f'"{value}"'
    return _quoted(_guarded(str(_plain(value))))


def _guarded(text: str) -> str:
    return "'" + text if NEEDS_GUARD.match(text) and not NUMBER.fullmatch(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
