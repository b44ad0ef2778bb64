"""What the tree's cursor is on, beside the tree."""

import asyncio

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import ContentSwitcher, Static, Tab, Tabs

from growshell.errors import GrowshellError
from growshell.rendering.text import counted, inert
from growshell.tui.library.browser import Folder, Spot
from growshell.tui.library.pages import evidence_page, facts_page, folder_page, heading, history_page
from growshell.tui.library.reader import Dossier, Shelf
from growshell.tui.listing import Listing

PAGES = ("source", "tests", "evidence", "facts", "history")
MOST_LISTED = 60


class Detail(Vertical):
    DEFAULT_CSS = """
    Detail {
        padding: 0 0 0 1;
        #heading { height: auto; padding-right: 1; text-wrap: nowrap; text-overflow: ellipsis; }
        Tabs { margin: 1 1 0 0; }
        ContentSwitcher { height: 1fr; }
    }
    """

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._shown: tuple[Dossier, int] | None = None
        self._heading = Static(id="heading")
        self._tabs = Tabs(*(Tab(f"{n} {page.title()}", id=page) for n, page in enumerate(PAGES, 1)))
        self._tabs.can_focus = False
        self._listing = Listing(id="code")
        self._page = Static()
        self._scroll = VerticalScroll(self._page, id="page")
        self._switcher = ContentSwitcher(self._listing, self._scroll, initial="code")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._tabs
        yield self._switcher

    @work(exclusive=True, group="detail")
    async def show(self, pointed: Spot | Folder | None) -> None:
        if pointed is None:
            self._show_plainly("Library", "Nothing here. Ask for something, and it grows.")
        elif isinstance(pointed, Folder):
            self._show_plainly(pointed.path, counted(len(pointed.entries), "capability", "capabilities") + "\n")
            self._page.update(folder_page(pointed.entries[:MOST_LISTED]))
        else:
            try:
                shown = await asyncio.to_thread(self._shelf.dossier, pointed.entry), pointed.line
            except GrowshellError as error:
                self._show_plainly(pointed.entry.name, str(error))
                return
            if shown != self._shown:
                self._shown = shown
                self._draw()

    def turn_to(self, number: int) -> None:
        self._tabs.active = PAGES[number - 1]

    def on_tabs_tab_activated(self) -> None:
        self._draw()

    def _show_plainly(self, title: str, text: str) -> None:
        self._shown = None
        self.border_title = Text(inert(title))
        self._heading.update(Text(inert(text), "dim"))
        self._tabs.display = False
        self._page.update("")
        self._switch_to("page")

    def _draw(self) -> None:
        if self._shown is None:
            return
        dossier, line = self._shown
        self.border_title = Text(inert(dossier.entry.name))
        self._heading.update(heading(dossier))
        self._tabs.display = True
        if draw := {"evidence": evidence_page, "facts": facts_page, "history": history_page}.get(self._tabs.active):
            self._page.update(draw(dossier))
        elif self._tabs.active != "tests":
            self._listing.show(dossier.source, "python", line)
        else:
            self._listing.show(dossier.tests or "It has no tests.", "python" if dossier.tests else "text")
        self._switch_to("page" if draw else "code")

    def _switch_to(self, view: str) -> None:
        focused = self.has_focus_within
        self._switcher.current = view
        if focused:
            (self._listing if view == "code" else self._scroll).focus()
