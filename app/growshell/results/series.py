"""The labels and numbers that a chart of a result shows."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from growshell.outcome import ChartKind
from growshell.results.cells import moment_of, number_of, sort_key, text_of
from growshell.results.table import OWN_COLUMNS, Table, Unfit, table_of

MOST_BARS = 60
_LARGEST = 10**300


class Series(NamedTuple):
    title: str
    """Empty if the result gives its numbers no name."""
    labels: Sequence[str]
    numbers: Sequence[float]
    kind: ChartKind = ""
    column: str = ""
    """The one that the numbers come from."""
    is_whole: bool = False
    """Whether they were all integers, as counts are."""

    @property
    def kind_or_default(self) -> ChartKind:
        return self.kind or ("bars" if len(self.numbers) <= MOST_BARS else "line")

    @property
    def note(self) -> str:
        return f"Charted {self.title or 'the values'}."


def series_of(value: object, kind: ChartKind = "") -> Series | None:
    """None if there is nothing to chart. One number is charted only if a kind of chart is asked for."""
    if not (kind or isinstance(value, dict | list | tuple)):
        return None
    try:
        series = series_in(table_of(value), kind)
    except Unfit:
        return None
    return series if kind or len(series.numbers) > 1 else None


def series_in(table: Table, kind: ChartKind = "") -> Series:
    """A row with no number is left out, and a line runs forward in time."""
    column = charted_column(table)
    labelling = label_columns(table, column)
    points = []
    for place, row in enumerate(table.rows, 1):
        number = number_of(row.get(column))
        if number is None:
            continue
        if abs(number) > _LARGEST:
            raise Unfit("The result's numbers are too large to chart.")
        label = " ".join(text_of(row.get(name)) for name in labelling) if labelling else str(place)
        points.append((label, float(number)))
    if kind == "bars" and len(points) > MOST_BARS:
        raise Unfit(f"A chart has at most {MOST_BARS} bars. Total the rows, keep the first few, or draw a line.")
    if kind == "line" and all(moment_of(label) for label, _ in points):
        points.sort(key=lambda point: sort_key(point[0]))
    named = [name for name in labelling if name not in OWN_COLUMNS]
    title = f"{column} by {' and '.join(named)}" if named else column
    labels, numbers = [label for label, _ in points], [number for _, number in points]
    is_whole = all(isinstance(cell, int) for cell in table.filled_cells(column))
    return Series("" if title == "value" else title, labels, numbers, kind, column, is_whole)


def charted_column(table: Table) -> str:
    for name in reversed(table.columns):
        if table.is_numeric(name):
            return name
    raise Unfit("The result has no column of numbers to chart.")


def label_columns(table: Table, charted: str) -> list[str]:
    """The first column of text or dates, and the second too if the first repeats. Failing those, the first other."""
    others = [name for name in table.columns if name != charted]
    texts = list(islice((name for name in others if not table.is_numeric(name)), 2))
    if not texts:
        return others[:1]
    distinct = {text_of(row.get(texts[0])) for row in table.rows}
    return texts[:1] if len(distinct) == len(table.rows) else texts
