"""What a cell stands for: nothing, a number, a time or text."""

import math
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from growshell.rendering.text import as_text

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?")
"""Digits with a leading zero or plus are a code, such as a postcode or a phone number."""
_ISO_TIME = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])(-[0-9]{2}([T ][0-9]{2}:[0-9]{2}.*)?)?")
_MONTH_LENGTH = len("2025-03")


def is_empty(cell: object) -> bool:
    if isinstance(cell, float | Decimal):
        return math.isnan(cell)
    return cell is None or cell == ""


def text_of(cell: object) -> str:
    if is_empty(cell):
        return ""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    return str(cell) if isinstance(cell, str | Decimal) else as_text(cell)


def number_of(cell: object) -> Decimal | None:
    """A float counts as the 15 digits that it is shown with, so 0.1 + 0.2 is 0.3."""
    if isinstance(cell, bool):
        return None
    if isinstance(cell, float):
        return Decimal(text_of(cell)) if math.isfinite(cell) else None
    if isinstance(cell, Decimal):
        return cell if cell.is_finite() else None
    if isinstance(cell, Fraction):
        return Decimal(cell.numerator) / cell.denominator
    if isinstance(cell, int) or (isinstance(cell, str) and _NUMBER.fullmatch(cell)):
        return Decimal(cell)
    return None


def iso_of(cell: object) -> str | None:
    """A month, a date or a date with a time, in ISO form."""
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, str) and _ISO_TIME.fullmatch(cell):
        return cell.replace(" ", "T", 1)
    return None


def moment_of(cell: object) -> datetime | None:
    """When a month, date or time begins. One with a zone is given in UTC."""
    iso = iso_of(cell)
    if iso is None:
        return None
    try:
        moment = datetime.fromisoformat(f"{iso}-01" if len(iso) == _MONTH_LENGTH else iso)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def sort_key(cell: object) -> tuple[int, Any]:
    """Numbers come first, then times, durations and text."""
    number = number_of(cell)
    if number is not None:
        return 0, number
    if isinstance(cell, float) and math.isinf(cell):
        return 0, Decimal(str(cell))
    moment = moment_of(cell)
    if moment is not None:
        return 1, moment
    if isinstance(cell, timedelta):
        return 2, cell
    return 3, text_of(cell).casefold()
