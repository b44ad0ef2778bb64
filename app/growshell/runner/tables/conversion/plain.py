"""A long column of numbers as programs write them, read with no Python code for each cell.

It gives what the survey of its cells would, and leaves to the survey any column that could raise a question.
"""

import re
from typing import NamedTuple, cast

from growshell.runner.tables.conversion.amounts import AMOUNT_NAME, CODE_NAME
from growshell.runner.tables.conversion.cells import Cells

_LINES = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,14}+)(?:\.[0-9]++)?+)?+\n)*+")
_NO_GROUP = re.compile(r"\.(?![0-9]{3}\n)")
"""A point that cannot be one between thousands."""


class Plain(NamedTuple):
    values: list[object]
    has_point: bool


def plain_numbers(column: Cells) -> Plain | None:
    cells = cast(list[str], column.cells)
    text = "\n".join(cells) + "\n"
    if not _LINES.fullmatch(text) or text.count("\n") != len(cells) or len(text) == len(cells):
        return None
    is_code, has_point = re.fullmatch(CODE_NAME, column.name), "." in text
    if (has_point and (is_code or not _NO_GROUP.search(text))) or "-0\n" in text:
        return None
    filled = list(filter(None, cells))
    numbers: list[float] = list(map(float if has_point else int, filled))
    if has_point and not re.search(AMOUNT_NAME, column.name) and len(set(numbers)) < len(set(filled)):
        return None  # 1.1 and 1.10 may be two codes
    if has_point and all(map(float.is_integer, numbers)):
        numbers = list(map(int, numbers))
    if len(filled) == len(cells):
        return Plain(cast(list[object], numbers), has_point)
    rest = iter(numbers)
    return Plain([next(rest) if cell else None for cell in cells], has_point)
