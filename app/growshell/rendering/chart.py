"""A numeric series, drawn with block characters."""

import math
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from growshell.rendering.style import PLAIN, Style
from growshell.rendering.text import inert
from growshell.results.series import Series

BARS_ON_A_SCREEN = 24
HEIGHT = 8
_LEVELS = " ▁▂▃▄▅▆▇█"


class Chart:
    """Bars, or columns for a line. If neither is asked for, bars while they fit on a screen."""

    def __init__(self, series: Series, style: Style = PLAIN) -> None:
        self._series = series
        self._style = style

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        if self._series.title:
            yield Text(inert(self._series.title), "bold")
        kind = self._series.kind
        if kind == "bars" or (not kind and len(self._series.numbers) <= BARS_ON_A_SCREEN):
            yield from self._bars(options.max_width)
        else:
            yield from self._columns(options.max_width)

    def _bars(self, width: int) -> Iterator[Text]:
        labels = [Text(self._label(label)) for label in self._series.labels]
        points = zip(self._series.labels, self._series.numbers, strict=True)
        figures = [self._figure(number, label) or f"{number:.10g}" for label, number in points]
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
        widest = max(len(self._figure(edge) or "") for edge in (min(numbers), max(numbers)))
        room = max(width - max(widest, 11) - 2, 2)
        step = math.ceil(len(numbers) / room)
        groups = (numbers[start : start + step] for start in range(0, len(numbers), step))
        means = [math.fsum(number / len(group) for number in group) for group in groups]
        low, high, wide = min(means), max(means), room // len(means)
        heights = [1 + round((mean - low) / (high - low or 1) * (HEIGHT * 8 - 1)) for mean in means]
        marks = {HEIGHT - 1: self._figure(high) or f"{high:.5g}", 0: self._figure(low) or f"{low:.5g}"}
        margin = max(map(len, marks.values()))
        for row in reversed(range(HEIGHT)):
            blocks = "".join(_LEVELS[min(max(height - row * 8, 0), 8)] * wide for height in heights)
            yield Text.assemble((f"{marks.get(row, ''):>{margin}} │", "dim"), (blocks, "green"))
        grouping = f"; a column is the mean of {step:,}" if step > 1 else ""
        yield Text(f"{'':>{margin}}  {self._label(labels[0])} to {self._label(labels[-1])}{grouping}", "dim")

    def _figure(self, number: float, label: str = "") -> str | None:
        value = int(number) if self._series.is_whole and number.is_integer() else number
        return self._style.changed(value, self._series.column, {"key": label})

    def _label(self, label: str) -> str:
        return " ".join(inert(self._style.cell(label[:60], "key")).split())
