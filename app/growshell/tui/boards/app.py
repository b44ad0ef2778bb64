"""An app's screen: its actions, its stored records, and the answer to what is typed on it."""

import asyncio
import shlex
import string
import textwrap
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from rich.console import Group
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static
from textual.worker import Worker

from growshell.data_manager.state.conversations import Conversations
from growshell.errors import BadInput, GrowshellError, storage_failure
from growshell.front import Unattended
from growshell.outcome import Outcome
from growshell.rendering.answers import origin_of, saved_in_words, style_for
from growshell.results.cells import text_of
from growshell.results.table import Row
from growshell.runner.arguments.binding import option_of
from growshell.runner.arguments.conversion import Word
from growshell.runner.data import data_stamp, read_data
from growshell.runner.record import recorded
from growshell.runner.records import change_records, delete_records, field_types, records_in
from growshell.runner.run import run_values
from growshell.runner.staging.changesets import load
from growshell.runner.staging.journal import run_to_undo, undo
from growshell.runner.staging.preview import Preview
from growshell.runner.startup import open_shell
from growshell.runner.values import plain
from growshell.screens.boards import Board, app_board, records_board, successor
from growshell.screens.declaration import Action
from growshell.screens.fields import action_slots, changed_values, record_slots, stored_choices
from growshell.screens.running import NUMBER, plain_message
from growshell.shell import Shell
from growshell.tui.actions import ACTIONS
from growshell.tui.boards.panel import PanelView
from growshell.tui.boards.screen import BoardScreen
from growshell.tui.conversation.exchange import Exchange
from growshell.tui.conversation.view import REDRAW_SECONDS
from growshell.tui.dialogs.values import ValuesForm
from growshell.tui.jobs import Job
from growshell.tui.prompt.lines import with_slash
from growshell.tui.prompt.widget import Prompt
from growshell.tui.workspace import Workspace

_AUTHORS_KEYS = {key: key for key in [*string.ascii_letters, *string.digits, "space", "enter", "delete"]}
_AUTHORS_KEYS |= {"plus": "+", "minus": "-"}
_GLANCE_SECONDS = 0.003
_GLANCES = 100
"""An action is slow after so many. By the clock, a stalled app would cancel it for an escape that meant to leave."""

Work = Callable[[Shell], Outcome]


class AppScreen(BoardScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(name, f"panel_key('{key}')", priority=True) for name, key in _AUTHORS_KEYS.items()),
        Binding("number_sign", "panel_records", priority=True),
        Binding("ctrl+o", "workspace('unfold')", priority=True),
        Binding("ctrl+z", "undo", priority=True),
    ]
    DEFAULT_CSS = """
    AppScreen #reply {
        display: none;
        height: auto;
        max-height: 45%;
        padding: 0 1;
        border: round $outline;
    }
    """

    def __init__(self, workspace: Workspace, name: str, with_answer: bool = False) -> None:
        super().__init__(workspace)
        self.capability = name
        self._in_records = False
        self._in_turn = asyncio.Lock()
        self._slow_job: Job | None = None
        self._reply = VerticalScroll(Static(), id="reply", can_focus=False)
        self._reply.display = with_answer
        self._mirrored: list[object] = []
        self._followed: Exchange | None = None
        """A request that was under way stays in view, whatever keys are pressed meanwhile."""
        self._opened_at = time.time()

    def read_board(self, shell: Shell) -> Board:
        if self.board.entry and not shell.index.named(self.capability):
            renamed = "" if self.board.message else successor(shell, self.board.entry)
            if not renamed:
                raise BadInput(f"{self.capability} has left the library. To bring it back: /restore {self.capability}")
            self.capability = renamed
        return records_board(shell, self.capability) if self._in_records else app_board(shell, self.capability)

    def own_keys(self) -> list[list[tuple[str, str]]]:
        if self.is_typing:
            return [
                [("enter", "Send" if self.focused is self.prompt else "Keep the filter"), ("esc", "Back to the panels")]
            ]
        keys = {action.key: action.heading for action in self.board.actions}
        if self.current and self.current.tile.panel.records:
            keys = keys | {"enter": "Change", "delete": "Delete"} | keys
        own = [("tab", "Panel"), ("#", "Records"), ("^z", "Undo"), ("f1", "Help"), ("esc", "Back")]
        return [list(keys.items()), own]

    def show_keys(self) -> None:
        """A panel out of focus shows its cursor if a key would act on it."""
        super().show_keys()
        asking = "Ask" if self.focused is self.prompt else "Press : to ask"
        self.prompt.placeholder = f"{asking} for something, or for a change to this app"
        sources = [] if self.current and self.current.row else list(map(self._source_of, self.board.actions))
        for panel in self.panels:
            panel.set_class(panel in sources, "picked-from")

    def extras(self) -> list[Widget]:
        return [self._reply]

    def hand_over(self) -> None:
        self._reply.display, self._followed = True, None
        self.say("")

    def on_mount(self) -> None:
        self.set_interval(REDRAW_SECONDS, self._mirror)

    def on_unmount(self) -> None:
        if self._slow_job:
            self._slow_job.cancel.set()

    def on_text_box_entered(self, event: Prompt.Entered) -> None:
        """The focus stays in the prompt, or a second request would be taken for the keys of actions."""
        if event.text in (f"/{action.word}" for action in ACTIONS):
            self.leave()
            self.workspace.enter(event.text)
        else:
            self.attempt(partial(self._ask, with_slash(event.text)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return (
            not (self.is_typing and self.prompt.text) if action == "undo" else super().check_action(action, parameters)
        )

    def go_back(self) -> None:
        """Escape takes one step back at a time."""
        if self.is_typing:
            self.focus_panel()
        elif self._slow_job:
            self._slow_job.cancel.set()
        elif self._reply.display and not self.workspace.conversation.is_asking:
            self._reply.display = False
        elif self._in_records:
            self.action_panel_records()
        else:
            self.leave()

    def action_panel_turn(self, pages: int) -> None:
        if self._reply.display and self._reply.max_scroll_y:
            self._reply.scroll_relative(y=pages * self._reply.size.height, animate=False)
        else:
            super().action_panel_turn(pages)

    def action_panel_records(self) -> None:
        self._in_records = not self._in_records
        self.attempt(self.bring_up_to_date)

    async def action_panel_key(self, key: str) -> None:
        action = next((each for each in self.board.actions if each.key == key), None)
        try:
            if action:
                await self._begin(action)
            elif key in ("enter", "delete") and self.current and self.current.tile.panel.records and self.current.row:
                await self._on_record(key, self.current.tile.panel.records, self.current.row)
        except BadInput as error:
            self.say(str(error), "bold red")

    def action_undo(self) -> None:
        self.attempt(self._undo)

    async def _begin(self, action: Action) -> None:
        """It waits for no thread, so that the keys that follow reach the form, and are not taken for actions."""
        functions = self.board.entry.public if self.board.entry else ()
        function = next((each for each in functions if each.signature.name == action.call), None)
        if function is None:
            raise BadInput(f"{self.capability} has no function {action.call}.")
        source = self._source_of(action)
        row = (source.row if source else None) or {}
        if source and self.current and source is not self.current and self.current.row:
            raise BadInput(f"{action.heading} is for a row of {source.tile.panel.heading}. Go there with tab.")
        if action.from_row and not row:
            raise BadInput(f"{action.heading} needs a row, and there is none.")
        known = {**action.arguments, **{name: plain(row.get(column)) for name, column in action.from_row.items()}}

        def submit(typed: Mapping[str, str]) -> Worker[str]:
            given = known | {name: Word(text) for name, text in typed.items() if text}
            words = [word for name, value in given.items() for word in (option_of(name), text_of(value))]
            target = f"{self.capability}.{action.call}"
            work = partial(run_values, target=target, given=given, typed="\n".join([target, *typed.values()]))
            return self._start(f"/{shlex.join([target, *words])}", action.heading, work, in_form=bool(typed))

        slots = action_slots(action, function.signature, row)
        if not slots:
            submit({})
            return
        subject = ", ".join(text_of(known[name])[:40] for name in action.from_row)
        form = ValuesForm(
            f"{action.heading}: {subject}" if subject else action.heading, function.description, slots, submit
        )
        await self.app.push_screen(form)

        async def offer() -> None:
            form.offer(await asyncio.to_thread(lambda: stored_choices(action, read_data(home, self.capability))))

        home = self.workspace.home
        if action.choices:
            self.attempt(offer)

    def _source_of(self, action: Action) -> PanelView | None:
        """The focused panel, or else the first that has the action's columns."""
        for panel in filter(None, [self.current, *self.panels] if action.from_row else []):
            view = panel.content.shown.view
            is_its_panel = action.panel in ("", panel.tile.panel.show)
            if view and is_its_panel and set(action.from_row.values()) <= set(view.table.columns):
                return panel
        return None

    async def _on_record(self, key: str, table: str, row: Row) -> None:
        name, home = self.capability, self.workspace.home
        records = records_in(read_data(home, name), table)
        record = next((each for each in records if each.number == row[NUMBER]), None)
        if record is None or plain(record.fields | {NUMBER: record.number}) != plain(row):
            raise BadInput("That row has just changed.")

        def submit(typed: Mapping[str, str]) -> Worker[str] | None:
            values = changed_values(slots, typed)
            change = partial(change_records, name=name, records=[record], values=values)
            return self._on_data(change, f"Changed row {record.number}.", in_form=True) if values else None

        slots = record_slots(record, field_types(records, self.board.entry))
        if key == "delete":
            delete = partial(delete_records, name=name, records=[record])
            self._on_data(delete, f"Deleted row {record.number}.")
        elif slots:
            await self.app.push_screen(ValuesForm(f"Row {record.number}", "", slots, submit))

    def _on_data(self, change: Callable[[Shell], object], done: str, *, in_form: bool = False) -> Worker[str]:
        line = f"/data {self.capability}"

        def work(shell: Shell) -> Outcome:
            change(shell)
            return Outcome("done", self.capability, result=done)

        return self._start(line, "", lambda shell: recorded(shell, line, partial(work, shell)), in_form=in_form)

    async def _undo(self) -> None:
        """Only a change to this app's data, made since its screen was opened, is undone with no question."""
        home = self.workspace.home
        async with self._in_turn:
            run = await asyncio.to_thread(run_to_undo, home)
            is_own = run.data_name == self.capability and run.time > self._opened_at
            if not is_own or (await asyncio.to_thread(load, home, run.id)).files:
                self.hand_over()
                self.workspace.do("undo")
                return
            outcome, _ = await self._perform(lambda shell: Outcome("done", result=_undone(undo(home, run.id))))
        await self._report("/undo", "", outcome, in_form=False, changed=True)

    def _start(self, line: str, heading: str, work: Work, *, in_form: bool = False) -> Worker[str]:
        """The worker gives why it failed. It is the workspace's, so that leaving at once loses no action."""

        async def run() -> str:
            async with self._in_turn:
                outcome, changed = await self._perform(work)
            self.workspace.run_worker(self._report(line, heading, outcome, in_form, changed), group="actions")
            return plain_message(outcome.error) if outcome.error else ""

        return self.workspace.run_worker(run(), group="actions")

    async def _perform(self, work: Work) -> tuple[Outcome, bool]:
        """Also gives whether the app's data has changed."""
        stamp = partial(data_stamp, self.workspace.home, self.capability)
        job, before = Job(self.workspace), stamp()
        running = asyncio.create_task(asyncio.to_thread(self._outcome_of, work, job))
        try:
            # Once the data is on the disk, the panels need not wait for the ledger and the conversation to be.
            for _ in range(_GLANCES):
                if running.done() or stamp() != before:
                    break
                await asyncio.wait([running], timeout=_GLANCE_SECONDS)
            if stamp() != before:
                self.look()
            elif not running.done() and self in self.workspace.app.screen_stack:
                self._slow_job = job
                self.say("Working. Escape cancels.")
            return await running, stamp() != before
        finally:
            self._slow_job = None
            job.cancel.set()  # if the app is closing

    def _outcome_of(self, work: Work, job: Job) -> Outcome:
        try:
            shell = open_shell(self.workspace.home, job)
            shell.conversation = self.workspace.conversation.key
            return work(shell)
        except GrowshellError as error:
            return Outcome(error=error)
        except OSError as error:
            return Outcome(error=storage_failure(error))

    async def _report(self, line: str, heading: str, outcome: Outcome, in_form: bool, changed: bool) -> None:
        """The conversation shows it only after the panels do, so that they do not wait for that."""
        await self.bring_up_to_date()
        self.workspace.start(line, lambda shell: outcome)
        if outcome.error and in_form:
            self.say("")
            return
        result = outcome.result
        done = result if isinstance(result, str) else f"{heading}: done."
        words = plain_message(outcome.error) if outcome.error else done
        is_long = "\n" in words or len(words) > self.size.width - len(self.board.title) - 4
        if outcome.saved and not isinstance(result, str):
            style = style_for(Shell(self.workspace.home, Unattended()), origin_of(outcome, []))
            words += " " + saved_in_words(outcome.saved, outcome.capability, style)
        is_an_answer = not changed and not isinstance(result, str | None)  # as of a search
        if not self.workspace.conversation.is_asking:
            self._followed = None
            self._reply.display = bool(is_long or is_an_answer or outcome.notes or outcome.printed)
        self.say(words, "bold red" if outcome.error else "")

    async def _ask(self, text: str) -> None:
        await asyncio.to_thread(self._outcome_of, self._name_the_app, Job(self))
        self.hand_over()
        self.workspace.enter(text)

    def _name_the_app(self, shell: Shell) -> Outcome:
        """The conversation's last turn tells the model which app "add a chart" is about."""
        opened = Outcome("done", self.capability)
        turns = Conversations(shell.home).turns(shell.conversation or "")
        if turns and turns[-1].capability == self.capability:
            return opened
        return recorded(shell, f"/open {self.capability}", lambda: opened)

    def _mirror(self) -> None:
        """Show the conversation's last exchange as it stands."""
        exchanges = self.workspace.conversation.exchanges
        if not (self._reply.display and exchanges):
            return
        self._followed = next((each for each in exchanges if each.job), self._followed)
        exchange = self._followed or exchanges[-1]
        parts = [part.content for part in exchange.query_children(Static) if part.display]
        if list(map(id, parts)) != list(map(id, self._mirrored)):
            self._mirrored = list(parts)
            self._reply.query_one(Static).update(Group(*parts))  # type: ignore[arg-type]
            self._reply.scroll_to(y=self._reply.max_scroll_y if exchange.job else 0, animate=False)


def _undone(preview: Preview) -> str:
    """Short enough for the line of status."""
    return textwrap.shorten(f"Undid it: {preview.text}", 64, placeholder=" …")
