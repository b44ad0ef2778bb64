"""The cells of one column, as the readers of amounts and dates see them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growshell.runner.tables.grid import Cell, Grid, clean, shown
from growshell.runner.tables.receipt import Receipt

AS_TEXT = "text"


class Cells(NamedTuple):
    name: str
    cells: Sequence[Cell]
    body: Grid
    strings_are_text: bool
    """Whether the file says that a cell which holds a string is text, as a workbook, JSON or needless quotes do."""
    currency: str = ""
    """The one in which a workbook shows its numbers."""

    def where(self, cell: Cell) -> str:
        return f"{shown(clean(cell))} ({self.body.place(self.cells.index(cell))}, column {shown(self.name)})"

    def choose(self, receipt: Receipt, topic: str, problem: str, readings: Mapping[str, str], advice: str) -> str:
        return receipt.choose(topic, problem, readings, advice, self.name)


class Convention(NamedTuple):
    """A matter that a table must settle one way throughout."""

    topic: str
    ways: tuple[str, str]
    advice: str


MARK = Convention(
    "the decimal mark", ("a decimal point", "a decimal comma"), "Write the column's numbers like 1234 or 1234.50"
)
ORDER = Convention(
    "the order of day and month", ("the day first", "the month first"), "Write the column's dates like 2024-01-31"
)


class Survey(NamedTuple):
    """The value of each distinct cell under each way of a convention. A way lacks the cells that it cannot read."""

    convention: Convention
    ways: tuple[dict[Cell, object], dict[Cell, object]]
    size: int
    unit: str = ""

    @property
    def possible(self) -> list[int]:
        return [way for way in (0, 1) if len(self.ways[way]) == self.size]
