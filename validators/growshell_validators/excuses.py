"""Failed tests that look like a model's poor arithmetic rather than a fault of the candidate."""

import ast
import re
from contextlib import suppress
from functools import lru_cache

from growshell_validators.literals import value_of
from growshell_validators.matrix import Cell, Test
from growshell_validators.syntax import parsed

_NEAR = 0.25
_EASY_NUMBERS = 100
_DATE = re.compile(r"\bdate(time)?[(.]|\d{4}-\d\d-\d\d")
_ENCODED = re.compile(r"[0-9a-fA-F]{8,}|(?=.*[A-Z])(?=.*[a-z0-9=])(?![A-Z][a-z]*$)[A-Za-z0-9+/=]{4,}")


def is_excused(test: Test, cell: Cell) -> bool:
    """Whether the expected value is one that a model can only guess, and the result is of the kind that it guessed.

    That is so for digests and encodings, for calendar arithmetic, and for awkward numbers that it nearly got.
    """
    if test.guessed:
        return not cell.crashed and any(cell.returned)
    if cell.crashed or len(cell.returned) != 1:
        return False
    expected, result = _expected(test.source), cell.returned[0]
    if expected is None or isinstance(expected, bool) or isinstance(result, bool):
        return False
    on_dates = bool(_DATE.search(test.source))
    if isinstance(expected, int | float) and isinstance(result, int | float):
        awkward = expected % 1 != 0 or abs(expected) > _EASY_NUMBERS
        with suppress(OverflowError):
            return on_dates or (awkward and abs(result / expected - 1) <= _NEAR)
    if isinstance(expected, str) and isinstance(result, str):
        encoded = _ENCODED.fullmatch(expected) and _ENCODED.fullmatch(result)
        return bool(on_dates or encoded) and expected.lower() != result.lower()
    return on_dates and type(expected) is type(result)


@lru_cache(maxsize=1024)
def _expected(source: str) -> object:
    """The literal that a test's last line compares a call with, or None."""
    tree = parsed(source)
    match tree.body[-1:] if tree else []:
        case [ast.Assert(ast.Compare(ast.Call(), [ast.Eq()], [ast.Call(ast.Attribute(attr="approx"), [node]) | node]))]:
            try:
                return value_of(node, {})
            except ValueError:
                return None
    return None
