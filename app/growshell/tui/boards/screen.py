"""What an app's screen and the home screen share: panels that follow the home, a prompt, and a line of keys."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from growshell.errors import GrowshellError, storage_failure
from growshell.front import Unattended
from growshell.rendering.text import inert
from growshell.results.table import Table
from growshell.screens.boards import Board
from growshell.screens.layout import Place, lay_out
from growshell.screens.rows import one_line
from growshell.screens.running import repair_words
from growshell.shell import Shell
from growshell.tui.boards.panel import PanelView
from growshell.tui.prompt.lines import run_command
from growshell.tui.prompt.widget import Prompt
from growshell.tui.workspace import Workspace

LOOK_SECONDS = 1
_FAR = 10**9


class _Tiling(Layout):
    name = "tiling"

    def __init__(self) -> None:
        self.size = Size()
        self.places: list[Place] = []

    def arrange(self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True) -> ArrangeResult:
        panels = [child for child in children if isinstance(child, PanelView)]
        self.size, self.places = size, lay_out([panel.want for panel in panels], *size)
        placements = []
        for place, panel in zip(self.places, panels, strict=True):
            # A panel with a column to itself stays in sight while those beside it scroll.
            stays = place.width < size.width and [each.x for each in self.places].count(place.x) == 1 and not place.y
            placements.append(WidgetPlacement(Region(*place), NULL_OFFSET, NULL_SPACING, panel, fixed=stays))
        return placements


class Panels(VerticalScroll, can_focus=False, inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self._tiling = _Tiling()

    @property
    def layout(self) -> Layout:
        return self._tiling

    def on_panel_view_changed(self) -> None:
        panels = list(self.query_children(PanelView))
        if panels and lay_out([panel.want for panel in panels], *self._tiling.size) != self._tiling.places:
            panels[0].refresh(layout=True)  # only a child's request gets past Textual's cache of the arrangement


class BoardScreen(Screen[None]):
    """Its keys are priority bindings, which Textual runs in the order of a burst of keys, and others only later."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True)
        for key, action in {
            "escape": "back",
            "up": "panel_move(-1)",
            "down": "panel_move(1)",
            "home": f"panel_move(-{_FAR})",
            "end": f"panel_move({_FAR})",
            "pageup": "panel_turn(-1)",
            "pagedown": "panel_turn(1)",
            "left": "panel_shift(-1)",
            "right": "panel_shift(1)",
            "greater_than_sign": "panel_sort(1)",
            "less_than_sign": "panel_sort(-1)",
            "slash": "panel_filter",
            "f3": "panel_table",
            "colon": "panel_ask",
            "exclamation_mark": "panel_repair",
            "ctrl+r": "run_again",
            "f1": "workspace('help')",
            "f2": "workspace('inbox')",
        }.items()
    ]
    BINDINGS += [Binding("tab", "step(1)"), Binding("shift+tab", "step(-1)")]
    DEFAULT_CSS = """
    BoardScreen {
        #top { height: 1; padding: 0 1; }
        #title { width: auto; max-width: 60%; color: $primary; text-style: bold; }
        #status { width: 1fr; height: 1; padding-left: 2; text-align: right; }
        #title, #status { text-wrap: nowrap; text-overflow: ellipsis; }
        #message, #keys { height: auto; padding: 0 1; }
        #message { display: none; padding: 1 2; }
        #filter { display: none; }
        Prompt, Prompt:focus, #filter, #filter:focus {
            border: none;
            border-left: outer $outline;
            padding: 0 1;
            background: $surface;
        }
        Prompt:focus, #filter:focus { border-left: outer $primary; }
    }
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.board = Board()
        self.panels: list[PanelView] = []
        self.prompt = Prompt(workspace.shelf)
        self.prompt.past = workspace.prompt.past
        self._filter = Input(placeholder="Words that the rows hold", id="filter", compact=True)
        self._keys, self._status = Static(id="keys"), Static(id="status")
        self._current: PanelView | None = None
        self._reading = asyncio.Lock()
        self._round = 0

    @property
    def current(self) -> PanelView | None:
        """The panel that has the focus, or had it last."""
        if isinstance(self.focused, PanelView):
            self._current = self.focused
        return self._current if self._current in self.panels else next(iter(self.panels), None)

    @property
    def is_typing(self) -> bool:
        return self.focused in (self.prompt, self._filter)

    def read_board(self, shell: Shell) -> Board:
        """It is called in a thread."""
        raise NotImplementedError

    def own_keys(self) -> list[list[tuple[str, str]]]:
        """Keys and what they do, in groups that each start a line."""
        raise NotImplementedError

    def extras(self) -> list[Widget]:
        """What goes below the panels."""
        return []

    def hand_over(self) -> None:
        """The conversation is about to get a request from this screen."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(id="title"), self._status, id="top")
        yield Static(id="message")
        yield Panels()
        yield from (*self.extras(), self.prompt.completions, self.prompt, self._filter, self._keys)

    def on_mount(self) -> None:
        self.look()
        self.set_interval(LOOK_SECONDS, self.look)

    def look(self) -> None:
        if self.is_attached and not self._reading.locked():
            self.attempt(self.bring_up_to_date)

    @work(group="boards")
    async def attempt(self, flow: Callable[[], Awaitable[object]]) -> None:
        try:
            await flow()
        except (GrowshellError, OSError) as error:
            told = error if isinstance(error, GrowshellError) else storage_failure(error)
            self.notify(inert(str(told)), severity="error", timeout=8, markup=False)

    async def bring_up_to_date(self) -> None:
        async with self._reading:
            board = await asyncio.to_thread(self._read)
            if not self.is_attached:  # an action may end after the screen was left
                return
            await self._show(board)
        for panel in sorted(self.panels, key=lambda panel: panel is not self.current):
            if panel in self.panels and panel.is_attached:
                panel.follow(self.board.tiles[self.panels.index(panel)])
                await panel.head_start()

    def say(self, text: str, style: str = "") -> None:
        self._status.update(Text(one_line(text), style), layout=False)

    def show_keys(self) -> None:
        groups, panel = self.own_keys(), self.current
        if not self.is_typing and panel and (panel.content.rows or panel.filtering.words):
            groups[-1][:0] = [("/", "Filter"), (">", "Sort")]
        lines = []
        for group in filter(None, groups):
            parts = [Text.assemble((key, "bold green"), f" {one_line(about)}") for key, about in group]
            lines += _packed(parts, self.app.size.width - 2)
        keys = Text("\n").join(lines)
        if keys != self._keys.content:
            self._keys.update(keys)

    def focus_panel(self) -> None:
        self.set_focus(self.current)

    def on_descendant_focus(self) -> None:
        self._filter.display = self.focused is self._filter
        self.prompt.display = not self._filter.display
        self.show_keys()

    def on_resize(self) -> None:
        self.show_keys()

    def on_panel_view_changed(self) -> None:
        self.show_keys()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.current:
            self.current.narrow(event.value)

    def on_prompt_bottomed(self) -> None:
        self.focus_panel()

    def on_input_submitted(self) -> None:
        self.focus_panel()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.prompt.take(event.option_index)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action.startswith("panel_") and self.is_typing)

    def action_back(self) -> None:
        if self.prompt.completions.display:
            self.prompt.close_completions()
        elif self.current and (self.focused is self._filter or self.current.filtering.words):
            self.current.narrow("")
            self.focus_panel()
        else:
            self.go_back()

    def go_back(self) -> None:
        self.leave()

    def leave(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    def action_step(self, by: int) -> None:
        if self.panels and self.current:
            self.set_focus(
                self.panels[(self.panels.index(self.current) + (0 if self.is_typing else by)) % len(self.panels)]
            )

    def action_panel_move(self, by: int) -> None:
        if self.current:
            self.current.move(by)

    def action_panel_turn(self, pages: int) -> None:
        if self.current:
            self.current.move(pages * max(self.current.size.height - 1, 1))

    def action_panel_shift(self, by: int) -> None:
        if self.current:
            self.current.shift(by)

    def action_panel_sort(self, by: int) -> None:
        if self.current:
            self.current.sort(by)

    def action_panel_filter(self) -> None:
        if self.current and (self.current.content.rows or self.current.filtering.words):
            self._filter.value, self._filter.display = self.current.filtering.words, True
            self.set_focus(self._filter)

    def action_panel_ask(self) -> None:
        self.prompt.display = True
        self.set_focus(self.prompt)

    def action_panel_table(self) -> None:
        from growshell.tui.table.screen import TableScreen

        content = self.current.content if self.current else None
        if content and content.tile and content.shown.view and content.shown.view.table.columns:
            table = content.shown.view.table
            shown = Table(table.columns, list(content.rows or table.rows))
            self.app.push_screen(TableScreen(content.tile.panel.heading, shown, content.shown.style))

    def action_panel_repair(self) -> None:
        if panel := self._broken():
            words = partial(repair_words, tile=panel.tile, shown=panel.content.shown)
            self.hand_over()
            request = f"Repair {panel.tile.capability}.{panel.tile.panel.show}"
            self.workspace.start(request, lambda shell: run_command(shell, words(shell)), in_turn=True)

    def action_run_again(self) -> None:
        self._round += 1
        self.look()

    def action_workspace(self, word: str) -> None:
        self.workspace.do(word)

    def _broken(self) -> PanelView | None:
        broken = [panel for panel in self.panels if panel.content.shown.can_be_repaired]
        return self.current if self.current in broken else next(iter(broken), None)

    def _read(self) -> Board:
        try:
            board = self.read_board(Shell(self.workspace.home, Unattended()))
        except (GrowshellError, OSError) as error:
            return Board(self.board.title, entry=self.board.entry, message=str(error))
        tiles = [tile._replace(circumstances=(tile.circumstances, self._round)) for tile in board.tiles]
        return board._replace(tiles=tuple(tiles))

    async def _show(self, board: Board) -> None:
        if [tile[:2] for tile in board.tiles] != [panel.tile[:2] for panel in self.panels]:
            was_typing, panels = self.is_typing, [PanelView(self.workspace.home, tile) for tile in board.tiles]
            self.panels, holder = [], self.query_one(Panels)
            if not was_typing:
                self.set_focus(None)  # or it would pass to the prompt
            await holder.remove_children()
            await holder.mount_all(panels)
            self.panels = panels
            if not self.is_typing:
                self.focus_panel()
        old, self.board = self.board, board
        if (old.title, old.message) != (board.title, board.message):
            self.query_one("#title", Static).update(Text(one_line(board.title)))
            message = self.query_one("#message", Static)
            message.update(Text(inert(board.message)))
            message.display = bool(board.message)
        self.show_keys()


def _packed(parts: list[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].cell_len + 2 + part.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], "  ", part)
        else:
            lines.append(part)
    return lines
