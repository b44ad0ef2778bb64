"""How a job ended, whether it is an outcome, a command's report or a saved turn, and how that is drawn."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.console import RenderableType
from rich.text import Text

from growshell.errors import BudgetSpent, Cancelled, ExitCode, GrowshellError, Waiting
from growshell.outcome import Saved
from growshell.rendering.answers import Origin, is_own_words, origin_now, origin_of, saved_in_words, style_for
from growshell.rendering.chart import Chart
from growshell.rendering.folding import call_in_words, fold
from growshell.rendering.style import PLAIN, Style
from growshell.rendering.text import as_text, inert, particulars
from growshell.rendering.values import render_markdown, render_section, render_value
from growshell.report import Report, Section
from growshell.results.series import series_of

if TYPE_CHECKING:
    from growshell.data_manager.state.conversations import Turn
    from growshell.generator.attempt import Attempt
    from growshell.outcome import ChartKind, Outcome
    from growshell.shell import Shell

FOLDED = (12, 1_000)
FOLDED_REPORT = (40, 5_000)
UNFOLDED = (500, 40_000)
"""Rows and characters. Past these a result is copied or saved, not scrolled through."""

_RAN = ("built", "reused", "revised")
_COMMAND_LINE_HINT = re.compile(r" To see one: growshell program\..*")
_ROUTINE_NOTE = re.compile(r"Step \d+ is done|Ran: |\d+ programs agree|These are the model's own words")
_COLOURS = {
    "built": "green",
    "revised": "green",
    "done": "green",
    "reused": "cyan",
    "computed": "cyan",
    "answered": "magenta",
    "failed": "red",
}


class Answer(NamedTuple):
    route: str = ""
    particulars: Sequence[str] = ()
    call: str = ""
    result: object = None
    sections: Sequence[Section] = ()
    printed: str = ""
    notes: Sequence[str] = ()
    error: str = ""
    attempt: Attempt | None = None
    parts: Sequence[Answer] = ()
    """Several results, each drawn under its own call."""
    chart: ChartKind = ""
    program: str = ""
    is_lost: bool = False
    """Whether it had a result, which was too large to keep."""
    capability: str = ""
    saved: str = ""
    """What it did to the capability's data."""
    is_own_words: bool = False
    origin: Origin = Origin()
    style: Style = PLAIN
    opens: str = ""
    is_stream: bool = False

    @property
    def is_stream_of_rows(self) -> bool:
        """Such a one is drawn as a table when it has ended."""
        return self.is_stream and isinstance(self.result, list) and any(isinstance(each, dict) for each in self.result)

    def without_what_was_live(self) -> Answer:
        if self.is_stream or self.result is None:
            return self._replace(printed="", result=None, call="")
        return self._replace(printed="")

    @property
    def value(self) -> object:
        """What is saved, or opened in the table."""
        return self.sections[0].body if self.sections else self.result

    @property
    def text(self) -> str:
        """What is copied."""
        if self.sections:
            return "\n\n".join(as_text(section.body) for section in self.sections)
        return self.error if self.result is None else as_text(self.result)


def from_end(end: Outcome | Report, shell: Shell) -> Answer:
    if isinstance(end, Report):
        return Answer("failed" if end.exit_code else "", sections=end.sections)
    tokens = None if end.usage.uncounted_calls else end.usage.tokens
    return _answer(end, origin_now(shell, end), tokens, shell)._replace(
        route=_route(end.route, end.error),
        call="" if end.parts else call_in_words(end.function, end.arguments),
        printed=end.printed,
        opens=end.opens,
        is_stream=end.is_stream,
        error="" if end.error is None or isinstance(end.error, Cancelled) else str(end.error),
        attempt=getattr(end.error, "attempt", None),
        parts=[_answer(part, origin_now(shell, part), None, shell)._replace(notes=(), saved="") for part in end.parts],
    )


def from_error(error: GrowshellError) -> Answer:
    return Answer(_route(None, error), error="" if isinstance(error, Cancelled) else str(error))


def from_turns(turns: Sequence[Turn], shell: Shell) -> Iterator[Answer]:
    for place, turn in enumerate(turns):
        answer = _answer(turn, origin_of(turn, turns[: place + 1]), turn.tokens, shell)
        if turn.result is None and turn.large_result:
            answer = answer._replace(notes=["The result was too long to keep."], is_lost=True)
        route = "failed" if turn.error and turn.route != "declined" else turn.route or ""
        yield answer._replace(route=route, error=turn.error)


def _answer(end: Outcome | Turn, origin: Origin, tokens: int | None, shell: Shell) -> Answer:
    """What an outcome and a saved turn have in common."""
    style = style_for(shell, origin)
    return Answer(
        capability=end.capability or "",
        particulars=particulars(end.capability, end.confidence, end.seconds, tokens),
        call=call_in_words(end.function, end.arguments),
        result=end.result,
        notes=[_COMMAND_LINE_HINT.sub("", note) for note in end.notes],
        chart=end.chart,
        program=end.program,
        saved=saved_in_words([Saved(*each) for each in end.saved], end.capability, style),
        is_own_words=is_own_words(end),
        origin=origin,
        style=style,
    )


def draw(answer: Answer, *, unfolded: bool, chart: RenderableType | None) -> Iterator[RenderableType]:
    """Folded, it leaves out how the answer came about."""
    limits = UNFOLDED if unfolded or answer.is_own_words else FOLDED_REPORT if answer.sections else FOLDED
    is_part = bool(answer.call) and not answer.route
    if answer.call and (unfolded or is_part):
        yield Text(inert(answer.call), "dim", no_wrap=not unfolded, overflow="fold" if unfolded else "ellipsis")
    if answer.printed:
        printed, rest = fold(answer.printed.rstrip("\n"), *limits)
        yield Text(inert(str(printed)), "dim")
        yield from _rest(rest, unfolded)
    for number, section in enumerate(answer.sections):
        body, rest = fold(section.body, *limits)
        assert isinstance(body, str | list)
        yield from [Text()] * bool(number)
        yield render_section(section._replace(body=body))
        yield from _rest(rest, unfolded)
    if chart:
        yield chart
    elif answer.parts:
        for part in answer.parts:
            series = series_of(part.result, part.chart) if part.chart else None
            yield from draw(part, unfolded=unfolded, chart=Chart(series, part.style) if series else None)
    elif answer.result is not None and not (answer.saved and type(answer.result) is int):
        value, rest = fold(answer.result, *limits)
        shown = render_markdown(str(value)) if answer.is_own_words else render_value(value, style=answer.style)
        if isinstance(shown, Text) and len(shown) <= 120 and "\n" not in shown:
            shown.stylize("bold")
        yield shown
        yield from _rest(rest, unfolded, has_rows=isinstance(answer.result, list | dict))
    elif answer.call and answer.route in _RAN and not (answer.notes or answer.printed or answer.saved):
        yield Text("It returned nothing.", "italic")
    if answer.saved:
        returned = f" It returned {answer.style.cell(answer.result)}." if type(answer.result) is int else ""
        yield Text.assemble(inert(answer.saved), returned, (" ctrl+z\xa0undoes\xa0it.", "dim"))
    if answer.error:
        error, rest = fold(answer.error, *limits)
        yield Text(inert(str(error)), "red" if answer.route == "failed" else "")
        yield from _rest(rest, unfolded)
    notes, rest = fold("\n".join(answer.notes), *UNFOLDED)
    if notes:
        lines = inert(str(notes)).split("\n")
        yield Text("\n").join(Text(line, "dim" if _ROUTINE_NOTE.match(line) else "yellow") for line in lines)
        yield from _rest(rest, unfolded=True)
    if answer.route:
        yield _last_line(answer, unfolded)


def _last_line(answer: Answer, unfolded: bool) -> Text:
    parts = list(answer.particulars) if unfolded else [inert(answer.capability)]
    if answer.program:
        parts.append("f4 shows the program")
    if answer.particulars and not unfolded:
        parts.append("ctrl+o for details")
    line = Text.assemble(("● ", _COLOURS.get(answer.route, "yellow")), (answer.route, "dim"))
    for part in filter(None, parts):
        # A no-break space keeps each figure with its unit when the line wraps.
        line.append(" · " + part.replace(" ", "\xa0"), "dim")
    return line


def _rest(rest: str, unfolded: bool, *, has_rows: bool = False) -> Iterator[Text]:
    if rest:
        keys = "ctrl+y copies all" if unfolded else "ctrl+o unfolds"
        yield Text(f"… {rest} · {keys}{' · f3 scrolls' if has_rows else ''}", "dim italic")


def _route(route: str | None, error: GrowshellError | None) -> str:
    if error is None:
        return route or ""
    if isinstance(error, Cancelled | Waiting):
        return error.kind
    if isinstance(error, BudgetSpent):
        return "stopped"
    return "declined" if error.exit_code == ExitCode.DECLINED else "failed"
