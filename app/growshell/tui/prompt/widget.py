"""Where requests are typed: history, and completion for what starts with a slash or an @."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import OptionList

from growshell.rendering.text import inert
from growshell.tui.library.reader import Shelf
from growshell.tui.prompt.completion import Completion, can_complete, complete
from growshell.tui.prompt.paths import dropped
from growshell.tui.prompt.textbox import TextBox


class Completions(OptionList, can_focus=False):
    DEFAULT_CSS = """
    Completions {
        display: none;
        height: auto;
        max-height: 8;
        padding: 0 2;
        border: none;
        background: transparent;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        & > .option-list--option-highlighted { background: $block-cursor-background; }
    }
    """


class Prompt(TextBox):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "Complete")]

    class Bottomed(Message):
        """Down was pressed with nothing typed."""

    def __init__(self, shelf: Shelf) -> None:
        super().__init__("Ask for something, / to run, or @ for a file")
        self.completions = Completions()
        self._shelf = shelf
        self._offered: list[Completion] = []
        self._offered_for = ""
        self._chosen = False
        """Whether the user has moved in the completions, which makes Enter take one."""
        self.past: list[str] = []
        self._steps_back = 0
        self._draft = ""
        self._answer: Future[str] | None = None

    @contextmanager
    def answering(self, asker: str, answer: Future[str]) -> Iterator[None]:
        """Meanwhile, what is entered is the answer, even if it is empty."""
        usual, self._answer = self.placeholder, answer
        self.placeholder, self.border_title = "Your answer. Escape stops it.", Text(inert(f"{asker} asks"))
        self.focus()
        try:
            yield
        finally:
            self.placeholder, self.border_title, self._answer = usual, None, None
            if answer.cancelled():
                self.put("")

    def close_completions(self) -> None:
        self._offered, self._chosen = [], False
        self.completions.display = False
        self.refresh_bindings()

    def take(self, position: int) -> None:
        self.put(self._offered[position].line)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return can_complete(self.text) if action == "complete" else True

    async def action_complete(self) -> None:
        if self._offered_for != self.text or not self._offered:
            await self._find_completions()
        if self._offered:
            self.take(self.completions.highlighted or 0)

    def action_enter(self) -> None:
        if self._chosen:
            self.take(self.completions.highlighted or 0)
        elif self._answer and not self._answer.done():
            self._answer.set_result(self.text)
            self.put("")
        elif text := self.text.strip():
            self.past += [] if self.past[-1:] == [text] else [text]
            self._steps_back = 0
            self.put("")
            self.post_message(self.Entered(text))

    def action_cursor_up(self, select: bool = False) -> None:
        if select or not self._step(-1, self.navigator.is_first_wrapped_line(self.cursor_location)):
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not self.text and not self._steps_back:
            self.post_message(self.Bottomed())
        elif select or not self._step(1, self.navigator.is_last_wrapped_line(self.cursor_location)):
            super().action_cursor_down(select)

    def pasted(self, text: str) -> str:
        before = self.get_text_range((0, 0), min(self.selection))
        return text if before.endswith(("'", '"')) else dropped(text)

    def on_blur(self) -> None:
        self.close_completions()

    def on_text_area_changed(self) -> None:
        self._chosen = False
        if can_complete(self.text) and not self._is_recalled():
            self._complete_soon()
        else:
            self.close_completions()

    def _is_recalled(self) -> bool:
        return self._steps_back > 0 and self.text == inert(self.past[-self._steps_back])

    def _step(self, by: int, at_edge: bool) -> bool:
        """Move in the completions, or else in the history. False if the key is the cursor's."""
        if self._offered:
            self._chosen = True
            self.completions.highlighted = ((self.completions.highlighted or 0) + by) % len(self._offered)
            return True
        if not (at_edge or self._is_recalled()) or not 0 <= self._steps_back - by <= len(self.past):
            return False
        if not self._steps_back:
            self._draft = self.text
        self._steps_back -= by
        self.put(self.past[-self._steps_back] if self._steps_back else self._draft)
        return True

    @work(exclusive=True, group="completion")
    async def _complete_soon(self) -> None:
        await self._find_completions()

    async def _find_completions(self) -> None:
        text = self.text
        offered = await asyncio.to_thread(complete, text, self._shelf)
        if text != self.text:
            return
        self._offered, self._offered_for = offered, text
        width = max((len(each.label) for each in offered), default=0)
        lines = (Text.assemble(inert(each.label.ljust(width + 2)), (inert(each.hint), "dim")) for each in offered)
        self.completions.set_options(lines)
        self.completions.highlighted = 0
        self.completions.display = bool(offered)
        self.refresh_bindings()
