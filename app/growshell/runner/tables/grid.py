"""Cells as a file holds them, before anything is known about headers or types."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import cast

from growshell.errors import BadInput

MAX_CELLS = 30_000_000
MISSING = {"", "-", "--", "–", "—", "?", "n/a", "na", "n.a.", "n.a", "nan", "null", "none"}
SPACES = str.maketrans("\xa0\u202f\u2009", "   ", "\0\ufeff")

Cell = str | int | float
"""A number only where the format has numbers of its own. Empty is ""."""
Row = tuple[Cell, ...]
"""A tuple, which the garbage collector stops visiting: with lists, it makes large tables slower by the row."""


@dataclass
class Grid:
    rows: list[Row]
    lines: list[int]
    """The number by which the user finds each row."""
    unit: str = "line"
    separator: str = ""
    """Empty for a format whose cells have types of their own."""
    quoted: Mapping[int, set[int]] = field(default_factory=dict)
    """For the first lines of a file that quotes only some cells: the columns that it quotes without need."""
    currencies: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By column and then line: the currency in which a workbook shows a number."""

    def __post_init__(self) -> None:
        self._columns: dict[int, list[Cell]] = {}
        self._lowered: dict[int, str] = {}
        self._floats: dict[int, list[float]] = {}

    def column(self, index: int) -> list[Cell]:
        """Only once the rows have one width. Several checks want each column, so it is kept until rows are removed."""
        if index not in self._columns:
            self._columns[index] = list(map(itemgetter(index), self.rows))
        return self._columns[index]

    def mentions(self, column: int, words: Sequence[str]) -> bool:
        """Whether any cell of the column holds one of these, in any letter case."""
        if column not in self._lowered:
            cells = self.column(column)
            self._lowered[column] = "\n".join(cast(list[str], cells) if self.separator else map(str, cells)).lower()
        return any(word in self._lowered[column] for word in words)

    def floats(self, column: int) -> list[float]:
        """Empty unless `float` reads every cell, which it does many times quicker than `read_number`."""
        if column not in self._floats:
            try:
                numbers = list(map(float, self.column(column)))
            except (ValueError, OverflowError):
                numbers = []
            self._floats[column] = numbers if math.isfinite(sum(numbers)) else []
        return self._floats[column]

    def place(self, index: int) -> str:
        return f"{self.unit} {self.lines[index]}"

    def part(self, start: int, end: int | None = None) -> "Grid":
        return replace(self, rows=self.rows[start:end], lines=self.lines[start:end])

    def remove(self, indexes: Sequence[int]) -> None:
        unwanted = set(indexes)
        if unwanted:
            self.rows[:] = [row for index, row in enumerate(self.rows) if index not in unwanted]
            self.lines[:] = [line for index, line in enumerate(self.lines) if index not in unwanted]
            self.__post_init__()

    def follows_gap(self, index: int) -> bool:
        if index == 0:
            return False
        line_breaks = sum(str(cell).count("\n") for cell in self.rows[index - 1]) if self.separator else 0
        return self.lines[index] > self.lines[index - 1] + line_breaks + 1


def clean(cell: Cell) -> str:
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    if cell.isascii():
        return cell.strip("\0").strip()
    return unicodedata.normalize("NFC", cell).translate(SPACES).strip()


def clean_all(cells: Sequence[Cell]) -> list[str]:
    """As `clean` does to each. One look at a whole column of text is many times quicker."""
    if set(map(type, cells)) == {str}:
        texts = cast(Sequence[str], cells)
        whole = "\n".join(texts)
        if unicodedata.is_normalized("NFC", whole) and not any(chr(code) in whole for code in SPACES):
            return list(map(str.strip, texts))
    return list(map(clean, cells))


def filled(row: Row) -> dict[int, str]:
    """The text of each cell that has any, by column."""
    texts = enumerate(map(clean, row))
    return {column: text for column, text in texts if text}


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise BadInput(
            f"it spans {height:,} rows by {width:,} columns, past the limit of {MAX_CELLS:,} cells. Split it"
        )


def shown(cell: object) -> str:
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:40] + "…")
