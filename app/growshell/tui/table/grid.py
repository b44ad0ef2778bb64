"""A table of any length, of which the widget holds only the rows in sight."""

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.coordinate import Coordinate
from textual.message import Message
from textual.widgets import DataTable

from growshell.rendering.style import PLAIN, Style
from growshell.rendering.text import inert
from growshell.results.cells import text_of
from growshell.results.table import Table

MOST_COLUMNS = 200
_WIDEST = 40
_ROWS_MEASURED = 200
_WHEEL_ROWS = 3


class Grid(DataTable[Text]):
    """DataTable measures every row that it is given, which takes many seconds for a long result."""

    DEFAULT_CSS = """
    Grid, Grid:focus {
        height: 1fr;
        overflow-y: hidden;
        scrollbar-size-horizontal: 1;
        background: transparent;
        background-tint: transparent;
    }
    Grid > .datatable--header, Grid:focus > .datatable--header {
        background: $surface;
        color: $foreground;
        background-tint: transparent;
    }
    Grid:nocolor > .datatable--cursor { text-style: reverse; }
    """

    class Moved(Message):
        """The cursor is on another row of the table, though maybe on the same line."""

    def __init__(self, style: Style = PLAIN) -> None:
        super().__init__()
        self.cell_style = style
        self._table = Table((), [])
        self._numeric: list[bool] = []
        self._widths: list[int] = []
        self._top = 0
        """The place in the table of the first row in sight."""

    @property
    def place(self) -> int:
        """Of the cursor's row, in the whole table."""
        return self._top + self.cursor_row

    @property
    def column_name(self) -> str:
        return self._table.columns[self.cursor_column]

    def show(self, table: Table) -> None:
        """The cursor stays in its column, if the table has that."""
        name = self.column_name if self._table.columns else None
        self._table, self._top = table, 0
        spread = table.rows[:: len(table.rows) // _ROWS_MEASURED + 1]
        sample = table._replace(rows=[*table.rows[:_ROWS_MEASURED], *spread, *table.rows[-_ROWS_MEASURED:]])
        names = table.columns[:MOST_COLUMNS]
        self._numeric = [sample.is_numeric(each) for each in names]
        self._widths = []
        for each in names:
            cells = [self.cell_style.cell(row.get(each), each, row) for row in sample.rows]
            widest = max(cell_len(_line(cell)) for cell in [each, *cells])
            self._widths.append(min(max(widest, 1), _WIDEST))
        self._rebuild(0, names.index(name) if name in names else 0)

    def on_resize(self) -> None:
        if self._table.rows and self.row_count != self._rows_in_sight():
            self._rebuild(self.place, self.cursor_column)

    def action_cursor_up(self) -> None:
        self._go_to(self.place - 1)

    def action_cursor_down(self) -> None:
        self._go_to(self.place + 1)

    def action_page_up(self) -> None:
        self._scroll_by(-self.row_count)

    def action_page_down(self) -> None:
        self._scroll_by(self.row_count)

    def action_scroll_top(self) -> None:
        self._go_to(0)

    def action_scroll_bottom(self) -> None:
        self._go_to(len(self._table.rows))

    def action_scroll_home(self) -> None:
        self.action_scroll_top()

    def action_scroll_end(self) -> None:
        self.action_scroll_bottom()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll_by(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll_by(_WHEEL_ROWS)

    def _rows_in_sight(self) -> int:
        """One line is the heading, and one is kept for the scroll bar."""
        return min(max(self.size.height - 2, 1), len(self._table.rows))

    def _rebuild(self, place: int, column: int) -> None:
        self.clear(columns=True)
        for name, width, numeric in zip(self._table.columns, self._widths, self._numeric, strict=False):
            self.add_column(_cell(name, numeric), width=width)
        self.add_rows([Text()] * len(self._widths) for _ in range(self._rows_in_sight()))
        self.move_cursor(column=column)
        self._go_to(place)

    def _scroll_by(self, rows: int) -> None:
        place = self.place + rows
        self._top += rows
        self._go_to(place)

    def _go_to(self, place: int) -> None:
        count = len(self._table.rows)
        place = min(max(place, 0), count - 1)
        lowest_top, highest_top = max(place - self.row_count + 1, 0), min(place, count - self.row_count)
        self._top = min(max(self._top, lowest_top), highest_top)
        self._fill()
        self.move_cursor(row=place - self._top)
        self.post_message(self.Moved())

    def _fill(self) -> None:
        for line, row in enumerate(self._table.rows[self._top : self._top + self.row_count]):
            for number, numeric in enumerate(self._numeric):
                name = self._table.columns[number]
                cell = _cell(self.cell_style.cell(row.get(name), name, row), numeric)
                self.update_cell_at(Coordinate(line, number), cell)


def _line(value: object) -> str:
    return " ".join(inert(text_of(value)[: 4 * _WIDEST]).split())


def _cell(value: object, numeric: bool) -> Text:
    return Text(_line(value), justify="right" if numeric else "left", no_wrap=True, overflow="ellipsis")
