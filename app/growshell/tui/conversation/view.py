"""The exchanges of one conversation, and the jobs that are still filling them in."""

from __future__ import annotations

import asyncio
import traceback
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.message import Message
from textual.worker import Worker

from growshell.data_manager.state.conversations import MOST_TURNS, Conversations, Turn
from growshell.errors import GrowshellError
from growshell.home import Home

if TYPE_CHECKING:
    from growshell.outcome import Outcome
    from growshell.report import Report
    from growshell.results.series import Series
    from growshell.shell import Shell
    from growshell.tui.conversation.answer import Answer
    from growshell.tui.conversation.exchange import Exchange
    from growshell.tui.jobs import Job

    Work = Callable[[Shell], Outcome | Report]

REDRAW_SECONDS = 0.25
"""No faster, since an embedded model shares the cores."""
MOUNTED = 15
"""Every layout measures each exchange that is mounted, so earlier ones wait until they are scrolled to."""


class Conversation(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "select(-1)", "Earlier answer", show=False),
        Binding("down", "select(1)", "Later answer", show=False),
        Binding("enter", "screen.unfold", "Unfold", show=False),
    ]
    DEFAULT_CSS = """
    Conversation {
        scrollbar-gutter: stable;
        Exchange { padding-right: 1; }
        &:focus Exchange.selected { border-left: outer $primary; }
    }
    """

    class Grew(Message):
        def __init__(self, names: Sequence[str]) -> None:
            super().__init__()
            self.names = names

    class SteppedAside(Message):
        """A call now goes on beside the conversation."""

    class Ended(Message):
        def __init__(self, exchange: Exchange) -> None:
            super().__init__()
            self.exchange = exchange

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._one_at_a_time = asyncio.Lock()
        self._selected: Exchange | None = None
        self.key = Conversations(home).new()
        """What it is saved under."""
        self.exchanges: list[Exchange] = []
        self._first_mounted = 0
        self.border_title = "Conversation"

    @property
    def jobs(self) -> list[Job]:
        return [exchange.job for exchange in self.exchanges if exchange.job]

    @property
    def running(self) -> list[Exchange]:
        """Those that go on beside the conversation."""
        return [exchange for exchange in self.exchanges if exchange.job and exchange.runs]

    @property
    def is_asking(self) -> bool:
        """Whether a request, or the model's set-up, is under way."""
        return self._one_at_a_time.locked()

    @property
    def current(self) -> Exchange | None:
        """The exchange that keys act on: the one that the user has moved to, or else the last."""
        return self._selected or (self.exchanges[-1] if self.exchanges else None)

    @property
    def with_result(self) -> Exchange | None:
        """The exchange that the user has moved to, or else the last with a result that is not just words."""
        if self._selected:
            return self._selected
        for exchange in reversed(self.exchanges):
            answer = exchange.answer
            if answer and (answer.is_lost or not isinstance(answer.value, str | None)):
                return exchange
        return None

    def on_mount(self) -> None:
        self._redrawing = self.set_interval(REDRAW_SECONDS, self.catch_up, pause=True)

    def on_unmount(self) -> None:
        for job in self.jobs:
            job.cancel.set()

    def start(self, request: str, work: Work, *, in_turn: bool = False) -> Worker[None]:
        """Run `work` in a thread. Work that is `in_turn` waits for earlier such work, which it may refer to."""
        from growshell.tui.conversation.exchange import Exchange
        from growshell.tui.jobs import Job

        exchange = Exchange(request)
        exchange.job = job = Job(self)
        self.exchanges.append(exchange)
        self._put_away_earlier()
        self.query("Welcome").remove()
        self.mount(exchange)
        self._select(None)
        self.anchor()
        self._redrawing.resume()
        self.refresh_bindings()
        return self.run_worker(self._serve(exchange, job, work, in_turn), group="jobs")

    def cancel(self) -> None:
        """What runs beside the conversation is stopped only if it is the exchange that keys act on."""
        for exchange in self.exchanges:
            if exchange.job and (not exchange.runs or exchange is self.current):
                exchange.job.cancel.set()

    def catch_up(self) -> None:
        for exchange in self.exchanges:
            exchange.catch_up()
            if exchange.grown:
                self.post_message(self.Grew(exchange.grown))
                exchange.grown = []

    async def open(self, key: str, turns: Sequence[Turn]) -> None:
        from growshell.tui.conversation.exchange import Exchange

        answers = await asyncio.to_thread(_saved_answers, self._home, turns) if turns else []
        self.key, self._selected = key, None
        self.exchanges = [Exchange(turn.request, *answer) for turn, answer in zip(turns, answers, strict=True)]
        self.border_subtitle = "resumed" if turns else ""
        self._first_mounted = max(len(turns) - self._enough(), 0)
        await self.remove_children()
        await self.mount_all(self.exchanges[self._first_mounted :])
        self.anchor(bool(turns))
        self.refresh_bindings()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value == 0 and self.max_scroll_y > 0:
            self.call_later(self._mount_earlier)

    def _enough(self) -> int:
        """So many exchanges, of three lines or more, that there is something to scroll."""
        return max(MOUNTED, self.app.size.height // 2)

    def _put_away_earlier(self) -> None:
        while len(self.exchanges) - self._first_mounted > self._enough():
            earliest = self.exchanges[self._first_mounted]
            if earliest.job:
                break
            self.exchanges[self._first_mounted] = earliest.unmounted_copy()
            earliest.remove()
            self._first_mounted += 1
        if len(self.exchanges) > MOST_TURNS and self._first_mounted:
            del self.exchanges[0]
            self._first_mounted -= 1

    async def _mount_earlier(self) -> None:
        """What is in sight stays there."""
        end = self._first_mounted
        if end and self.scroll_y == 0:
            top, self._first_mounted = self.exchanges[end], max(end - MOUNTED, 0)
            await self.mount_all(self.exchanges[self._first_mounted : end], before=top)
            self.call_after_refresh(lambda: self.scroll_to(y=top.virtual_region.y, animate=False, immediate=True))

    def action_select(self, by: int) -> None:
        if current := self.current:
            place = min(max(self.exchanges.index(current) + by, self._first_mounted), len(self.exchanges) - 1)
            self._select(self.exchanges[place])
            self.release_anchor()
            self.scroll_to_widget(self.current, animate=False)

    def on_focus(self) -> None:
        self._select(self.current)

    def on_blur(self) -> None:
        if self.screen.is_active:
            self._select(None)

    def on_click(self, event: events.Click) -> None:
        around = event.widget.ancestors_with_self if event.widget else []
        self._select(next((exchange for exchange in self.exchanges if exchange in around), self.current))

    def _select(self, exchange: Exchange | None) -> None:
        if self._selected:
            self._selected.remove_class("selected")
        self._selected = exchange and exchange.add_class("selected")
        self.refresh_bindings()

    async def _serve(self, exchange: Exchange, job: Job, work: Work, in_turn: bool) -> None:
        from growshell.events import Status

        if in_turn and self.is_asking:
            job.emit(Status("Waiting for the request before it"))
        async with self._one_at_a_time if in_turn else nullcontext():
            job.emit(Status("Working"))
            answering = asyncio.ensure_future(asyncio.to_thread(_answer, self._home, job, work))
            answering.add_done_callback(lambda _: exchange.steps_aside.set())
            await exchange.steps_aside.wait()
        if exchange.runs:
            self.post_message(self.SteppedAside())
        answer, series = await answering
        self.catch_up()
        exchange.finish(answer, series)
        if not self.jobs:
            self._redrawing.pause()
        self.refresh_bindings()
        self.post_message(self.Ended(exchange))


def _saved_answers(home: Home, turns: Sequence[Turn]) -> list[tuple[Answer, Series | None]]:
    from growshell.front import Unattended
    from growshell.results.series import series_of
    from growshell.runner.record import with_whole_result
    from growshell.shell import Shell
    from growshell.tui.conversation.answer import from_turns

    answers = from_turns([with_whole_result(home, turn) for turn in turns], Shell(home, Unattended()))
    return [(answer, series_of(answer.result, answer.chart)) for answer in answers]


def _answer(home: Home, job: Job, work: Work) -> tuple[Answer, Series | None]:
    from growshell.results.series import series_of
    from growshell.runner.startup import open_shell
    from growshell.tui.conversation.answer import Answer, from_end, from_error

    try:
        job.cancel.check()
        shell = open_shell(home, job)
        shell.detaches_tasks = True
        answer = from_end(work(shell), shell)
    except GrowshellError as error:
        answer = from_error(error)
    except Exception as error:  # one broken job must not take the app, and the other jobs, with it
        cause = f"{type(error).__name__}: {error}"
        answer = Answer("failed", error=f"{cause}\nThis is a fault in growshell.\n\n{traceback.format_exc()}")
    return answer, series_of(answer.result, answer.chart)
