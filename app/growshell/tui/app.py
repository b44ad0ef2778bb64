"""The terminal app: its themes, the one dialog for the core's questions, and the schedules that fall due."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TYPE_CHECKING, ClassVar

from textual import events, work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.command import Provider

from growshell.front import Unattended
from growshell.home import Home
from growshell.rendering.text import inert
from growshell.runner.sandbox.warm import keeping_warm
from growshell.tui import themes
from growshell.tui.dialogs.palette import Everything
from growshell.tui.dialogs.screens import QuestionDialog
from growshell.tui.jobs import Asked
from growshell.tui.polling import has_home_screen, run_schedules
from growshell.tui.workspace import Workspace

if TYPE_CHECKING:
    from growshell.tui.boards.home import HomeScreen
    from growshell.tui.boards.screen import BoardScreen
    from growshell.tui.conversation.view import Conversation

TYPING_PAUSE_SECONDS = 0.8
SCHEDULE_SECONDS = 15
MOST_THREADS = 64
QUIT_SECONDS = 1
"""So long may a request go on after ctrl+q. One that stores a row is done by then."""


class Growshell(App[None]):
    TITLE = "growshell"
    CSS_PATH = "workspace.tcss"
    COMMANDS: ClassVar[set[type[Provider] | Callable[[], type[Provider]]]] = {Everything}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+t", "theme", show=False),
        Binding("f5", "home", "Home"),
    ]

    def __init__(self, home: Home, opens: str = "") -> None:
        """`opens` is the capability on whose screen it starts."""
        super().__init__(ansi_color=themes.colourless() or None)
        self.home = home
        self._opens = opens
        self._closing_down = ExitStack()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_COLOURS, themes.LIGHT_COLOURS
        self.theme = themes.saved_theme(home).name
        self._unattended = Unattended()
        self._one_question = asyncio.Lock()
        self._typed_at = 0.0
        self._is_typing_request = False
        self._is_quitting = False
        self._schedule_problem = ""

    def get_default_screen(self) -> Workspace:
        self.workspace = Workspace(self.home)
        return self.workspace

    def on_mount(self) -> None:
        # The default pool has a few threads, and as many long runs would leave none for browsing.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_THREADS))
        self.set_interval(SCHEDULE_SECONDS, self.run_due_schedules)
        self._closing_down.enter_context(keeping_warm(self.home))
        if self._opens:
            self.open_screen(self._opens)
        elif has_home_screen(self.home):
            self.action_home()

    def on_unmount(self) -> None:
        self._unattended.cancel.set()
        self._closing_down.close()

    async def action_quit(self) -> None:
        if self._is_quitting:
            self.exit()
        else:
            self._is_quitting = True
            self._finish_and_quit()

    @work(group="quitting")
    async def _finish_and_quit(self) -> None:
        """The keys that were pressed on an app's screen are all carried out first."""
        deadline = time.monotonic() + QUIT_SECONDS
        while (self._is_working("actions") or self._is_working("jobs")) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        if self._is_working("actions"):
            self.notify("Finishing your last actions. To drop them, press ctrl+q again.", timeout=3600)
        while self._is_working("actions"):
            await asyncio.sleep(0.01)
        self.exit()

    def _is_working(self, group: str) -> bool:
        return any(worker.group == group and not worker.is_finished for worker in self.workers)

    def open_screen(self, name: str, with_answer: bool = False) -> None:
        from growshell.tui.boards.app import AppScreen

        if not any(isinstance(screen, AppScreen) and screen.capability == name for screen in self.screen_stack):
            self._show(AppScreen(self.workspace, name, with_answer))

    def action_home(self) -> None:
        from growshell.tui.boards.home import HomeScreen

        if not isinstance(self.screen, HomeScreen):
            self._show(HomeScreen(self.workspace))

    def _show(self, board: BoardScreen) -> None:
        """It takes the place of another such screen. A dialog is never covered or closed for it."""
        if self.screen.is_modal:
            return
        if self.screen is self.workspace:
            self.push_screen(board)
        else:
            self.switch_screen(board)

    def on_home_screen_picked(self, event: HomeScreen.Picked) -> None:
        self.open_screen(event.name)

    def on_conversation_ended(self, event: Conversation.Ended) -> None:
        answer = event.exchange.answer
        # Keys that are meant for the prompt would set off the screen's actions.
        if answer and answer.opens and not self.workspace.prompt.text:
            self.open_screen(answer.opens, with_answer=answer.route == "built")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._typed_at = time.monotonic() if event.is_printable else 0.0
        await super().on_event(event)

    def on_text_area_changed(self) -> None:
        text = self.workspace.prompt.text
        is_request = bool(text) and not text.startswith("/")
        if is_request and not self._is_typing_request:
            self._get_ready()
        self._is_typing_request = is_request

    @work(thread=True, group="readiness")
    def _get_ready(self) -> None:
        from growshell.leader.readiness import get_ready

        get_ready(self.home)

    def on_app_focus(self) -> None:
        """A module may have been edited in another window."""
        self.workspace.reload()

    def action_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name
        themes.save_theme(self.home, self.theme)

    @work(group="questions")
    async def on_asked(self, asked: Asked) -> None:
        if self.workspace.answering.can_take(asked):
            await self.workspace.answering.take(asked)
            return
        async with self._one_question:
            # One key answers, so a question that opened under the user's fingers could be approved unseen.
            while (wait := self._typed_at + TYPING_PAUSE_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if asked.answer.done():
                return
            self.workspace.conversation.catch_up()
            answer = await self.push_screen_wait(QuestionDialog(asked.question))
        if answer is None:
            asked.job.cancel.set()
        elif not asked.answer.done():
            asked.answer.set_result(answer)

    @work(group="schedules")
    async def run_due_schedules(self) -> None:
        """Their results wait in the inbox."""
        try:
            await asyncio.to_thread(run_schedules, self.home, self._unattended)
            self.workspace.follow(Workspace.take_pulse)
        except Exception as error:  # nobody asked for this just now, so it must not close the app
            if str(error) != self._schedule_problem:
                self._schedule_problem = str(error)
                self.notify(inert(f"Schedules did not run: {error}"), severity="error", markup=False)


def open_app(home: Home, opens: str = "") -> None:
    Growshell(home, opens).run()
