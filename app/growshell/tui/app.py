"""The terminal app: its themes, the one dialog for the core's questions, and the schedules that fall due."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

from textual import events, work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.command import Provider

from growshell.front import Unattended
from growshell.home import Home
from growshell.rendering.text import inert
from growshell.tui import themes
from growshell.tui.dialogs.palette import Everything
from growshell.tui.dialogs.screens import QuestionDialog
from growshell.tui.jobs import Asked
from growshell.tui.polling import run_schedules
from growshell.tui.workspace import Workspace

TYPING_PAUSE_SECONDS = 0.8
SCHEDULE_SECONDS = 15
MOST_THREADS = 64


class Growshell(App[None]):
    TITLE = "growshell"
    CSS_PATH = "workspace.tcss"
    COMMANDS: ClassVar[set[type[Provider] | Callable[[], type[Provider]]]] = {Everything}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+t", "theme", show=False),
    ]

    def __init__(self, home: Home) -> None:
        super().__init__(ansi_color=themes.colourless() or None)
        self.home = home
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_COLOURS, themes.LIGHT_COLOURS
        self.theme = themes.saved_theme(home).name
        self._unattended = Unattended()
        self._one_question = asyncio.Lock()
        self._typed_at = 0.0
        self._schedule_problem = ""

    def get_default_screen(self) -> Workspace:
        self.workspace = Workspace(self.home)
        return self.workspace

    def on_mount(self) -> None:
        # The default pool has a few threads, and as many long runs would leave none for browsing.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_THREADS))
        self.set_interval(SCHEDULE_SECONDS, self.run_due_schedules)

    def on_unmount(self) -> None:
        self._unattended.cancel.set()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._typed_at = time.monotonic() if event.is_printable else 0.0
        await super().on_event(event)

    def on_app_focus(self) -> None:
        """A module may have been edited in another window."""
        self.workspace.reload()

    def action_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name
        themes.save_theme(self.home, self.theme)

    @work(group="questions")
    async def on_asked(self, asked: Asked) -> None:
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


def open_app(home: Home) -> None:
    Growshell(home).run()
