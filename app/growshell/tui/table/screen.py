"""The screen on which a result is shaped by keys."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from growshell.errors import GrowshellError
from growshell.front import Question
from growshell.outcome import ChartKind, Outcome
from growshell.rendering.chart import Chart
from growshell.rendering.style import PLAIN, Style
from growshell.rendering.text import counted, inert
from growshell.results import operations
from growshell.results.cells import number_of, text_of
from growshell.results.conditions import typed_condition
from growshell.results.operations import TOTALS, Order, Shaped, SortKey, Total
from growshell.results.series import MOST_BARS, Series, charted_column, label_columns, series_in
from growshell.results.table import Table, Unfit
from growshell.tui.conversation.saving import ask_for_file, save_as
from growshell.tui.dialogs.screens import Picker, QuestionDialog
from growshell.tui.table.grid import MOST_COLUMNS, Grid

_FILTER_HELP = """\
rent            contains it, in any case; a number must equal it
= rent          is just that
!= rent         is not that
!rent           does not contain it
^re             starts with it
= rent | food   is one of them
> 100           is above it; also >=, < and <=
= 2025-03       is a day of that month
=               is empty"""


class _Step(NamedTuple):
    shaped: Shaped
    sorted_by: SortKey | None = None


class _Charted(NamedTuple):
    table: Table
    """Only the columns that the chart shows."""
    series: Series


class TableScreen(ModalScreen[Outcome | None]):
    """Gives the result as it was left, or None if nothing was done to it."""

    AUTO_FOCUS = "Grid"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "do('sort')", "Sort"),
        Binding("f", "do('filter')", "Filter"),
        Binding("t", "do('total')", "Total"),
        Binding("c", "do('chart')", "Chart"),
        Binding("w,ctrl+s", "do('save')", "Save"),
        Binding("h", "do('head')", "Head"),
        Binding("x", "do('drop')", "Drop"),
        Binding("u", "do('undo')", "Undo"),
        Binding("escape,f3", "do('leave')", "Done"),
    ]
    DEFAULT_CSS = """
    TableScreen {
        background: $background;
        #frame { border: round $primary; border-title-style: bold; border-subtitle-color: $text-muted; }
        #chart { display: none; padding: 0 1; }
        #cell, #done { padding: 0 1; }
        #cell { height: 1; color: $text-muted; text-wrap: nowrap; text-overflow: ellipsis; }
        #done { height: auto; max-height: 3; color: $text-warning; }
        Footer { padding: 0 1; }
        Footer.-compact FooterKey { margin-right: 2; }
    }
    """

    def __init__(self, title: str, table: Table, style: Style = PLAIN) -> None:
        super().__init__()
        self._heading = title
        self._original = table
        self._steps: list[_Step] = []
        self._charted: _Charted | None = None
        self._grid = Grid(style)
        self._one_at_a_time = asyncio.Lock()

    @property
    def _table(self) -> Table:
        return self._steps[-1].shaped.table if self._steps else self._original

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = Text(" ".join(inert(self._heading[:200]).split()))
            yield self._grid
            yield VerticalScroll(Static(), id="chart")
            yield Static(id="cell")
        yield Static(id="done")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._show_table()

    def on_grid_moved(self) -> None:
        table, place, column = self._table, self._grid.place, self._grid.column_name
        if place >= len(table.rows) or column not in table.columns:  # the grid has yet to show the latest step
            return
        where = f"row {place + 1:,} of {len(table.rows):,}"
        if len(table.columns) > MOST_COLUMNS:
            where += f" · {MOST_COLUMNS} of {counted(len(table.columns), 'column')}"
        self.query_one("#frame").border_subtitle = where
        cell = f"{column}: {text_of(table.rows[place].get(column))[:400]}"
        self.query_one("#cell", Static).update(Text(" ".join(inert(cell).split())))

    def on_data_table_cell_highlighted(self) -> None:
        self.on_grid_moved()

    def action_do(self, name: str) -> None:
        self._in_turn(getattr(self, f"_{name}"))

    @work(group="steps")
    async def _in_turn(self, step: Callable[[], Awaitable[None]]) -> None:
        """A key that is pressed while a long table is being sorted acts on the sorted table."""
        async with self._one_at_a_time:
            try:
                await step()
            except GrowshellError as error:
                self.notify(inert(str(error)), severity="error", timeout=8, markup=False)

    async def _sort(self) -> None:
        """Pressed again, it goes on to the next order."""
        column, orders = self._grid.column_name, list[Order](["asc", "desc"])
        numbers = (number_of(row.get(column)) for row in self._table.rows)
        if await asyncio.to_thread(any, (number < 0 for number in numbers if number)):
            orders.append("biggest")
        last = self._steps[-1].sorted_by if self._steps else None
        key = SortKey(column)
        if last and last.column == column:
            self._steps.pop()
            key = SortKey(column, orders[(orders.index(last.order) + 1) % len(orders)])
        await self._take(partial(operations.sort_rows, keys=[key]), key)

    async def _filter(self) -> None:
        column = self._grid.column_name
        question = Question(f"Keep the rows where {column} …", (), _FILTER_HELP)
        typed = await self.app.push_screen_wait(QuestionDialog(question))
        if typed and typed.strip():
            is_numeric = await asyncio.to_thread(self._table.is_numeric, column)
            condition = typed_condition(column, typed, is_numeric=is_numeric)
            await self._take(partial(operations.filter_rows, conditions=[condition]))

    async def _total(self) -> None:
        totals = await asyncio.to_thread(_totals_of, self._table, self._grid.column_name)
        lines = [f"{TOTALS[total].capitalize()} of {column or 'rows'}" for total, column in totals]
        picked = await self._pick("Total", lines)
        if picked is None:
            return
        total, column = totals[picked]
        others = [name for name in self._table.columns[:MOST_COLUMNS] if name != column]
        grouping = await self._pick(lines[picked], ["Over all rows", *(f"For each {name}" for name in others)])
        if grouping is not None:
            by = [others[grouping - 1]] if grouping else []
            await self._take(partial(operations.total_rows, total=total, name=column, by=by))

    async def _head(self) -> None:
        await self._take(partial(operations.first_rows, count=self._grid.place + 1))

    async def _drop(self) -> None:
        others = [name for name in self._table.columns if name != self._grid.column_name]
        if not others:
            raise Unfit("This is the only column.")
        await self._take(partial(operations.pick_columns, names=others))

    async def _undo(self) -> None:
        if self._steps and not self._charted:
            self._steps.pop()
        self._show_table()

    async def _chart(self) -> None:
        """Bars, then a line, then the table again."""
        shown = self._charted.series.kind if self._charted else ""
        if shown == "line":
            self._show_table()
            return
        kind: ChartKind = "line" if shown or len(self._table.rows) > MOST_BARS else "bars"
        self._charted = await asyncio.to_thread(_chart_of, self._table, self._grid.column_name, kind)
        self.query_one("#chart Static", Static).update(Chart(self._charted.series, self._grid.cell_style))
        self._lay_out()

    async def _save(self) -> None:
        path = await ask_for_file(self.app)
        if path and path.suffix.lower() == ".png":
            charted = self._charted or await asyncio.to_thread(_chart_of, self._table, self._grid.column_name, "")
            await save_as(self.app, path, charted.table.rows, charted.series.kind)
        elif path:
            await save_as(self.app, path, self._table.rows)

    async def _leave(self) -> None:
        if not self.is_active:
            return
        if self._charted:
            rows, kind = self._charted.table.rows, self._charted.series.kind
            self.dismiss(Outcome("computed", result=rows, notes=self._notes(), chart=kind))
        else:
            self.dismiss(Outcome("computed", result=self._table.rows, notes=self._notes()) if self._steps else None)

    async def _pick(self, title: str, lines: list[str]) -> int | None:
        return await self.app.push_screen_wait(Picker(title, [Text(inert(line)) for line in lines]))

    async def _take(self, operation: Callable[[Table], Shaped], sorted_by: SortKey | None = None) -> None:
        self._steps.append(_Step(await asyncio.to_thread(operation, self._table), sorted_by))
        self._show_table()

    def _notes(self) -> tuple[str, ...]:
        notes = [step.shaped.note for step in self._steps]
        return (*notes, self._charted.series.note) if self._charted else tuple(notes)

    def _show_table(self) -> None:
        self._charted = None
        self._lay_out()
        self._grid.show(self._table)

    def _lay_out(self) -> None:
        chart = self.query_one("#chart")
        chart.display = self._charted is not None
        self._grid.display = self.query_one("#cell").display = self._charted is None
        self.set_focus(chart if self._charted else self._grid)
        done = Text(inert("\n".join(self._notes()[-3:])))
        self.query_one("#done", Static).update(done or Text("The keys act on the cursor's column."))


def _totals_of(table: Table, pointed_at: str) -> list[tuple[Total, str]]:
    """Those of the cursor's column if it holds numbers, and otherwise those of every column that does."""
    candidates = [pointed_at] if table.is_numeric(pointed_at) else table.columns[:MOST_COLUMNS]
    totals: list[tuple[Total, str]] = []
    for column in filter(table.is_numeric, candidates):
        totals += [(total, column) for total in TOTALS if total != "count"]
    return [*totals, ("count", "")]


def _chart_of(table: Table, pointed_at: str, kind: ChartKind) -> _Charted:
    """The cursor's column gives the numbers if it has any, and otherwise the labels."""
    column = pointed_at if table.is_numeric(pointed_at) else charted_column(table)
    labels = label_columns(table, column)
    if pointed_at not in (column, *labels):
        labels = [pointed_at]
    shown = operations.pick_columns(table, [*labels, column]).table
    return _Charted(shown, series_in(shown, kind))
