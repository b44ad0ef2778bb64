"""The code-structure tree and its filter."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from rich.style import Style
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Tree
from textual.widgets.tree import TreeNode

from growshell.errors import GrowshellError
from growshell.rendering.text import inert
from growshell.tui.library.reader import Shelf

if TYPE_CHECKING:
    from growshell.data_manager.index.entries import Entry, Function

OPEN_UP_TO = 40
"""In a larger library the folders start closed."""
MOST_MATCHES = 40


class Spot(NamedTuple):
    """A module, or a definition in it."""

    entry: Entry
    line: int = 0
    function: Function | None = None
    """Set if it can be run."""


class Folder(NamedTuple):
    path: str
    entries: Sequence[Entry]


Node = TreeNode[Spot | Folder]


class LibraryTree(Tree[Spot | Folder]):
    """A node gets its children when it is first opened, so the size of the library costs nothing here."""

    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "unfold", "Open", show=False),
        Binding("left", "fold", "Close", show=False),
    ]

    def __init__(self) -> None:
        super().__init__("library")
        self.show_root, self.show_guides, self.guide_depth = False, False, 2
        self._opened: dict[str, bool] = {}
        """What the user opened or closed, which outlasts a reload."""
        self._open_by_default = True
        self.fresh: set[str] = set()
        """What has grown since the start. It is marked, and the way to it is open."""

    def show(self, entries: Sequence[Entry], *, ranked: bool = False) -> None:
        """By folder, or flat if the order matters."""
        current = self.cursor_node and _key(self.cursor_node)
        self.clear()
        self._open_by_default = len(entries) <= OPEN_UP_TO
        if ranked:
            self._add_modules(self.root, entries)
        else:
            self._add_folder(self.root, Folder("", entries))
        nodes = list(_visible(self.root))
        kept = (line for line, node in enumerate(nodes) if _key(node) == current and not ranked)
        line = next(kept, next((line for line, node in enumerate(nodes) if isinstance(node.data, Spot)), 0))
        self.get_node_at_line(line)  # lays the new nodes out, which the cursor needs
        self.cursor_line = line
        self.scroll_to_line(line, animate=False)

    def render_label(self, node: Node, base_style: Style, style: Style) -> Text:
        label = super().render_label(node, base_style, style)
        label.truncate(
            max(self.scrollable_content_region.width - self.guide_depth * _depth(node), 4), overflow="ellipsis"
        )
        return label

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Spot | Folder]) -> None:
        self._opened[_key(event.node)] = True
        self._fill(event.node)

    def on_tree_node_collapsed(self, event: Tree.NodeCollapsed[Spot | Folder]) -> None:
        self._opened[_key(event.node)] = False

    def action_unfold(self) -> None:
        if node := self.cursor_node:
            self._fill(node)
            node.expand()

    def action_fold(self) -> None:
        node = self.cursor_node
        if node and node.allow_expand and node.is_expanded:
            node.collapse()
        elif node and node.parent and not node.parent.is_root:
            self.move_cursor(node.parent)

    def _fill(self, node: Node) -> None:
        if node.children:
            return
        if isinstance(node.data, Folder):
            self._add_folder(node, node.data)
        elif node.data and not node.data.line:
            _add_definitions(node, node.data.entry)

    def _add_folder(self, parent: Node, folder: Folder) -> None:
        inside: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in folder.entries:
            inside[entry.topic[len(folder.path) :].lstrip("/").partition("/")[0]].append(entry)
        modules = inside.pop("", [])
        for name, entries in sorted(inside.items()):
            label = Text.assemble((inert(name), "bold"), (f" {len(entries)}", "dim"))
            opened = self._open_by_default or any(entry.name in self.fresh for entry in entries)
            self._add(parent, label, Folder(f"{folder.path}/{name}".lstrip("/"), entries), opened)
        self._add_modules(parent, modules)

    def _add_modules(self, parent: Node, entries: Sequence[Entry]) -> None:
        for entry in entries:
            style = "red" if entry.problem else "green" if entry.name in self.fresh else ""
            label = Text.assemble((inert(entry.name) + " !" * bool(entry.problem), style))
            self._add(parent, label, Spot(entry), entry.name in self.fresh)

    def _add(self, parent: Node, label: Text, data: Spot | Folder, open_by_default: bool) -> None:
        path = data.path if isinstance(data, Folder) else data.entry.path
        node = parent.add(label, data, expand=self._opened.get(path, open_by_default))
        if node.is_expanded:
            self._fill(node)


def _add_definitions(module: Node, entry: Entry) -> None:
    for each in entry.classes:
        node = module.add(_definition("class", each.name), Spot(entry, each.line), expand=True)
        node.allow_expand = bool(each.methods)
        for method in each.methods:
            node.add_leaf(_definition("def", method.signature.name), Spot(entry, method.line))
    for function in entry.functions:
        spot = Spot(entry, function.line, function if function in entry.public else None)
        module.add_leaf(_definition("def", function.signature.name), spot)


def _definition(keyword: str, name: str) -> Text:
    return Text.assemble((f"{keyword} ", "dim"), (inert(name), "dim" if name.startswith("_") else "cyan"))


def _key(node: Node) -> str:
    if isinstance(node.data, Spot):
        return f"{node.data.entry.path} {node.label}" if node.data.line else node.data.entry.path
    return node.data.path if node.data else ""


def _depth(node: Node) -> int:
    return 0 if node.parent is None or node.parent.is_root else 1 + _depth(node.parent)


def _visible(parent: Node) -> Iterator[Node]:
    for node in parent.children:
        yield node
        if node.is_expanded:
            yield from _visible(node)


class Browser(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("down", "leave_filter", "To the tree", show=False),
    ]
    DEFAULT_CSS = """
    Browser {
        Input, Input:focus { border: none; height: 1; padding: 0 1; background: transparent; }
        LibraryTree, LibraryTree:focus {
            background: transparent;
            background-tint: transparent;
            overflow-x: hidden;
            padding-left: 1;
        }
        LibraryTree:blur > .tree--cursor { background: transparent; text-style: none; }
    }
    """

    class Pointed(Message):
        """The tree has been redrawn, or its cursor has moved."""

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._filter = Input(placeholder="filter", select_on_focus=False)
        self._filter.cursor_blink = False
        self.nodes = LibraryTree()
        self.border_title = "Library"

    @property
    def pointed(self) -> Spot | Folder | None:
        return self.nodes.cursor_node.data if self.nodes.cursor_node else None

    def compose(self) -> ComposeResult:
        yield self._filter
        yield self.nodes

    @work(exclusive=True, group="filter")
    async def redraw(self) -> None:
        total = len(self._shelf.entries)
        if text := self._filter.value.strip():
            try:
                found = await asyncio.to_thread(self._shelf.matching, text, MOST_MATCHES + 1)
            except GrowshellError as error:
                self.notify(inert(str(error)), severity="error", markup=False)
                return
            self.nodes.show(found[:MOST_MATCHES], ranked=True)
            shown = f"best {MOST_MATCHES}" if len(found) > MOST_MATCHES else len(found)
            self.border_subtitle = f"{shown} of {total:,}"
        else:
            self.nodes.show(self._shelf.entries)
            self.border_subtitle = f"{total:,}" if total else "empty"
        self.post_message(self.Pointed())

    def on_input_changed(self) -> None:
        self.redraw()

    def on_input_submitted(self) -> None:
        self.nodes.focus()

    def on_tree_node_highlighted(self) -> None:
        self.post_message(self.Pointed())

    def action_filter(self) -> None:
        self.screen.set_focus(self._filter)

    def action_leave_filter(self) -> None:
        self.nodes.focus()
