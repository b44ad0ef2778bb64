"""A short list of things to do next, shown in the conversation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.widgets import OptionList


class Offer(NamedTuple):
    label: str
    hint: str
    take: Callable[[], object]


class Offers(OptionList):
    DEFAULT_CSS = """
    Offers, Offers:focus {
        height: auto;
        margin: 0 0 0 2;
        padding: 0;
        border: none;
        background: transparent;
        background-tint: transparent;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    Offers:blur > .option-list--option-highlighted { background: transparent; color: $foreground; text-style: none; }
    """

    def __init__(self, offers: Sequence[Offer]) -> None:
        super().__init__(*(Text.assemble((" → ", "green"), each.label, (f"  {each.hint}", "dim")) for each in offers))
        self._offers = offers

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._offers[event.option_index].take()
