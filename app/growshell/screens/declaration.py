"""A screen, as a module's header declares it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from growshell.data_manager.library.header import declared, with_declared
from growshell.errors import BadInput

KINDS = ("table", "checklist", "figures", "progress", "bars", "line", "calendar", "markdown")
MOST_PANELS = 12
MOST_ACTIONS = 24
_KEY = re.compile(r"[A-Za-z0-9+-]|space|enter|delete")
"""Other keys are the screen's own."""


class Panel(NamedTuple):
    show: str = ""
    """The function whose result it shows."""
    kind: str = ""
    """`as` in the header. If it is empty, the result decides."""
    title: str = ""
    arguments: Mapping[str, Any] = {}
    label: str = ""
    """The column that names a row, or that holds its day. This and the next two are found if they are left out."""
    value: str = ""
    total: str = ""
    records: str = ""
    """In the place of a function: a stored table."""

    @property
    def heading(self) -> str:
        return self.title or in_words(self.show or self.records.replace("_default", "records"))


class Action(NamedTuple):
    key: str = ""
    call: str = ""
    title: str = ""
    from_row: Mapping[str, str] = {}
    """For a parameter, the column of the selected row that gives it."""
    choices: Mapping[str, str] = {}
    """For a parameter, the stored field whose values are offered, as FIELD or TABLE.FIELD."""
    arguments: Mapping[str, Any] = {}
    panel: str = ""
    """The function whose panel has the row. If it is empty, any panel with those columns will do."""

    @property
    def heading(self) -> str:
        return self.title or in_words(self.call)


class Screen(NamedTuple):
    title: str = ""
    panels: tuple[Panel, ...] = ()
    actions: tuple[Action, ...] = ()
    money: tuple[str, ...] = ()
    """The fields and functions whose numbers are sums of money."""


Part = TypeVar("Part", bound=tuple[Any, ...])


def in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def screen_in(source: str) -> Screen | None:
    """Raises BadInput for a declaration of the wrong form."""
    table = declared(source, "screen")
    return None if table is None else screen_from(table)


def with_screen(source: str, screen: Screen) -> str:
    table = as_table(screen)
    for key, parts in (("panels", screen.panels), ("actions", screen.actions), ("money", ())):
        if key in table:
            table[key] = [as_table(part) for part in parts] or list(table[key])
    return with_declared(source, "screen", table)


def screen_from(table: object) -> Screen:
    screen = part_from(Screen(), table, "the screen")
    panels = tuple(part_from(Panel(), each, "a panel") for each in screen.panels)
    actions = tuple(part_from(Action(), each, "an action") for each in screen.actions)
    if len(panels) > MOST_PANELS or len(actions) > MOST_ACTIONS:
        raise BadInput(f"a screen has at most {MOST_PANELS} panels and {MOST_ACTIONS} actions")
    for panel in panels:
        if bool(panel.show) == bool(panel.records):
            raise BadInput("a panel needs `show`, the name of a function")
        if panel.kind not in ("", *KINDS):
            raise BadInput(f"`as` is one of {', '.join(KINDS)}, not {panel.kind!r}")
    keys = [action.key for action in actions]
    for action in actions:
        if not _KEY.fullmatch(action.key) or keys.count(action.key) > 1:
            raise BadInput(f"{action.call} needs a `key` of its own: a letter, a digit, +, -, space, enter or delete")
    names = [*screen.money, *(name for each in actions for name in (*each.from_row.values(), *each.choices.values()))]
    if not all(isinstance(name, str) for name in names):
        raise BadInput("`money`, `from_row` and `choices` hold names, in quotes")
    return Screen(screen.title, panels, actions, tuple(screen.money))


def part_from(empty: Part, table: object, what: str) -> Part:
    """A record like `empty`, from a table of the header."""
    if not isinstance(table, dict):
        raise BadInput(f"{what} must be a table")
    fields: dict[str, Any] = empty._asdict()  # type: ignore[attr-defined]
    for key, value in table.items():
        name = "kind" if key == "as" else key
        if name not in fields or key == "kind":
            raise BadInput(f"{what} has no key {key!r}")
        wanted = list if isinstance(fields[name], tuple) else type(fields[name])
        if not isinstance(value, wanted):
            raise BadInput(f"`{key}` of {what} must be {_TYPES_IN_WORDS[wanted]}")
        fields[name] = value
    return type(empty)(**fields)


_TYPES_IN_WORDS: dict[type, str] = {str: "a text", list: "a list", dict: "a table"}


def as_table(part: Any) -> dict[str, Any]:
    return {"as" if name == "kind" else name: value for name, value in part._asdict().items() if value}
