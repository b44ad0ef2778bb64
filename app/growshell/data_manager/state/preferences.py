"""How the user wants numbers and dates to be shown."""

from collections.abc import Sequence
from typing import NamedTuple

from growshell.data_manager.state.database import Records
from growshell.home import Home

DATE_FORMS = {
    "YYYY-MM-DD": "{0:%Y-%m-%d}",
    "DD/MM/YYYY": "{0:%d/%m/%Y}",
    "MM/DD/YYYY": "{0:%m/%d/%Y}",
    "DD.MM.YYYY": "{0:%d.%m.%Y}",
    "DD-MM-YYYY": "{0:%d-%m-%Y}",
    "D-Mon-YYYY": "{0.day} {0:%b %Y}",
    "Mon-D-YYYY": "{0:%b} {0.day}, {0:%Y}",
}
MARKS = {"comma": ",", "point": ".", "space": " ", "apostrophe": "'", "none": ""}


class Preferences(NamedTuple):
    """Each is named as its option of `growshell prefer` is."""

    money_symbol: str = ""
    money_place: str = "before"
    money_decimals: int | None = None
    money_word: Sequence[str] = ()
    decimals: int | None = None
    thousands: str = "none"
    decimal_mark: str = "point"
    dates: str = ""

    @property
    def chosen(self) -> dict[str, object]:
        """Those that are not at their default."""
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}


def preferences(home: Home) -> Preferences:
    return Preferences(**(Records(home, "preferences").get("all") or {}))


def save_preferences(home: Home, wanted: Preferences) -> None:
    Records(home, "preferences").put("all", wanted.chosen)
