"""One request in the conversation, and everything that came of it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from growshell.events import (
    Draft,
    Event,
    LibraryChanged,
    Notice,
    Planned,
    Printed,
    Progress,
    Running,
    Specified,
    Status,
    Yielded,
)
from growshell.rendering.chart import Chart
from growshell.rendering.folding import fold
from growshell.rendering.text import inert, size
from growshell.rendering.values import render_markdown
from growshell.results.series import Series
from growshell.tui.conversation.answer import UNFOLDED, Answer, draw
from growshell.tui.conversation.build import Growth
from growshell.tui.conversation.transcript import Transcript

if TYPE_CHECKING:
    from growshell.tui.jobs import Job

_SPINNER = "◐◓◑◒"


class Exchange(VerticalGroup):
    DEFAULT_CSS = """
    Exchange {
        margin-top: 1;
        border-left: blank;
        &:first-child { margin-top: 0; }
        & > .request { background: $surface; }
        & > .body, & > .status { padding-left: 2; }
        & > .status { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def __init__(self, request: str, answer: Answer | None = None, series: Series | None = None) -> None:
        super().__init__()
        self.request = request
        self.answer = answer
        self.job: Job | None = None
        """Set while the request is being served."""
        self.series = series
        self.unfolded = False
        self.charted = bool(answer and answer.chart)
        self.grown: list[str] = []
        self.transcript = Transcript()
        self.runs = ""
        """The capability, once it goes on beside the conversation."""
        self.steps_aside = asyncio.Event()
        self._story: list[Notice | Planned | Growth] = []
        self._draft = ""
        self._doing: Status | Progress = Status("Working")
        self._started = time.monotonic()
        self._request = Static(self._request_view(), classes="request")
        self._body = Static(classes="body")
        self._status = Static(classes="status")

    def compose(self) -> ComposeResult:
        yield self._request
        yield self._body
        if self.answer is None:
            yield self._status

    def catch_up(self) -> None:
        """Show what the job has emitted since the last time."""
        if self.job is None:
            return
        if any([self._take(event) for event in self.job.take_events()]):  # noqa: C419 (every event must be taken)
            self._redraw()
        self._status.update(self._status_text(self.job), layout=False)

    def finish(self, answer: Answer, series: Series | None) -> None:
        self.catch_up()
        self.answer, self.series, self.job = answer, series, None
        self.charted = bool(answer.chart)
        self._status.display = False
        self._redraw()

    def unmounted_copy(self) -> Exchange:
        """A widget that has been removed cannot be mounted again."""
        copy = Exchange(self.request, self.answer, self.series)
        copy._story, copy.transcript = self._story, self.transcript
        return copy

    def show_question(self, prompt: str) -> None:
        self.catch_up()
        self.transcript.asks(prompt)
        self._doing = Status("Waiting for your answer")
        self._redraw()

    def show_answer(self, text: str) -> None:
        self.transcript.answered(text)
        self._doing = Status("Working")
        self._redraw()

    def toggle_fold(self) -> None:
        self.unfolded = not self.unfolded
        self._request.update(self._request_view())
        self._redraw()

    def toggle_chart(self) -> None:
        self.charted = not self.charted
        self._redraw()

    def on_mount(self) -> None:
        self._redraw()

    def _take(self, event: Event) -> bool:
        """Whether the event changes more than the status line."""
        match event:
            case Status() | Progress():
                self._doing = event
                return False
            case LibraryChanged():
                self.grown.append(event.name)
                return False
            case Draft():
                is_new = event.text != self._draft
                self._draft = event.text
                return is_new
            case Yielded() | Printed():
                self.transcript.take(event)
            case Running():
                self.runs, self._doing = event.name, Status(f"{event.name} is running · f6 lists and stops")
                self.steps_aside.set()
            case Notice() | Planned():
                self._story.append(event)
            case Specified():
                self._story.append(Growth(event))
            case _:
                if growth := self._growth():
                    growth.take(event)
        return True

    def _growth(self) -> Growth | None:
        return next((part for part in reversed(self._story) if isinstance(part, Growth)), None)

    def _redraw(self) -> None:
        body = self._body_view()
        self._body.display = bool(body.renderables)
        self._body.update(body)

    def _request_view(self) -> Table:
        start, rest = fold(self.request, *(UNFOLDED if self.unfolded else (4, 400)))
        text = Text.assemble(inert(str(start)), (f" … {rest}" if rest else "", "dim"), overflow="fold")
        view = Table.grid(Column(width=2), Column(ratio=1), expand=True)
        view.add_row(Text("›", "bold green"), text)
        return view

    def _body_view(self) -> Group:
        return Group(*self._body_parts())

    def _body_parts(self) -> Iterator[RenderableType]:
        is_working, live = self.answer is None, self.transcript.view(self.unfolded)
        for part in self._story:
            if isinstance(part, Notice):
                yield Text(inert(part.text), "italic")
            elif isinstance(part, Planned) and (is_working or self.unfolded):
                yield _plan(part)
            elif isinstance(part, Growth) and self.unfolded:
                yield part.view(live=is_working)
                yield Text()
            elif is_working and isinstance(part, Growth) and part is self._growth() and not live:
                yield part.line()
        if live and not (self.answer and self.answer.is_stream_of_rows):
            yield live
        if self.answer:
            chart = Chart(self.series, self.answer.style) if self.charted and self.series else None
            answer = self.answer.without_what_was_live() if live and not self.answer.is_stream_of_rows else self.answer
            yield from draw(answer, unfolded=self.unfolded, chart=chart)
        elif self._draft:
            yield render_markdown(self._draft)

    def _status_text(self, job: Job) -> Text:
        seconds = time.monotonic() - self._started
        line = Text()
        line.append(f"{_SPINNER[int(seconds * 4) % 4]} ", "green").append(f"{seconds:.0f} s  ", "dim")
        doing = Status("Cancelling") if job.cancel.is_set else self._doing
        if isinstance(doing, Status):
            return line.append(" ".join(inert(doing.text).split()))
        full = min(10 * doing.done // max(doing.total, 1), 10)
        amounts = map(size if doing.in_bytes else str, (doing.done, doing.total))
        line.append("━" * full, "green").append("─" * (10 - full), "dim")
        return line.append(f" {' of '.join(amounts)}  ").append(inert(doing.label), "dim")


def _plan(plan: Planned) -> Group:
    steps = Table.grid(Column(style="cyan", justify="right"), Column(overflow="fold"), padding=(0, 1))
    for number, step in enumerate(plan.steps, 1):
        steps.add_row(f"{number}.", Text(inert(step)))
    return Group(Text("Plan", "dim"), steps)
