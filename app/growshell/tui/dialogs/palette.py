"""The command palette: the app's own actions, every command of the CLI, and the capabilities."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from growshell.errors import GrowshellError
from growshell.front import Unattended
from growshell.rendering.text import inert
from growshell.tui.actions import ACTIONS
from growshell.tui.dialogs import forms
from growshell.tui.prompt.completion import target_of
from growshell.tui.prompt.lines import described_commands
from growshell.tui.workspace import Workspace


class _Item(NamedTuple):
    name: str
    about: str
    do: Callable[[], object]

    @property
    def line(self) -> Content:
        return Content.assemble(f"{inert(self.name):<12} ", (" ".join(inert(self.about).split()), "dim not bold"))


class Everything(Provider):
    async def startup(self) -> None:
        workspace = self.app.screen_stack[0]
        assert isinstance(workspace, Workspace)
        self._workspace = workspace
        commands = await asyncio.to_thread(described_commands)
        self._items = [
            _Item(action.word, action.about + f" ({action.key})" * bool(action.key), partial(workspace.do, action.word))
            for action in ACTIONS
        ] + [_Item(name, about, partial(workspace.follow, forms.command, name)) for name, about in commands.items()]
        apps = await asyncio.to_thread(_apps, workspace)
        self._items[:0] = [
            _Item(f"open {name}", f"The screen of {title}", partial(workspace.enter, f"/open {name}"))
            for name, title in apps.items()
        ]

    def _doing(self, item: _Item) -> Callable[[], None]:
        def do() -> None:
            """Whatever it does is shown in the conversation, which an app's screen would hide."""
            if self.app.screen is not self._workspace and not self.app.screen.is_modal:
                self.app.pop_screen()
            item.do()

        return do

    async def discover(self) -> Hits:
        for item in self._items:
            yield DiscoveryHit(item.line, self._doing(item), item.name)

    async def search(self, query: str) -> Hits:
        wanted = query.strip().lstrip("/").casefold()
        for item in self._items:
            if all(word in f"{item.name} {item.about}".casefold() for word in wanted.split()):
                score = 1 if item.name == wanted else 0.9 if item.name.startswith(wanted) else 0.5
                yield Hit(score + 0.1 * (wanted in item.name) - 0.1, item.line, self._doing(item), item.name)
        with suppress(GrowshellError):
            for rank, entry in enumerate(await asyncio.to_thread(self._workspace.shelf.matching, wanted, 20)):
                for function in entry.public:
                    run = partial(self._workspace.follow, forms.capability, entry, function)
                    item = _Item(target_of(entry, function), function.description or entry.description, run)
                    yield Hit(
                        (0.7 if wanted in entry.name else 0.3) - rank / 1000, item.line, self._doing(item), item.name
                    )


def _apps(workspace: Workspace) -> dict[str, str]:
    from growshell.screens.boards import app_titles
    from growshell.shell import Shell

    return app_titles(Shell(workspace.home, Unattended()), workspace.shelf.entries)
