"""The panels that have a line for each row: tables, checklists, progress and bars. Only rows in sight are drawn."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from growshell.rendering.style import Style
from growshell.rendering.text import inert
from growshell.results.cells import number_of
from growshell.results.operations import SortKey
from growshell.results.table import OWN_COLUMNS, Row
from growshell.screens.views import View

ROW_KINDS = ("table", "checklist", "progress", "bars")
_GAP = 2
_ROWS_MEASURED = 12
_LONGEST_CELL = 200
_NARROWEST_TEXT = 10
_MOST_COLUMNS = 200
_LARGEST = 1e300


def one_line(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + "…"
    return text if text.isprintable() else " ".join(inert(text).split())


def fitted(text: str, width: int, right: bool = False) -> str:
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, max(width - 1, 0)) + "…"
    return " " * spare + text if right else text + " " * spare


class Rows:
    def __init__(self, view: View, style: Style) -> None:
        """This takes time with the number of rows, and `lines` does not."""
        self._view, self._style = view, style
        rows, columns = view.table.rows, view.table.columns[:_MOST_COLUMNS]
        self._sample = rows[:: -(len(rows) // _ROWS_MEASURED + 1)]
        if view.kind == "checklist":
            columns = tuple(dict.fromkeys(filter(None, (view.value, view.label, *columns))))
        elif view.kind != "table":
            columns = tuple(filter(None, (view.label, view.value)))
        self.columns = columns
        named = [name for name in columns if name not in (*OWN_COLUMNS, view.label, view.value)]
        self.has_heading = bool(named)
        numbers = [self._number(row, view.value) for row in rows] if view.kind == "bars" else []
        self._low, self._high = min([0.0, *numbers]), max([0.0, *numbers])
        self.width = sum(min(self._measured(name, [])[0], 24) + _GAP for name in columns)
        """That at which it reads well."""

    def lines(self, rows: Sequence[Row], width: int, shift: int = 0, order: SortKey | None = None) -> list[Text]:
        """The heading comes first, if there is one. `shift` leaves out the first columns."""
        if self._view.kind in ("progress", "bars"):
            return self._bars(rows, width)
        cells = {name: [self._cell(row, name) for row in rows] for name in self.columns[shift:]}
        measures = {name: self._measured(name, texts, order) for name, texts in cells.items()}
        widths = _narrowed(measures, width)
        lines = []
        if self.has_heading:
            headings = [fitted(self._heading(name, order), room, measures[name][1]) for name, room in widths.items()]
            more = " ›" if len(widths) < len(cells) else ""
            lines.append(Text((" " * _GAP).join(headings) + more, "bold dim"))
        for place, row in enumerate(rows):
            parts = [fitted(cells[name][place], room, measures[name][1]) for name, room in widths.items()]
            is_ticked = self._view.kind == "checklist" and row.get(self._view.value)
            lines.append(Text((" " * _GAP).join(parts), "green" if is_ticked else ""))
        return lines

    def text_of(self, row: Row) -> str:
        """What a filter searches."""
        return " ".join(self._style.cell(row.get(name), name, row) for name in self.columns)

    def _heading(self, name: str, order: SortKey | None) -> str:
        heading = "" if name in (self._view.value, "key") else one_line(name.replace("_", " "))
        if order and order.column == name:
            return heading + ("▲" if order.order == "asc" else "▼")
        return heading

    def _cell(self, row: Row, name: str) -> str:
        value = row.get(name)
        if isinstance(value, bool):
            return "✓" if value else "○"
        if isinstance(value, list | tuple) and not any(isinstance(item, list | dict) for item in value):
            return one_line(", ".join(self._style.cell(item, name) for item in value[:_LONGEST_CELL]))
        return one_line(self._style.cell(value, name, row))

    def _measured(self, name: str, texts: list[str], order: SortKey | None = None) -> tuple[int, bool]:
        """A column's width, and whether it holds numbers."""
        texts = [self._heading(name, order), *texts, *(self._cell(row, name) for row in self._sample)]
        return max(map(cell_len, texts)), self._view.table._replace(rows=self._sample).is_numeric(name)

    def _number(self, row: Row, name: str) -> float:
        return min(max(float(number_of(row.get(name)) or 0), -_LARGEST), _LARGEST)

    def _bars(self, rows: Sequence[Row], width: int) -> list[Text]:
        labels = [self._cell(row, self._view.label) for row in rows]
        figures = [self._figure(row) for row in rows]
        figure_width = max(map(cell_len, figures), default=0)
        label_width = min(self._measured(self._view.label, labels)[0], max((width - figure_width) // 2, 6))
        room = max(width - label_width - figure_width - 2, 0)
        lines = []
        for row, label, figure in zip(rows, labels, figures, strict=True):
            bar = self._bar(row, room) if self._view.kind == "bars" else self._progress(row, room)
            lines.append(Text.assemble(fitted(label, label_width), " ", bar, " ", fitted(figure, figure_width, True)))
        return lines

    def _figure(self, row: Row) -> str:
        view = self._view
        if view.kind == "bars" or number_of(row.get(view.value)) is None:
            return self._cell(row, view.value)
        if not view.total:
            return f"{self._number(row, view.value):.0%}"
        return " / ".join(filter(None, [self._cell(row, view.value), self._cell(row, view.total)]))

    def _bar(self, row: Row, room: int) -> Text:
        number = self._number(row, self._view.value)
        span = self._high - self._low or 1
        start, end = sorted(round((edge - self._low) / span * room) for edge in (0.0, number))
        return Text((" " * start + "▆" * (end - start)).ljust(room), "red" if number < 0 else "green")

    def _progress(self, row: Row, room: int) -> Text:
        value = self._number(row, self._view.value)
        total = self._number(row, self._view.total) if self._view.total else 1.0
        share = max(value / total, 0.0) if total else 0.0
        full = int(min(share, 1.0) * room)
        return Text.assemble(("━" * full, "yellow" if share > 1 else "green"), ("─" * (room - full), "dim"))


def _narrowed(measures: dict[str, tuple[int, bool]], width: int) -> dict[str, int]:
    """The widths of the columns that fit. Text gives way, the widest first, and numbers never do."""
    least = {name: wide if numeric else min(wide, _NARROWEST_TEXT) for name, (wide, numeric) in measures.items()}
    while len(least) > 1 and sum(least.values()) + _GAP * (len(least) - 1) > width:
        least.popitem()
    if len(least) < len(measures):
        width -= _GAP
    widths = dict(least)
    spare = width - sum(widths.values()) - _GAP * (len(widths) - 1)
    while spare > 0 and (cut := [name for name in widths if widths[name] < measures[name][0]]):
        widths[min(cut, key=widths.__getitem__)] += 1
        spare -= 1
    return {name: min(room, width) for name, room in widths.items()}


def place_after(old: Sequence[Row], place: int, new: Sequence[Row]) -> int:
    """Where the row at `place` is among the new rows. If it has changed, it is known by what only it held."""
    if place >= len(old) or (place < len(new) and new[place] == old[place]):
        return max(min(place, len(new) - 1), 0)
    row = old[place]
    found = [at for at, other in enumerate(new) if other == row]
    if not found:
        own = [name for name in row if sum(other.get(name) == row[name] for other in old) == 1]
        own.sort(key=lambda name: not isinstance(row[name], str))
        telling = [name for name in own if not isinstance(row[name], bool)]
        for name in telling:
            found = found or [at for at, other in enumerate(new) if other.get(name) == row[name]]
    return min(found, key=lambda at: abs(at - place), default=max(min(place, len(new) - 1), 0))
