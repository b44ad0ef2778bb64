"""A scrolling view of source, a diff or text, which draws only the lines in sight."""

from collections.abc import Iterator

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from growshell.rendering.text import inert
from growshell.rendering.values import diff_style, render_code


class Listing(ScrollView, can_focus=True):
    """Long lines wrap, so that nothing the user is asked to approve is out of sight to the right."""

    DEFAULT_CSS = "Listing { overflow-x: hidden; overflow-y: auto; scrollbar-gutter: stable; }"

    def __init__(self, source: str = "", syntax: str = "text", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: list[tuple[int, int, int]] = []
        """Each piece of a wrapped line: the line's number, and where in it the piece starts and ends."""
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
            start = 0
            for piece in _pieces(line, width):
                self._rows.append((number, start, start + len(piece)))
                start += len(piece)
        self.virtual_size = Size(width, len(self._rows))
        top = next((row for row, (number, _, _) in enumerate(self._rows) if number == self._marked > 0), 0)
        self.scroll_to(y=max(top - 1, 0), animate=False)
        self.refresh(layout=True)

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.size.width
        if row >= len(self._rows):
            return Strip.blank(width, self.rich_style)
        number, start, end = self._rows[row]
        whole = self._lines[number - 1]
        if self._coloured:
            piece = self._coloured[number - 1][start:end]
        else:
            piece = Text(whole[start:end], diff_style(whole) if self._is_diff else "")
        marked = number == self._marked and not start
        margin = f"{'↪' if start else number:>{self._margin - 2}}{'▶' if marked else ' '} " if self._margin else ""
        line = Text.assemble((margin, "bold green" if marked else "dim"), piece)
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.adjust_cell_length(width, self.rich_style)

    def _load(self, source: str, syntax: str, marked: int) -> None:
        self.source = source
        text = inert(source).rstrip("\n").expandtabs(4)
        self._is_diff = syntax == "diff"
        self._coloured = render_code(text, syntax).split("\n") if syntax == "python" else None
        self._lines = [line.plain for line in self._coloured] if self._coloured else text.split("\n")
        self._margin = len(str(len(self._lines))) + 2 if syntax == "python" else 0
        self._marked = marked
        self._wrapped_at = 0


def _pieces(line: str, width: int) -> Iterator[str]:
    """Broken after a space where there is one. Rich's own wrapping takes a second for a long diff."""
    if cell_len(line) <= width:
        yield line
        return
    start = 0
    while start < len(line):
        piece = chop_cells(line[start : start + width], width)[0]
        if start + len(piece) < len(line) and " " in piece.strip():
            piece = piece[: piece.rindex(" ") + 1]
        yield piece
        start += len(piece)
