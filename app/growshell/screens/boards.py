"""What is on a screen just now: an app's panels, its stored records, or the home screen. Nothing is run here."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.folders import module_name
from growshell.data_manager.state.inbox import Held
from growshell.data_manager.state.pins import Pin, read_pins
from growshell.data_manager.state.preferences import preferences
from growshell.data_manager.state.schedules import Schedule, latest_results
from growshell.errors import BadInput, GrowshellError
from growshell.home import Home
from growshell.runner.call import usable_entry
from growshell.runner.data import data_stamp, table_names
from growshell.screens.declaration import Action, Panel, Screen, in_words, screen_in
from growshell.screens.plain import screen_of
from growshell.shell import Shell


class Tile(NamedTuple):
    """A panel, with all that its content depends on. It is run again when any of that changes."""

    capability: str
    panel: Panel
    money: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    circumstances: object = None
    posted: Held | None = None
    """The result of a schedule, which is shown in the place of a run."""


class Board(NamedTuple):
    title: str = ""
    tiles: tuple[Tile, ...] = ()
    actions: tuple[Action, ...] = ()
    entry: Entry | None = None
    message: str = ""
    """Why it has no tiles."""


def app_board(shell: Shell, name: str) -> Board:
    entry = usable_entry(shell, name)
    screen = _screen(shell, entry)
    if screen is None:
        raise BadInput(f"{entry.name} has no screen and keeps no data. Run it: growshell run {entry.name} --help")
    return Board(screen.title, _tiles(shell, entry, screen, screen.panels), screen.actions, entry)


def records_board(shell: Shell, name: str) -> Board:
    entry = usable_entry(shell, name)
    screen = _screen(shell, entry) or Screen(in_words(name))
    tiles = _tiles(shell, entry, screen, [Panel(records=table) for table in table_names(shell.home, entry.name)])
    return Board(f"{screen.title}: stored records", tiles, (), entry, "" if tiles else "Nothing is stored yet.")


def home_board(shell: Shell) -> Board:
    tiles = [pin_tile(shell, pin) for pin in read_pins(shell.home)]
    tiles += [posted_tile(shell.home, *latest) for latest in latest_results(shell.home)]
    empty = "Nothing is pinned. Say what you want to see here, or type /pin NAME."
    return Board("Home", tuple(tiles), message="" if tiles else empty)


def posted_tile(home: Home, schedule: Schedule, held: Held) -> Tile:
    title = f"{in_words(schedule.function)} · {datetime.fromtimestamp(held.time):%a %d %b %H:%M}"
    panel = Panel(schedule.function, title=title, arguments=schedule.arguments)
    return Tile(schedule.capability, panel, circumstances=preferences(home), posted=held)


def pin_tile(shell: Shell, pin: Pin) -> Tile:
    """A function that has a panel on its own screen is drawn as it is there."""
    panel = Panel(pin.function or pin.capability, arguments=pin.arguments)
    if not shell.index.named(pin.capability):
        return Tile(pin.capability, panel)
    try:
        entry = usable_entry(shell, pin.capability)
        screen = _screen(shell, entry) or Screen()
    except GrowshellError:  # running it tells the user why
        return Tile(pin.capability, panel)
    own = [each for each in screen.panels if pin.function in ("", each.show)]
    if own and pin.arguments:
        panel = own[0]._replace(title="", arguments={**own[0].arguments, **pin.arguments})
    elif own:
        panel = own[0]
    parts = [screen.title, panel.heading, ", ".join(map(str, pin.arguments.values()))]
    title = " · ".join(dict.fromkeys(filter(None, parts)))
    return _tiles(shell, entry, screen, [panel._replace(title=title)])[0]


def app_titles(shell: Shell, entries: Iterable[Entry]) -> dict[str, str]:
    """Of the capabilities that have a screen, by name."""
    titles = {}
    for entry in entries:
        with suppress(BadInput):
            screen = screen_in(shell.source(entry))
            if not entry.problem and (screen or any(each.signature.keeps_data for each in entry.public)):
                titles[entry.name] = (screen and screen.title) or in_words(entry.name)
    return titles


def successor(shell: Shell, entry: Entry) -> str:
    """The new name of a capability that is gone, if the commit that removed it added one other module."""
    for commit in shell.library.log([entry.path], limit=1):
        words = shell.library.git("diff-tree", "-r", "-z", "--no-commit-id", "--name-status", commit.id).split(b"\0")
        changes = dict(zip(map(os.fsdecode, words[1::2]), words[::2], strict=False))
        names = {module_name(path) for path, change in changes.items() if change == b"A"} - {""}
        if changes.get(entry.path) == b"D" and len(names) == 1:
            return names.pop()
    return ""


def _screen(shell: Shell, entry: Entry) -> Screen | None:
    source = shell.source(entry)
    return screen_of(entry, source, () if screen_in(source) else table_names(shell.home, entry.name))


def _tiles(shell: Shell, entry: Entry, screen: Screen, panels: Sequence[Panel]) -> tuple[Tile, ...]:
    code = tuple(each.digest for each in (entry, *shell.index.imports_of(entry.dependencies).values()))
    grant = shell.grants.stored(entry.name)
    circumstances = (data_stamp(shell.home, entry.name), date.today(), preferences(shell.home), grant)
    return tuple(Tile(entry.name, panel, screen.money, code, circumstances) for panel in panels)
