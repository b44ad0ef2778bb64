"""Cells as a file holds them, before anything is known about headers or types."""

from typing import NamedTuple

from growshell.errors import BadInput

MAX_CELLS = 30_000_000

Cell = str | int | float
"""A number only where the format has numbers of its own. Empty is ""."""
Row = tuple[Cell, ...]
"""A tuple, which the garbage collector stops visiting: with lists, it makes large tables slower by the row."""


class Grid(NamedTuple):
    rows: list[Row]
    lines: list[int]
    """The number by which the user finds each row."""
    unit: str = "line"
    separator: str = ""

    def place(self, index: int) -> str:
        return f"{self.unit} {self.lines[index]}"

    def only(self, indexes: list[int]) -> "Grid":
        return self._replace(rows=[self.rows[i] for i in indexes], lines=[self.lines[i] for i in indexes])


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise BadInput(
            f"it spans {height:,} rows by {width:,} columns, past the limit of {MAX_CELLS:,} cells. Split it"
        )


def shown(cell: object) -> str:
    text = str(cell)
    return repr(text[:40] + "…" * (len(text) > 40))
