"""The tasks, and the tree of modules or variants of the one that is pointed at, kept up to date."""

import asyncio
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from growshell.data_manager.state.tasks import QueuedTask, all_tasks
from growshell.evolution.harness.drawing import archive_lines
from growshell.evolution.tasks.listing import node_rows, task_row, tree_lines
from growshell.home import Home
from growshell.rendering.text import inert
from growshell.tui.dialogs.screens import Dialog

_REFRESH_SECONDS = 1
_COLOURS = {"accepted": "green", "failed": "red", "waiting": "dim"}


class TasksDialog(Dialog[str]):
    """Gives the line to run, if the user chose something."""

    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "choose('resume')"), Binding("x", "choose('cancel')")]
    DEFAULT_CSS = """
    TasksDialog {
        #frame { width: 90; }
        OptionList { max-height: 6; }
        #modules { height: auto; max-height: 65vh; margin-top: 1; }
    }
    """

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._tasks: list[QueuedTask] = []
        self._list, self._tree = OptionList(), Static()

    def compose(self) -> ComposeResult:
        with self.frame("Tasks", "r resumes · x cancels · esc closes"):
            yield self._list
            yield VerticalScroll(self._tree, id="modules")

    async def on_mount(self) -> None:
        await self._refresh()
        self.set_interval(_REFRESH_SECONDS, self._refresh)

    async def on_option_list_option_highlighted(self) -> None:
        await self._show_tree()

    def action_choose(self, action: str) -> None:
        if self._tasks:
            line = f"/tasks {action} {self._tasks[self._list.highlighted or 0].id}"
            self.close(line)

    async def _refresh(self) -> None:
        self._tasks, lines = await asyncio.to_thread(self._read)
        if len(lines) != self._list.option_count:
            self._list.set_options(lines)
            self._list.highlighted = 0
        for place, line in enumerate(lines):
            self._list.replace_option_prompt_at_index(place, line)
        await self._show_tree()

    def _read(self) -> tuple[list[QueuedTask], list[Text]]:
        tasks = all_tasks(self._home)[::-1]
        rows = [task_row(self._home, task) for task in tasks]
        return tasks, [Text("{id}  {kind} {name}  {state}  {tokens:,} tokens".format(**row)) for row in rows]

    async def _show_tree(self) -> None:
        if not self._tasks:
            self._tree.update("There are no tasks. /build, /redevelop and /improve start one.")
            return
        task = self._tasks[self._list.highlighted or 0]
        lines = await asyncio.to_thread(self._tree_of, task)
        self._tree.update(Text("\n").join([*lines, Text(inert(task.note[:600]))]))

    def _tree_of(self, task: QueuedTask) -> list[Text]:
        if task.kind == "improve":
            return [Text(inert(line)) for line in archive_lines(self._home, 40)]
        rows = node_rows(self._home, task)
        styles = [_COLOURS.get(str(row["state"]), "yellow") for row in rows]
        return [Text(line, style) for line, style in zip(tree_lines(rows), styles, strict=True)]
