"""The panels that are one picture: figures, a line chart and a calendar."""

import calendar
from datetime import date
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from growshell.rendering.style import Style
from growshell.results.cells import iso_of, moment_of, number_of
from growshell.results.table import Unfit
from growshell.screens.declaration import in_words
from growshell.screens.rows import fitted, one_line
from growshell.screens.views import View

MOST_FIGURES = 200
MONTH_HEIGHT = 8
_MONTH_WIDTH = 21
_GAP = 3
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
"""The bits of a braille character, by row and column."""


class Figures:
    def __init__(self, view: View, style: Style) -> None:
        self._pairs = []
        for row in view.table.rows[:MOST_FIGURES]:
            for name, value in row.items():
                if name == "key" and len(row) > 1:
                    continue
                words = [style.cell(row.get("key"), "key"), "" if name == "value" else name]
                figure = {True: "yes", False: "no"}[value] if isinstance(value, bool) else style.cell(value, name, row)
                self._pairs.append((one_line(in_words(" ".join(words))), one_line(figure) or "–"))
        if len(view.table.rows) > MOST_FIGURES:
            self._pairs.append(("more", f"{len(view.table.rows) - MOST_FIGURES:,}"))

    def lines(self, width: int, height: int, shift: int) -> list[Text]:
        """Side by side if they fit, and otherwise one below the other."""
        rooms = [max(map(cell_len, pair)) for pair in self._pairs]
        spare = width - sum(rooms) - _GAP * (len(rooms) - 1)
        if spare >= 0:
            gap = " " * (_GAP + min(spare // len(rooms), 4))
            names, figures = (gap.join(map(fitted, part, rooms)).rstrip() for part in zip(*self._pairs, strict=True))
            return [Text(figures, "bold green"), Text(names, "dim")] if names else [Text(figures, "bold green")]
        lines = []
        for name, figure in self._pairs:
            room = max(width - cell_len(figure) - 1, min(cell_len(name), width // 3))
            shown = fitted(figure, width - room - 1, True)
            lines.append(Text.assemble((fitted(name, room), "dim"), " ", (shown, "bold green")))
        return lines


class Line:
    def __init__(self, view: View, style: Style) -> None:
        rows = [row for row in view.table.rows if number_of(row.get(view.value)) is not None]
        if not rows:
            raise Unfit("The result has no numbers to draw.")
        moments = [moment_of(row.get(view.label)) for row in rows]
        xs = [moment.toordinal() + moment.hour / 24 + moment.minute / 1440 for moment in moments if moment]
        if len(xs) < len(rows):
            xs = list(range(len(rows)))
        in_order = sorted(zip(xs, rows, strict=True), key=lambda pair: pair[0])
        numbers = [number_of(row[view.value]) or 0 for _, row in in_order]
        low, high, first, last = min(numbers), max(numbers), min(xs), max(xs)
        self._points = [
            ((x - first) / (last - first or 1), float((high - number) / (high - low)) if high > low else 0.5)
            for (x, _), number in zip(in_order, numbers, strict=True)
        ]
        ends = [in_order[numbers.index(number)][1] for number in (high, low)]
        self._marks = [one_line(style.cell(row[view.value], view.value, row)) for row in ends]
        self._ends = [one_line(style.cell(in_order[at][1].get(view.label), view.label)) for at in (0, -1)]

    def lines(self, width: int, height: int, shift: int) -> list[Text]:
        margin = max(map(cell_len, self._marks))
        across, down = max(width - margin - 2, 2), max(height - 1, 2)
        dots = list(dict.fromkeys((round(x * (2 * across - 1)), round(y * (4 * down - 1))) for x, y in self._points))
        cells = [[0] * across for _ in range(down)]
        for (x0, y0), (x1, y1) in pairwise([dots[0], *dots]):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(steps + 1):
                x, y = x0 + round((x1 - x0) * step / steps), y0 + round((y1 - y0) * step / steps)
                cells[y // 4][x // 2] |= _DOTS[y % 4][x % 2]
        marks, lines = {0: self._marks[0], down - 1: self._marks[1]}, []
        for number, row in enumerate(cells):
            drawn = "".join(chr(0x2800 + bits) if bits else " " for bits in row)
            lines.append(Text.assemble((fitted(marks.get(number, ""), margin, True) + " │", "dim"), (drawn, "green")))
        ends = fitted(self._ends[0], across // 2) + " " + fitted(self._ends[1], across - across // 2 - 1, True)
        return [*lines, Text(" " * (margin + 2) + ends, "dim")]


class Calendar:
    def __init__(self, view: View, style: Style) -> None:
        self._days: set[date] = set()
        for row in view.table.rows:
            moment = moment_of((iso_of(row.get(view.label)) or "")[:10])  # the day as written, in whatever zone
            is_off = row.get("value") is False  # as in {day: done}
            if moment and not is_off and (not view.value or number_of(row.get(view.value))):
                self._days.add(moment.date())
        self._months = {_month_of(day) for day in self._days}

    def lines(self, width: int, height: int, shift: int) -> list[Text]:
        """The months up to this one, or to the nearest with a mark if they have none. `shift` moves them."""
        across, down = max((width + 2) // (_MONTH_WIDTH + 2), 1), max(height // MONTH_HEIGHT, 1)
        count, last = across * down, _month_of(date.today())
        if self._months and self._months.isdisjoint(range(last - count + 1, last + 1)):
            last = min(self._months, key=lambda month: abs(month - last))
        shown = range(last + shift - count + 1, last + shift + 1)
        months = [self._month(month // 12, month % 12 + 1) for month in shown if 1 <= month // 12 <= date.max.year]
        lines = []
        for start in range(0, len(months), across):
            lines += [Text("  ").join(parts) for parts in zip(*months[start : start + across], strict=True)]
        return lines

    def _month(self, year: int, month: int) -> list[Text]:
        lines = [Text.assemble((f"{calendar.month_name[month]} {year}", "bold")), Text()]
        lines[1].append("Mo Tu We Th Fr Sa Su", "dim")
        for week in calendar.monthcalendar(year, month):
            lines.append(Text())
            for number in week:
                day = date(year, month, number) if number else None
                look = "bold green" if day in self._days else "dim"
                lines[-1].append(f"{number or '':>2}", f"{look} reverse" if day == date.today() else look)
                lines[-1].append("•" if day in self._days else " ", "green")
        lines += [Text() for _ in range(MONTH_HEIGHT - len(lines))]
        for line in lines:
            line.pad_right(_MONTH_WIDTH - len(line))
        return lines


def _month_of(day: date) -> int:
    return day.year * 12 + day.month - 1


Picture = Figures | Line | Calendar
PICTURES: dict[str, type[Picture]] = {"figures": Figures, "line": Line, "calendar": Calendar}
