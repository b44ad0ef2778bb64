"""The one screen: the tree on the left; the conversation, or the tree's selection, on the right."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Footer, Input, OptionList, Static

from growshell.data_manager.state.conversations import Conversations
from growshell.errors import GrowshellError, storage_failure
from growshell.home import Home
from growshell.rendering.text import inert
from growshell.tui.actions import ACTIONS
from growshell.tui.conversation import editing, saving
from growshell.tui.conversation.answering import Answering
from growshell.tui.conversation.offers import Offer, Offers
from growshell.tui.conversation.view import Conversation
from growshell.tui.conversation.welcome import welcome
from growshell.tui.dialogs import first_run, forms, inbox, running
from growshell.tui.dialogs.help import Help
from growshell.tui.dialogs.program import Program
from growshell.tui.library.browser import Browser, Spot
from growshell.tui.library.detail import Detail
from growshell.tui.library.reader import Shelf
from growshell.tui.library.showing import ROOM_FOR_THE_TREE, is_tree_hidden, save_tree_hidden
from growshell.tui.polling import Pulse, read_pulse, revive_tasks
from growshell.tui.prompt.lines import is_slash_line, run_line, run_request, with_slash
from growshell.tui.prompt.paths import with_plain_paths
from growshell.tui.prompt.widget import Prompt

if TYPE_CHECKING:
    from growshell.tui.conversation.view import Work

PULSE_SECONDS = 3
_IN_THE_LIBRARY = ("run", "edit", "revise", "on_module", "page")


class Workspace(Screen[None]):
    AUTO_FOCUS = "Prompt"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back", priority=True),
        Binding("escape", "cancel", "Cancel"),
        Binding("escape", "dismiss_all", show=False),
        Binding("o", "on_module('open')", "Open"),
        Binding("r", "run", "Run"),
        Binding("e", "edit", "Edit"),
        Binding("v", "revise", "Revise"),
        Binding("c", "on_module('check')", show=False),
        Binding("d", "on_module('data')", "Data"),
        *(Binding(str(number), f"page({number})", show=False) for number in range(1, 6)),
        Binding("ctrl+l", "browse", "Library", priority=True),
        Binding("ctrl+y", "copy", "Copy", priority=True),
        Binding("ctrl+o", "unfold", "Unfold", priority=True, show=False),
        Binding("ctrl+g", "chart", "Chart", priority=True),
        Binding("f3", "shape", "Table"),
        Binding("f4", "source", show=False),
        Binding("ctrl+z", "undo", "Undo", priority=True, show=False),
        Binding("ctrl+s", "save", show=False),
        Binding("ctrl+r", "resume", show=False),
        Binding("ctrl+n", "new", show=False),
        Binding("f2", "inbox", show=False),
        Binding("f6", "running", priority=True, show=False),
        Binding("f7", "tasks", priority=True, show=False),
        Binding("f9", "sidebar", show=False),
        Binding("f1", "help", "Help"),
        Binding("pageup", "turn(-1)", priority=True, show=False),
        Binding("pagedown", "turn(1)", priority=True, show=False),
    ]

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.home = home
        self.shelf = Shelf(home)
        self.browser = Browser(self.shelf)
        self.conversation = Conversation(home)
        self.prompt = Prompt(self.shelf)
        self.answering = Answering(self.conversation, self.prompt)
        self.pulse = Pulse("")
        self._detail: Detail | None = None
        self._tree_hidden = is_tree_hidden(home)

    @property
    def browsing(self) -> bool:
        return not self.conversation.display

    def compose(self) -> ComposeResult:
        yield Horizontal(Static("growshell", id="brand"), Static(id="state"), id="top")
        yield Horizontal(self.browser, Vertical(self.conversation, self.prompt.completions, self.prompt, id="right"))
        yield Footer(compact=True)

    def on_resize(self) -> None:
        self._place_tree()

    def on_mount(self) -> None:
        self._place_tree()
        self.call_after_refresh(self.follow, Workspace._settle_in)

    def start(self, request: str, work: Work, *, in_turn: bool = False) -> None:
        """Show `request` in the conversation, and run `work` for it."""
        self.conversation.start(request, work, in_turn=in_turn)
        self.prompt.focus()

    def request(self, text: str) -> None:
        text = with_plain_paths(text)
        self.start(text, partial(run_request, text=text, conversation=self.conversation.key), in_turn=True)

    def enter(self, text: str) -> None:
        """Act on a line as if it had been typed."""
        if text in (f"/{action.word}" for action in ACTIONS):
            self.do(text[1:])
        elif text.startswith("/ask "):
            self.enter(text.removeprefix("/ask ").strip())
        elif is_slash_line(text):
            self.start(text, partial(run_line, line=text, conversation=self.conversation.key))
        elif self.pulse.needs_model and not self.conversation.is_asking:
            self.follow(first_run.set_up_model, text)
        else:
            self.request(text)

    def offer_line(self, text: str) -> None:
        """Put text in the prompt, unless that would replace something that was typed."""
        self.prompt.focus()
        if not self.prompt.text:
            self.prompt.put(text)

    def do(self, word: str) -> None:
        self.call_later(self.app.run_action, word, self if hasattr(self, f"action_{word}") else self.app)

    @work(group="flows")
    async def follow(self, flow: Callable[..., Awaitable[None]], *given: object) -> None:
        """Go through a sequence of dialogs. A flow takes the workspace first."""
        try:
            await flow(self, *given)
        except (GrowshellError, OSError) as error:
            told = error if isinstance(error, GrowshellError) else storage_failure(error)
            self.notify(inert(str(told)), severity="error", timeout=12, markup=False)

    def reload(self) -> None:
        self.follow(Workspace._load_library)
        self.follow(Workspace.take_pulse)

    async def _settle_in(self) -> None:
        self.set_interval(PULSE_SECONDS, partial(self.follow, Workspace._keep_current))
        try:
            await self.take_pulse()
            await self._load_library()
        finally:
            self._welcome()
        self.prompt.past[:0] = await asyncio.to_thread(saving.past_requests, self.home)
        await asyncio.to_thread(revive_tasks, self.home)

    async def _keep_current(self) -> None:
        await self.take_pulse()
        with suppress(GrowshellError, OSError):  # the next job reports it, and only once
            if await asyncio.to_thread(self.shelf.is_stale):
                await self._load_library()

    async def _load_library(self) -> None:
        await asyncio.to_thread(self.shelf.load)
        self.browser.redraw()

    async def take_pulse(self) -> None:
        pulse = await asyncio.to_thread(read_pulse, self.home)
        if pulse.problem and pulse.problem != self.pulse.problem:
            self.notify(inert(pulse.problem), severity="error", timeout=20, markup=False)
        if pulse != self.pulse:
            running.announce_tasks(self, self.pulse.tasks, pulse.tasks)
            self.pulse = pulse
            self._show_state()

    def _show_state(self) -> None:
        pulse, count = self.pulse, len(self.conversation.running)
        waiting = f"● {pulse.waiting} in the inbox (f2)   " if pulse.waiting else ""
        aside = f"● {count} running (f6)   " if count else ""
        if unfinished := [task for task in pulse.tasks if not task.has_ended]:
            aside += f"● {unfinished[-1].name}: {unfinished[-1].state} (f7)   "
        state = Text.assemble((aside, "green"), (waiting, "yellow"), (inert(pulse.model), "dim"))
        self.query_one("#state", Static).update(state)

    def on_conversation_stepped_aside(self) -> None:
        self._show_state()

    def _welcome(self) -> None:
        if not self.conversation.exchanges:
            self.conversation.mount(welcome(self))

    def _place_tree(self) -> None:
        fits = self.app.size.width >= ROOM_FOR_THE_TREE
        self.browser.display = (fits and not self._tree_hidden) or self.browsing or self.browser.has_focus_within

    def _spot(self) -> Spot | None:
        return self.browser.pointed if isinstance(self.browser.pointed, Spot) else None

    def _is_idle(self) -> bool:
        if self.conversation.jobs:
            self.notify("Something is still running here. Let it finish, or stop it with escape or f6.")
        return not self.conversation.jobs

    def on_text_box_entered(self, event: Prompt.Entered) -> None:
        self.enter(with_slash(event.text))

    def on_prompt_bottomed(self) -> None:
        for offers in self.query(Offers):
            offers.focus()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.prompt.take(event.option_index)

    def on_conversation_grew(self, event: Conversation.Grew) -> None:
        self.browser.nodes.fresh.update(event.names)
        self.follow(Workspace._load_library)

    async def on_conversation_ended(self, event: Conversation.Ended) -> None:
        self.reload()
        if event.exchange.runs:
            self._show_state()
            running.announce_end(self, event.exchange)
        if event.exchange.answer and (attempt := event.exchange.answer.attempt):
            await self.query(Offers).remove()
            offers = Offers(editing.ways_on(self, attempt))
            await event.exchange.mount(offers)
            if self.focused is self.prompt and not self.prompt.text:
                offers.focus()
        elif event.exchange.answer and event.exchange.answer.program:
            await self.query(Offers).remove()
            keep = Offer("Keep it", "as a capability: down, then enter", partial(self.offer_line, "/keep "))
            await event.exchange.mount(Offers([keep]))

    async def on_descendant_focus(self) -> None:
        if self.browser.has_focus_within:
            if self._detail is None:  # it is made late, so that the first frame does not wait for it
                self._detail = Detail(self.shelf)
                await self.query_one("#right").mount(self._detail, before=0)
            self._detail.display, self.conversation.display = True, False
            self.on_browser_pointed()
        elif self._detail and self.focused is self.prompt:
            self._detail.display, self.conversation.display = False, True
            self._place_tree()
        self.refresh_bindings()

    def on_browser_pointed(self) -> None:
        if self._detail and self.browsing:
            self._detail.show(self.browser.pointed)
            self.refresh_bindings()

    def on_tree_node_selected(self) -> None:
        if (spot := self._spot()) and spot.function:
            self.action_run()

    def on_key(self, event: events.Key) -> None:
        """Typing in the conversation goes to the prompt."""
        if event.is_printable and event.character and self.conversation.has_focus_within:
            self.set_focus(self.prompt)
            self.prompt.insert(event.character)

    def on_paste(self, event: events.Paste) -> None:
        if self.conversation.has_focus_within:
            self.set_focus(self.prompt)
            self.prompt.on_paste(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        current = self.conversation.current
        if action == "back":  # the focus moves at once, and the right side only follows
            return self.browsing or self.browser.has_focus_within
        if action in _IN_THE_LIBRARY:
            return self.browsing and self._spot() is not None
        if action in ("copy", "unfold", "chart"):
            return not self.browsing and current is not None and (action != "chart" or current.series is not None)
        if action == "shape":
            return not self.browsing
        if action == "undo":
            return not self.prompt.text and not isinstance(self.focused, Input)
        if action == "cancel":
            return bool(self.conversation.jobs)
        if action == "turn":
            return not self.browsing
        return action != "browse" or not self.browsing

    def action_browse(self) -> None:
        self.browser.display = True
        self.set_focus(self.browser.nodes)

    def action_sidebar(self) -> None:
        if self.app.size.width >= ROOM_FOR_THE_TREE:
            self._tree_hidden = self.browser.display
            save_tree_hidden(self.home, self._tree_hidden)
        elif not self.browsing:
            self.action_browse()
            return
        self.action_back()
        self._place_tree()

    def action_back(self) -> None:
        self.set_focus(self.prompt)

    def action_cancel(self) -> None:
        if self.prompt.completions.display:
            self.prompt.close_completions()
        else:
            self.conversation.cancel()

    def action_dismiss_all(self) -> None:
        self.prompt.close_completions()
        self.prompt.focus()

    def action_turn(self, pages: int) -> None:
        self.conversation.scroll_relative(y=pages * max(self.conversation.size.height - 2, 1), animate=False)

    def action_page(self, number: int) -> None:
        if self._detail:
            self._detail.turn_to(number)

    def action_run(self) -> None:
        if spot := self._spot():
            function = spot.function if spot.function and spot.function.signature.inputs else None
            self.follow(forms.capability, spot.entry, function)

    def action_edit(self) -> None:
        if spot := self._spot():
            self.follow(editing.edit_module, spot.entry)

    def action_revise(self) -> None:
        if spot := self._spot():
            self.follow(forms.revision, spot.entry)

    def action_on_module(self, command: str) -> None:
        if spot := self._spot():
            self.enter(f"/{command} {spot.entry.name}")

    def action_copy(self) -> None:
        self.follow(saving.copy_result)

    def action_save(self) -> None:
        self.follow(saving.save_result)

    def action_unfold(self) -> None:
        if current := self.conversation.current:
            current.toggle_fold()

    def action_chart(self) -> None:
        if current := self.conversation.current:
            current.toggle_chart()

    def action_shape(self) -> None:
        from growshell.tui.table.opening import open_table

        self.follow(open_table)

    def action_source(self) -> None:
        current = self.conversation.current
        if current and current.answer and current.answer.program:
            self.app.push_screen(Program(current.answer.program))
        else:
            self.notify("No throwaway program computed this answer. A capability's source is in the library.")

    def action_undo(self) -> None:
        self.follow(saving.undo)

    def action_inbox(self) -> None:
        self.follow(inbox.open_inbox)

    def action_running(self) -> None:
        self.follow(running.open_running)

    def action_tasks(self) -> None:
        self.follow(running.open_tasks)

    def action_resume(self) -> None:
        if self._is_idle():
            self.follow(saving.resume)

    async def action_new(self) -> None:
        if self._is_idle():
            await self.conversation.open(Conversations(self.home).new(), [])
            self._welcome()
            self.prompt.focus()

    def action_setup(self) -> None:
        self.follow(first_run.set_up_model)

    def action_demo(self) -> None:
        self.start("Load the demo's library", first_run.load_demo)

    def action_help(self) -> None:
        self.app.push_screen(Help())
