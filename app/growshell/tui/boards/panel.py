"""One panel on a screen. It keeps itself up to date with its tile, and draws only the lines in sight."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar, NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from growshell.cancel import Cancel
from growshell.errors import CapabilityFailed, GrowshellError
from growshell.home import Home
from growshell.rendering.folding import fold
from growshell.rendering.text import inert
from growshell.rendering.values import render_markdown, render_value
from growshell.results.operations import SortKey, sort_rows
from growshell.results.table import Row
from growshell.screens.boards import Tile
from growshell.screens.layout import Want
from growshell.screens.pictures import PICTURES, Picture
from growshell.screens.rows import ROW_KINDS, Rows, one_line, place_after
from growshell.screens.running import Shown, show

HEAD_START_SECONDS = 0.25
_LONGEST_USUAL_SECONDS = 1
FRAME_WIDTH, FRAME_HEIGHT = 4, 2
_LONGEST_TEXT = (500, 40_000)
_NOTE_LINES = 3


class Query(NamedTuple):
    words: str = ""
    order: SortKey | None = None


class Content(NamedTuple):
    tile: Tile | None = None
    query: Query = Query()
    shown: Shown = Shown()
    drawing: Rows | Picture | None = None
    rows: Sequence[Row] = ()
    """Filtered and sorted."""


def content_of(home: Home, tile: Tile, query: Query, last: Content, cancel: Cancel) -> Content:
    try:
        shown = last.shown if tile == last.tile else show(home, tile, cancel)
        view = shown.view
        if view and view.kind in PICTURES and (view.table.columns or view.kind == "calendar"):
            return Content(tile, query, shown, PICTURES[view.kind](view, shown.style))
        if not (view and view.kind in ROW_KINDS and view.table.columns):
            return Content(tile, query, shown)
        drawing, table = Rows(view, shown.style), view.table
        for word in query.words.casefold().split():
            table = table._replace(rows=[row for row in table.rows if word in drawing.text_of(row).casefold()])
        if query.order and query.order.column in table.columns:
            table = sort_rows(table, [query.order]).table
        return Content(tile, query, shown, drawing, table.rows)
    except GrowshellError as error:
        return Content(tile, query, Shown(error=error))
    except Exception as error:  # one panel must not take the app with it
        return Content(tile, query, Shown(error=CapabilityFailed(f"It cannot be drawn: {error!r:.300}")))


class PanelView(Widget, can_focus=True):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"panel--cursor"}
    DEFAULT_CSS = """
    PanelView {
        padding: 0 1;
        border: round $outline;
        border-title-color: $text-muted;
        border-subtitle-color: $text-muted;
        &:focus { border: round $primary; border-title-color: $primary; border-title-style: bold; }
        &.picked-from > .panel--cursor { background: $block-cursor-blurred-background; }
        &:focus > .panel--cursor, &.picked-from:focus > .panel--cursor { background: $block-cursor-background; }
        &:nocolor:focus > .panel--cursor { text-style: reverse; }
    }
    """

    class Changed(Message):
        """It has new content."""

    def __init__(self, home: Home, tile: Tile) -> None:
        super().__init__()
        self.tile = tile
        self.filtering = Query()
        self.content = Content()
        self.border_title = Text(one_line(tile.panel.heading))
        self._home = home
        self._cancel = Cancel()
        self._began = self._usual_seconds = 0.0
        self._at_rest = asyncio.Event()
        self._at_rest.set()
        self._place = self._top = self._shift = 0
        self._subtitle = ""
        self._strips: list[Strip] | None = None
        self._texts: dict[int, list[Text]] = {}
        """What is neither rows nor a picture, by the width that it was laid out for."""

    @property
    def row(self) -> Row | None:
        return self.content.rows[self._place] if self.content.rows else None

    @property
    def want(self) -> Want:
        drawing, view = self.content.drawing, self.content.shown.view
        kind = "result" if self.tile.posted else view.kind if view else self.tile.panel.kind or "table"
        return Want(kind, drawing.width + FRAME_WIDTH if isinstance(drawing, Rows) else 0, self._height_at)

    def follow(self, tile: Tile) -> None:
        if tile.code != self.tile.code:  # the old version may be hanging
            self._cancel.set()
        self.tile = tile
        if self._at_rest.is_set() and not self._is_current():
            self._at_rest.clear()
            self._began = time.monotonic()
            self.run_worker(self._catch_up(), group="panels")

    async def head_start(self) -> None:
        """Panels run one by one, so that they share a warden. But the next does not wait for one that hangs."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._began + HEAD_START_SECONDS + 2 * self._usual_seconds - time.monotonic()):
                await self._at_rest.wait()

    def narrow(self, words: str) -> None:
        self.filtering = self.filtering._replace(words=words)
        self.follow(self.tile)

    def sort(self, by: int) -> None:
        """Go to the next order or the one before: each column rising, then falling, and at last none."""
        if isinstance(self.content.drawing, Rows):
            orders: list[SortKey | None] = [None]
            for name in self.content.drawing.columns:
                orders += [SortKey(name, "asc"), SortKey(name, "desc")]
            now = orders.index(self.filtering.order) if self.filtering.order in orders else 0
            self.filtering = self.filtering._replace(order=orders[(now + by) % len(orders)])
            self.follow(self.tile)

    def move(self, by: int) -> None:
        if self.content.rows:
            self._place = min(max(self._place + by, 0), len(self.content.rows) - 1)
        else:
            self._top += by
        self._redraw()

    def shift(self, by: int) -> None:
        """Other columns of a table, or other months."""
        self._shift += by
        self._redraw()

    def on_unmount(self) -> None:
        self._cancel.set()

    def on_resize(self) -> None:
        self._redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = None

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(1)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.move(self._top + offset.y - len(self._head(self.size.width)) - self._place)

    def render_line(self, y: int) -> Strip:
        if self._strips is None:
            self._strips = self._draw(*self.size)
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width, self.rich_style)

    def _is_current(self) -> bool:
        return (self.content.tile, self.content.query) == (self.tile, self.filtering)

    async def _catch_up(self) -> None:
        while not self._is_current():
            self._cancel = cancel = Cancel()
            new = await asyncio.to_thread(content_of, self._home, self.tile, self.filtering, self.content, cancel)
            if cancel.is_set:
                continue
            if new.tile != self.content.tile and not new.shown.error:
                self._usual_seconds = min(time.monotonic() - self._began, _LONGEST_USUAL_SECONDS)
            same_query = new.query == self.content.query
            self._place = place_after(self.content.rows, self._place, new.rows) if same_query else 0
            self.content, self._texts = new, {}
            self._redraw()
            self.post_message(self.Changed())
        self._at_rest.set()

    def _redraw(self) -> None:
        self._strips = self._draw(*self.size) if self.size.width else None
        self.refresh()

    def _draw(self, width: int, height: int) -> list[Strip]:
        drawing, rows, head = self.content.drawing, self.content.rows, self._head(width)
        room, cursor = max(height - len(head), 1), -1
        if isinstance(drawing, Rows):
            self._shift = min(max(self._shift, 0), len(drawing.columns) - 1)
            self._top = max(min(self._top, self._place, len(rows) - room), self._place - room + 1, 0)
            lines = drawing.lines(rows[self._top : self._top + room], width, self._shift, self.content.query.order)
            lines = [*self._notes(width), *lines]
            cursor = len(head) + self._place - self._top if rows else -1
            where = f"{self._place + 1:,} of {len(rows):,}" if len(rows) > room else ""
        else:
            whole = drawing.lines(width, room, self._shift) if drawing else self._text(width)
            self._top = max(min(self._top, len(whole) - room), 0)
            lines = [*head, *whole[self._top : self._top + room]]
            where = "↓ more" if self._top + room < len(whole) else ""
        words = self.content.query.words
        subtitle = " · ".join(filter(None, [words and f"/{one_line(words)}: {len(rows):,} found", where]))
        if subtitle != self._subtitle:
            self._subtitle, self.border_subtitle = subtitle, Text(subtitle)
        strips, style, console = [], self.rich_style, self.app.console
        for number, line in enumerate(lines):
            base = style + self.get_component_rich_style("panel--cursor") if number == cursor else style
            strip = Strip(line.render(console)).apply_style(base + console.get_style(line.style, default=""))
            strips.append(strip.adjust_cell_length(width, base))
        return strips

    def _height_at(self, outer_width: int) -> int:
        drawing, view, width = self.content.drawing, self.content.shown.view, max(outer_width - FRAME_WIDTH, 1)
        if isinstance(drawing, Rows) and view:
            count = len(view.table.rows)
        else:
            count = len(drawing.lines(width, 8, 0) if drawing and not isinstance(drawing, Rows) else self._text(width))
        return len(self._head(width)) + count + FRAME_HEIGHT

    def _head(self, width: int) -> list[Text]:
        """What does not scroll: notes, and the place of a table's heading."""
        drawing = self.content.drawing
        return (
            [*self._notes(width), Text()] if isinstance(drawing, Rows) and drawing.has_heading else self._notes(width)
        )

    def _notes(self, width: int) -> list[Text]:
        notes = " ".join(self.content.shown.notes)[: width * _NOTE_LINES * 2]
        return self._lines_of(Text(inert(notes), "yellow"), width)[:_NOTE_LINES] if notes else []

    def _text(self, width: int) -> list[Text]:
        if width not in self._texts:
            self._texts[width] = [line for part in self._parts() for line in self._lines_of(part, width)]
        return self._texts[width]

    def _parts(self) -> list[RenderableType]:
        shown = self.content.shown
        if self.content.tile is None:
            return [Text("…", "dim")]
        if shown.error:
            offer = (
                [Text("! has it repaired. If a change of yours broke it, ctrl+z.", "bold")]
                if shown.can_be_repaired
                else []
            )
            return [*offer, Text(inert(shown.problem[:2000]), "red")]
        if shown.view and not shown.view.text:
            return [Text("Nothing yet.", "dim")]
        value, rest = fold(shown.result, *_LONGEST_TEXT)
        drawn = render_markdown(str(value)) if shown.view else render_value(value, style=shown.style)
        return [drawn, Text(f"… {rest}", "dim")] if rest else [drawn]

    def _lines_of(self, renderable: RenderableType, width: int) -> list[Text]:
        console = self.app.console
        lines = console.render_lines(renderable, console.options.update(width=max(width, 1), height=None), pad=False)
        return [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines]
