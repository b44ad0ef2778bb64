"""The app's colours, and the user's choice among them."""

import os
from contextlib import suppress

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

from growshell.data_manager.state.database import Records
from growshell.errors import StorageFailed
from growshell.home import Home

DARK = Theme(
    "growshell-dark",
    primary="#7fd08a",
    secondary="#6cc5d4",
    accent="#7fd08a",
    warning="#e5c075",
    error="#f0817d",
    success="#7fd08a",
    foreground="#dde4de",
    background="#131a17",
    surface="#1b2420",
    panel="#232e29",
    variables={
        "outline": "#3a4a42",
        "footer-background": "#131a17",
        "block-cursor-background": "#2f5a3c",
        "block-cursor-foreground": "#f2f7f2",
        "block-cursor-blurred-background": "#232e29",
        "scrollbar": "#3a4a42",
        "scrollbar-background": "#131a17",
    },
)
LIGHT = Theme(
    "growshell-light",
    primary="#1f7a3d",
    secondary="#0e7183",
    accent="#1f7a3d",
    warning="#8a6100",
    error="#bd2f2a",
    success="#1f7a3d",
    foreground="#1e2822",
    background="#fbfaf5",
    surface="#f1f0e8",
    panel="#e6e7dc",
    dark=False,
    variables={
        "outline": "#bcc4b8",
        "footer-background": "#fbfaf5",
        "block-cursor-background": "#c9e6c9",
        "block-cursor-foreground": "#12201a",
        "block-cursor-blurred-background": "#e6e7dc",
        "scrollbar": "#bcc4b8",
        "scrollbar-background": "#fbfaf5",
    },
)


def _named_colours(theme: Theme, blue: str, magenta: str) -> TerminalTheme:
    """What `red`, `green` and the rest mean in results and source code."""
    ink, paper = theme.foreground, theme.background
    eight = (paper, theme.error, theme.success, theme.warning, blue, magenta, theme.secondary, ink)
    colours = [Color.parse(str(colour)).rgb for colour in eight]
    return TerminalTheme(colours[0], colours[7], colours, [Color.parse("#7d8a82").rgb, *colours[1:]])


DARK_COLOURS = _named_colours(DARK, "#86b3f0", "#cfa0e8")
LIGHT_COLOURS = _named_colours(LIGHT, "#2559b5", "#8540ad")


def colourless() -> bool:
    return "NO_COLOR" in os.environ


def saved_theme(home: Home) -> Theme:
    with suppress(StorageFailed, OSError):
        if Records(home, "app").get("theme") == {"name": LIGHT.name}:
            return LIGHT
    return DARK


def save_theme(home: Home, name: str) -> None:
    with suppress(StorageFailed, OSError):  # the theme still holds until the app closes
        Records(home, "app").put("theme", {"name": name})
