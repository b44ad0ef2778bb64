"""Results and reports as Rich renderables. Data is only ever put in a Text, so it is never read as markup."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from growshell.rendering.style import PLAIN, Figure, Style
from growshell.rendering.text import counted, inert
from growshell.report import Section
from growshell.runner.values import plain

LONGEST_MARKED_UP = 200_000
"""Longer text is shown plain, since parsing or colouring it would keep the user waiting."""

MANY_ROWS = 100
"""Past these, rows that fit are laid out here, since Rich takes a second for every 5,000."""

_GAP = 3
_HEADING_WORD = re.compile(r"[^ _]+[ _]*|[ _]+")
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
_MARKED = re.compile(r"^(?:[-*] |\d+\. |> |```|##+ )|\*\*\w[^*\n]{0,200}\*\*|\]\(https?://", re.MULTILINE)
_NOT_EMPHASIS = re.compile(r"[0-9]\*+[0-9]|[^\W_]\*[^\W_]|__\.")
_TABLE_RULE = re.compile(r"\|\n\| ?:?-{3,}:? ?\|")
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def render_value(value: object, most_rows: int | None = None, style: Style = PLAIN) -> RenderableType:
    """A result, laid out as what it is. Past `most_rows` rows, items or lines, it says how many more there are."""
    whole = value.split("\n") if isinstance(value, str) else value
    if most_rows is None or not isinstance(whole, list | tuple | dict) or len(whole) <= most_rows:
        return _render(_plain(style.applied(value)))
    start: object
    if isinstance(whole, dict):
        start = dict(islice(whole.items(), most_rows))
    else:
        start = "\n".join(whole[:most_rows]) if isinstance(value, str) else whole[:most_rows]
    more = counted(len(whole) - most_rows, "more line" if isinstance(value, str) else "more row")
    return Group(_render(_plain(style.applied(start))), Text(f"… {more}", "dim"))


def render_section(section: Section) -> RenderableType:
    if isinstance(section.body, str):
        body: RenderableType = render_code(section.body, section.syntax)
    else:
        body = _Rows(plain([dict(row) for row in section.body])) if section.body else Text("none", "dim")
    return Group(Text(inert(section.title), "bold"), body) if section.title else body


def render_code(source: str, syntax: str) -> Text:
    """In the terminal's own colours, which suit a light background as well as a dark one."""
    source = inert(source).rstrip("\n")
    if syntax == "python" and len(source) <= LONGEST_MARKED_UP:
        from rich.syntax import Syntax

        text = Syntax("", "python", theme="ansi_dark", background_color="default").highlight(source)
        text.rstrip()
        text.no_wrap, text.justify, text.style = False, None, ""
        return text
    if syntax == "diff":
        return Text("\n").join(Text(line, diff_style(line)) for line in source.split("\n"))
    return Text(source)


def scalar(value: object) -> str:
    """A value in its JSON form, as one cell."""
    if isinstance(value, str):
        return inert(value)
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"
    if isinstance(value, list):
        return f"[{', '.join(map(_nested, value))}]"
    if isinstance(value, dict):
        pairs = [f"{_json(key)}: {_nested(item)}" for key, item in value.items()]
        return f"{{{', '.join(pairs)}}}"
    return _json(value)


def _nested(value: object) -> str:
    return scalar(value) if is_number(value) or isinstance(value, list | dict) else _json(value)


def _plain(value: Any) -> Any:
    """As `plain` gives it, but with its figures still known for numbers."""
    if type(value) is list:
        return [_plain(item) for item in value]
    if type(value) is dict:
        return dict(zip(plain(dict.fromkeys(value)), map(_plain, value.values()), strict=True))
    return value if isinstance(value, Figure) else plain(value)


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Figure) and not isinstance(value, bool)


def is_markdown(text: str) -> bool:
    """A heading alone is not enough: that is also how a comment looks."""
    if len(text) > LONGEST_MARKED_UP:
        return False
    return bool(_TABLE_RULE.search(text) or (_HEADING.search(text) and _MARKED.search(text)))


def _render(value: Any) -> RenderableType:
    if value is None:
        return Text("no result", "dim")
    if value == "":
        return Text("empty text", "dim")
    if isinstance(value, str):
        return render_markdown(value) if is_markdown(value) else Text(inert(value))
    if isinstance(value, dict) and value:
        return _pairs(value)
    if isinstance(value, list) and value:
        if all(isinstance(item, dict) and item for item in value):
            return _Rows(value)
        if all(isinstance(item, list) and item for item in value):
            return _Rows([{str(place): cell for place, cell in enumerate(row)} for row in value], headed=False)
        if len(value) > 1 and all(type(item) is str and item and "\n" not in item for item in value):
            return Text(inert("\n".join(value)))
    return Text(scalar(value))


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    numeric: bool
    least: int
    """The narrowest that it can be read at. Neither a number nor a word of the heading is broken."""
    most: int


class _Rows:
    """A table. Columns that do not fit side by side go on in another table below."""

    def __init__(self, rows: Sequence[Mapping[str, object]], *, headed: bool = True) -> None:
        self._headed = headed
        self._columns = [_column(name, rows) for name in dict.fromkeys(name for row in rows for name in row)]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        side_by_side: list[_Column] = []
        for column in self._columns:
            if side_by_side and sum(each.least + _GAP for each in side_by_side) + column.least > options.max_width:
                yield from (self._table(side_by_side, options.max_width), Text())
                side_by_side = []
            side_by_side.append(column)
        yield self._table(side_by_side, options.max_width)

    def _table(self, columns: Sequence[_Column], room: int) -> RenderableType:
        table = Table(box=box.SIMPLE_HEAD, show_header=self._headed, show_edge=False, pad_edge=False)
        table.border_style = "dim"
        widths = _widths(columns, room)
        for column, width in zip(columns, widths, strict=True):
            heading = Text(_wrapped(column.heading, width))
            table.add_column(heading, justify="right" if column.numeric else "left", overflow="fold", width=width)
        rows = zip(*(column.cells for column in columns), strict=True)
        if len(columns[0].cells) <= MANY_ROWS or not all(map(_needs_no_wrapping, columns, widths)):
            for cells in rows:
                table.add_row(*map(Text, cells))
            return table
        table.add_row(*map(Text, next(rows)))
        lines = zip(*map(_padded, columns, widths), strict=True)
        return Group(table, Segments([Segment((" " * _GAP).join(line)) for line in lines][1:], new_lines=True))


def _needs_no_wrapping(column: _Column, width: int) -> bool:
    return width == column.most and "".join(column.cells).isprintable()


def _padded(column: _Column, width: int) -> list[str]:
    if column.numeric:
        return [" " * (width - cell_len(cell)) + cell for cell in column.cells]
    return [cell + " " * (width - cell_len(cell)) for cell in column.cells]


def _column(name: str, rows: Sequence[Mapping[str, object]]) -> _Column:
    values = [row.get(name) for row in rows]
    cells = ["" if value is None else scalar(value) for value in values]
    numeric = all(is_number(value) for value in values if value is not None)
    heading = inert(name).expandtabs()
    widest = max(cell_len(line) for cell in cells for line in cell.expandtabs().split("\n"))
    longest_word = max((cell_len(word.rstrip()) for word in _HEADING_WORD.findall(heading)), default=1)
    least = max(min(widest, 30 if numeric else 12), min(longest_word, 30), 1)
    return _Column(heading, cells, numeric, least, max(widest, cell_len(heading), least))


def _widths(columns: Sequence[_Column], room: int) -> list[int]:
    """Each gets its least, and the narrowest of those that want more get the rest. Rich would shrink any of them."""
    widths = [min(column.least, room) for column in columns]
    for _ in range(room - sum(widths) - _GAP * (len(columns) - 1)):
        wanting = [place for place, column in enumerate(columns) if widths[place] < column.most]
        if not wanting:
            break
        widths[min(wanting, key=widths.__getitem__)] += 1
    return widths


def _wrapped(heading: str, width: int) -> str:
    lines = [""]
    for word in _HEADING_WORD.findall(heading):
        if lines[-1] and cell_len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def _pairs(record: Mapping[str, object]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", overflow="fold", no_wrap=max(map(cell_len, record)) <= 30)
    table.add_column(justify="right" if all(map(is_number, record.values())) else "left", overflow="fold")
    for name, value in record.items():
        rows = isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
        table.add_row(Text(inert(name)), _render(value) if rows else Text(scalar(value)))
    return table


def render_markdown(text: str) -> RenderableType:
    """Lines stay lines, and neither `2*3*4` nor `__init__.py` loses its marks."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    # Rich's own parser drops whatever looks like HTML, and an entity can spell a character that inert removes.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    if _NOT_EMPHASIS.search(text):
        parser.disable("emphasis")
    markdown.parsed = parser.parse(inert(text))
    for token in markdown.parsed:
        for child in token.children or ():
            child.content = inert(child.content)
            if child.type == "softbreak":
                child.type = "hardbreak"
    return markdown


def diff_style(line: str) -> str:
    return next((style for mark, style in _DIFF_STYLES.items() if line.startswith(mark)), "")


def _json(value: object) -> str:
    return inert(json.dumps(value, ensure_ascii=False))
