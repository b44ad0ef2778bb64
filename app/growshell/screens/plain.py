"""The screen of a capability that declares none."""

import ast
import string
from collections.abc import Collection, Sequence

from growshell.data_manager.index.entries import Entry
from growshell.runner.arguments.binding import missing
from growshell.screens.declaration import MOST_ACTIONS, MOST_PANELS, Action, Panel, Screen, in_words, screen_in
from growshell_validators.signature import Signature
from growshell_validators.trees import module_tree

_WRITING = {
    "insert",
    "insert_multiple",
    "upsert",
    "update",
    "update_multiple",
    "remove",
    "truncate",
    "drop_table",
    "drop_tables",
}


def screen_of(entry: Entry, source: str, tables: Collection[str]) -> Screen | None:
    """None if it declares none and keeps no data. `tables` are the names of those that it has stored."""
    if screen := screen_in(source):
        return screen._replace(title=screen.title or in_words(entry.name))
    signatures = [function.signature for function in entry.public]
    if not any(signature.keeps_data for signature in signatures):
        return None
    return plain_screen(entry.name, signatures, source, tables)


def plain_screen(name: str, signatures: Sequence[Signature], source: str, tables: Collection[str]) -> Screen:
    screen = with_functions(Screen(in_words(name)), signatures, source)
    shown = {panel.show for panel in screen.panels}
    if any(each.name in shown and each.returns.startswith("list") for each in signatures):
        return screen
    stored = [Panel(records=table) for table in tables or ["_default"]]
    return screen._replace(panels=(*stored, *screen.panels)[:MOST_PANELS])


def with_functions(screen: Screen, signatures: Sequence[Signature], source: str) -> Screen:
    """With a panel for each that only reads and needs no argument, and a key for each other."""
    methods, panels, actions = _methods_called(source), list(screen.panels), list(screen.actions)
    for each in signatures:
        if each.keeps_data and not missing(each, {}) and each.returns != "None" and not methods[each.name] & _WRITING:
            panels.append(Panel(each.name))
        elif len(actions) < MOST_ACTIONS:
            taken = [action.key for action in actions]
            letters = [letter for letter in each.name + string.ascii_lowercase if letter in string.ascii_lowercase]
            key = next(letter for letter in letters if letter not in taken)
            # What other actions take from the selected row, so does this, unless it makes a new record.
            wanted = set() if "insert" in methods[each.name] else {parameter.name for parameter in missing(each, {})}
            alike = [action for action in actions if action.from_row and action.from_row.keys() <= wanted]
            like = alike[0] if len({(str(action.from_row), action.panel) for action in alike}) == 1 else Action()
            actions.append(Action(key, each.name, from_row=like.from_row, panel=like.panel))
    return screen._replace(panels=tuple(panels[:MOST_PANELS]), actions=tuple(actions))


def _methods_called(source: str) -> dict[str, set[str]]:
    """By each function of the module, with those of the functions that it calls."""
    functions = [node for node in module_tree(source).body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    methods = {each.name: {n.attr for n in ast.walk(each) if isinstance(n, ast.Attribute)} for each in functions}
    names = {each.name: {n.id for n in ast.walk(each) if isinstance(n, ast.Name)} for each in functions}
    for _ in functions:
        for name, used in names.items():
            methods[name].update(*(methods[other] for other in used & methods.keys()))
    return methods
