"""Rows as CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Literal


def write_rows(rows: Sequence[Mapping[str, object]], format: Literal["csv", "json"]) -> str:
    if format == "json":
        return json.dumps(list(rows), ensure_ascii=False, indent=2, default=_plain) + "\n"
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    if names:
        csv.writer(text).writerows([map(_field, names), *([_field(row.get(name)) for name in names] for row in rows)])
    return text.getvalue()


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _field(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | set | dict):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    text = str(_plain(value))
    # A spreadsheet would run such text as a formula. The apostrophe is its own mark for "this is text".
    is_formula = re.match(r"\s*[-=+@]|[\t\r]", text) and not re.fullmatch(r"-\d+(\.\d+)?([eE][-+]?\d+)?", text)
    return "'" + text if is_formula else text
