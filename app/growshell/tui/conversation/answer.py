"""How a job ended, whether it is an outcome, a command's report or a saved turn, and how that is drawn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.console import RenderableType
from rich.text import Text

from growshell.errors import Cancelled, ExitCode, GrowshellError, Waiting
from growshell.rendering.chart import Chart
from growshell.rendering.folding import call_in_words, fold
from growshell.rendering.text import as_text, inert, particulars
from growshell.rendering.values import render_section, render_value
from growshell.report import Report, Section
from growshell.results.series import series_of

if TYPE_CHECKING:
    from growshell.data_manager.state.conversations import Turn
    from growshell.generator.attempt import Attempt
    from growshell.outcome import ChartKind, Outcome

FOLDED = (12, 1_000)
FOLDED_REPORT = (40, 5_000)
UNFOLDED = (500, 40_000)
"""Rows and characters. Past these a result is copied or saved, not scrolled through."""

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


def from_end(end: Outcome | Report) -> Answer:
    if isinstance(end, Report):
        return Answer("failed" if end.exit_code else "", sections=end.sections)
    tokens = None if end.usage.uncounted_calls else end.usage.tokens
    return Answer(
        _route(end.route, end.error),
        particulars(end.capability, end.confidence, end.seconds, tokens),
        "" if end.parts else call_in_words(end.function, end.arguments),
        end.result,
        printed=end.printed,
        notes=end.notes,
        error="" if end.error is None or isinstance(end.error, Cancelled) else str(end.error),
        attempt=getattr(end.error, "attempt", None),
        parts=[_part(part) for part in end.parts],
        chart=end.chart,
        program=end.program,
    )


def _part(part: Outcome) -> Answer:
    return Answer(call=call_in_words(part.function, part.arguments), result=part.result, chart=part.chart)


def from_error(error: GrowshellError) -> Answer:
    return Answer(_route(None, error), error="" if isinstance(error, Cancelled) else str(error))


def from_turn(turn: Turn) -> Answer:
    route = "failed" if turn.error and turn.route != "declined" else turn.route or ""
    details = particulars(turn.capability, turn.confidence, turn.seconds, turn.tokens)
    is_lost = turn.result is None and bool(turn.large_result)
    return Answer(
        route,
        details,
        call_in_words(turn.function, turn.arguments),
        turn.result,
        notes=["The result was too long to keep."] if is_lost else [],
        error=turn.error,
        chart=turn.chart,
        program=turn.program,
        is_lost=is_lost,
    )


def draw(answer: Answer, *, unfolded: bool, chart: RenderableType | None) -> Iterator[RenderableType]:
    limits = UNFOLDED if unfolded else FOLDED_REPORT if answer.sections else FOLDED
    if answer.call:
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
            yield from draw(part, unfolded=unfolded, chart=Chart(series) if series else None)
    elif answer.result is not None:
        value, rest = fold(answer.result, *limits)
        shown = render_value(value)
        if isinstance(shown, Text) and len(shown) <= 120 and "\n" not in shown:
            shown.stylize("bold")
        yield shown
        yield from _rest(rest, unfolded, has_rows=isinstance(answer.result, list | dict))
    elif answer.call and answer.route in ("built", "reused", "revised") and not (answer.notes or answer.printed):
        yield Text("It returned nothing.", "italic")
    if answer.error:
        error, rest = fold(answer.error, *limits)
        yield Text(inert(str(error)), "red" if answer.route == "failed" else "")
        yield from _rest(rest, unfolded)
    notes, rest = fold("\n".join(answer.notes), *UNFOLDED)
    if notes:
        yield Text(inert(str(notes)), "yellow")
        yield from _rest(rest, unfolded=True)
    if answer.route:
        route = (f"● {answer.route}", f"bold {_COLOURS.get(answer.route, 'yellow')}")
        # A no-break space keeps each figure with its unit when the line wraps.
        yield Text.assemble(route, *((f" · {part.replace(' ', chr(0xA0))}", "dim") for part in answer.particulars))
    if answer.program:
        yield Text("f4 shows the program that computed this", "dim italic")


def _rest(rest: str, unfolded: bool, *, has_rows: bool = False) -> Iterator[Text]:
    if rest:
        keys = "ctrl+y copies all" if unfolded else "ctrl+o unfolds"
        yield Text(f"… {rest} · {keys}{' · f3 scrolls' if has_rows else ''}", "dim italic")


def _route(route: str | None, error: GrowshellError | None) -> str:
    if error is None:
        return route or ""
    if isinstance(error, Cancelled | Waiting):
        return error.kind
    return "declined" if error.exit_code == ExitCode.DECLINED else "failed"
