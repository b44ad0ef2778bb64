"""A scrolling view of source, a diff or text, which draws only the lines in sight."""

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from growshell.rendering.values import render_code


class Listing(ScrollView, can_focus=True):
    """Long lines wrap, so that nothing the user is asked to approve is out of sight to the right."""

    DEFAULT_CSS = "Listing { overflow-x: hidden; overflow-y: auto; scrollbar-gutter: stable; }"

    def __init__(self, source: str = "", syntax: str = "text", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: list[tuple[int, Text]] = []
        """What is drawn: each piece of a wrapped line, with the line's number on its first piece."""
        self._wrapped_at = 0
        self._load(source, syntax, 0)

    def show(self, source: str, syntax: str, marked: int = 0) -> None:
        """`marked` is the number of a line to point at."""
        self._load(source, syntax, marked)
        self.on_resize()

    def on_resize(self) -> None:
        width = self.scrollable_content_region.width - self._margin
        if width < 2 or width == self._wrapped_at:
            return
        self._wrapped_at, self._rows = width, []
        for number, line in enumerate(self._lines, 1):
            line.expand_tabs(4)
            pieces = [line] if cell_len(line.plain) <= width else line.wrap(self.app.console, width, overflow="fold")
            self._rows += [(0 if later else number, piece) for later, piece in enumerate(pieces)]
        self.virtual_size = Size(width, len(self._rows))
        top = next((row for row, (number, _) in enumerate(self._rows) if number == self._marked > 0), 0)
        self.scroll_to(y=max(top - 1, 0), animate=False)
        self.refresh(layout=True)

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.size.width
        if row >= len(self._rows):
            return Strip.blank(width, self.rich_style)
        number, piece = self._rows[row]
        marked = number == self._marked > 0
        margin = f"{number or '↪':>{self._margin - 2}}{'▶' if marked else ' '} " if self._margin else ""
        line = Text.assemble((margin, "bold green" if marked else "dim"), piece)
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.adjust_cell_length(width, self.rich_style)

    def _load(self, source: str, syntax: str, marked: int) -> None:
        self.source = source
        self._lines = render_code(source, syntax).split("\n")
        self._margin = len(str(len(self._lines))) + 2 if syntax == "python" else 0
        self._marked = marked
        self._wrapped_at = 0
