"""A numeric series, drawn with block characters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from growshell.rendering.text import inert
from growshell.rendering.values import is_number, scalar
from growshell.runner.values import plain

MOST_BARS = 24
HEIGHT = 8
_LEVELS = " ▁▂▃▄▅▆▇█"


class Series(NamedTuple):
    title: str
    labels: Sequence[object]
    numbers: Sequence[float]


def series_of(value: Any) -> Series | None:
    """Numbers in a list, a dict or the last numeric column of rows. Rows are labelled by their first other column."""
    if not isinstance(value, dict | list | tuple) or len(value) < 2:
        return None
    if isinstance(value, dict):
        series = Series("", list(value), list(value.values()))
    elif all(isinstance(row, dict) for row in value):
        numeric = [name for name in value[0] if all(is_number(row.get(name)) for row in value)]
        if not numeric:
            return None
        others = sorted((name for name in value[0] if name != numeric[-1]), key=numeric.__contains__)
        labels = [row.get(others[0]) for row in value] if others else range(1, len(value) + 1)
        series = Series(str(numeric[-1]), labels, [row[numeric[-1]] for row in value])
    elif all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in value):
        series = Series("", [label for label, _ in value], [number for _, number in value])
    else:
        series = Series("", range(1, len(value) + 1), value)
    return series if all(is_number(number) and abs(number) < 1e300 for number in series.numbers) else None


class Chart:
    """A bar for each number while they fit on a screen; past that, columns."""

    def __init__(self, series: Series) -> None:
        self._series = series

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        if self._series.title:
            yield Text(inert(self._series.title), "bold")
        if len(self._series.numbers) <= MOST_BARS:
            yield from self._bars(options.max_width)
        else:
            yield from self._columns(options.max_width)

    def _bars(self, width: int) -> Iterator[Text]:
        labels = [Text(_label(label)) for label in self._series.labels]
        figures = [f"{number:.10g}" for number in self._series.numbers]
        label_width, figure_width = min(max(each.cell_len for each in labels), width // 3), max(map(len, figures))
        low, high = min(0, *self._series.numbers), max(0, *self._series.numbers)
        room = max(width - label_width - figure_width - 2, 1)
        for label, figure, number in zip(labels, figures, self._series.numbers, strict=True):
            start, end = sorted(round((edge - low) / (high - low or 1) * room) for edge in (0, number))
            label.truncate(label_width, overflow="ellipsis", pad=True)
            bar = " " * start + "▆" * (end - start)
            yield Text.assemble(label, (f" {figure:>{figure_width}} ", "dim"), (bar, "red" if number < 0 else "green"))

    def _columns(self, width: int) -> Iterator[Text]:
        numbers, labels = self._series.numbers, self._series.labels
        room = max(width - 13, 2)
        step = math.ceil(len(numbers) / room)
        groups = (numbers[start : start + step] for start in range(0, len(numbers), step))
        means = [math.fsum(number / len(group) for number in group) for group in groups]
        low, high, wide = min(means), max(means), room // len(means)
        heights = [1 + round((mean - low) / (high - low or 1) * (HEIGHT * 8 - 1)) for mean in means]
        marks = {HEIGHT - 1: f"{high:.5g}", 0: f"{low:.5g}"}
        margin = max(map(len, marks.values()))
        for row in reversed(range(HEIGHT)):
            blocks = "".join(_LEVELS[min(max(height - row * 8, 0), 8)] * wide for height in heights)
            yield Text.assemble((f"{marks.get(row, ''):>{margin}} │", "dim"), (blocks, "green"))
        grouping = f"; a column is the mean of {step:,}" if step > 1 else ""
        yield Text(f"{'':>{margin}}  {_label(labels[0])} to {_label(labels[-1])}{grouping}", "dim")


def _label(label: object) -> str:
    return " ".join(scalar(plain(label))[:60].split())
