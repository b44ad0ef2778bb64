"""Which rows a filter keeps."""

import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from growshell.results.cells import is_empty, iso_of, number_of, text_of
from growshell.results.table import Unfit

Operator = Literal["=", "!=", ">", ">=", "<", "<=", "contains", "lacks", "starts", "in"]

_IN_WORDS = {
    "=": "is",
    "in": "is",
    "!=": "is not",
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
    "contains": "contains",
    "lacks": "does not contain",
    "starts": "starts with",
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_OPPOSITES: dict[Operator, Operator] = {"!=": "=", "lacks": "contains"}
_SIGNS: dict[str, Operator] = {
    ">=": ">=",
    "<=": "<=",
    "!=": "!=",
    ">": ">",
    "<": "<",
    "=": "=",
    "!": "lacks",
    "^": "starts",
}
"""What is typed before a value. The longer signs come first."""


class Condition(NamedTuple):
    column: str
    operator: Operator
    values: tuple[object, ...]
    """Any one of them will do."""

    def __str__(self) -> str:
        values = " or ".join(text_of(value) or "empty" for value in self.values)
        return f"{self.column} {_IN_WORDS[self.operator]} {values}"

    @property
    def is_negative(self) -> bool:
        return self.operator in _OPPOSITES

    @property
    def compares(self) -> bool:
        return self.operator in _COMPARISONS

    def parts(self) -> list["Condition"]:
        """One for each value. A negative condition holds where none of them does, and any other where one does."""
        positive = _OPPOSITES.get(self.operator, self.operator)
        return [Condition(self.column, positive, (value,)) for value in self.values]


def typed_condition(column: str, text: str, *, is_numeric: bool) -> Condition:
    """From what is typed in the table, such as `> 100`, `rent` or `= rent | food`."""
    text = text.strip()
    sign = next((sign for sign in _SIGNS if text.startswith(sign)), "")
    values = tuple(value.strip() for value in text.removeprefix(sign).split("|"))
    return Condition(column, _SIGNS.get(sign, "=" if is_numeric else "contains"), values)


def matcher(part: Condition) -> Callable[[object], bool]:
    """The test of a cell, for one of a condition's parts."""
    (value,) = part.values
    text, number, iso = _folded(value), number_of(value), iso_of(value)
    if re.fullmatch(r"[0-9]{4}", text):
        iso = text

    def by_value(cell: object) -> tuple[object, object] | None:
        cell_number = None if number is None else number_of(cell)
        if cell_number is not None:
            return cell_number, number
        cell_iso = iso and iso_of(cell)
        if iso and cell_iso:  # the coarser of the two decides, so every day of March is 2025-03
            return cell_iso[: len(iso)], iso[: len(cell_iso)]
        return None

    def equals(cell: object) -> bool:
        left, right = by_value(cell) or (_folded(cell), text)
        return left == right

    def compares(cell: object) -> bool:
        if is_empty(cell):
            return False
        pair = by_value(cell)
        if pair is None:
            reason = f"Cannot tell whether {part}: only two numbers, or two dates such as 2025-03-31, can be compared."
            raise Unfit(reason, f"One cell holds {text_of(cell)[:60]!r}.")
        return _COMPARISONS[part.operator](*pair)

    if part.operator == "contains":
        return lambda cell: text in _folded(cell)
    if part.operator == "starts":
        return lambda cell: _folded(cell).startswith(text)
    return compares if part.compares else equals


def _folded(cell: object) -> str:
    return unicodedata.normalize("NFC", text_of(cell).strip().casefold())
