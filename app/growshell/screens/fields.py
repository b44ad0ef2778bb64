"""What a form asks for: the parameters that an action has left, or the fields of a stored row."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from growshell.errors import BadInput
from growshell.results.cells import text_of
from growshell.results.table import Row
from growshell.runner.arguments.annotations import ANY, Type, parse_type
from growshell.runner.arguments.conversion import Word
from growshell.runner.data import Tables
from growshell.runner.records import Record
from growshell.runner.values import from_stored
from growshell.screens.declaration import Action
from growshell_validators.signature import Signature

_ONE_TOUCH_KEYS = ("space", "+", "-", "delete")
_MOST_CHOICES = 200


class Slot(NamedTuple):
    name: str
    type: Type
    required: bool = False
    default: str = ""
    """What is used if it is left empty."""
    value: str = ""
    """What it holds at first."""


def action_slots(action: Action, signature: Signature, row: Row) -> list[Slot]:
    """A parameter whose default is None starts as the row has it, as suits a function that changes the row."""
    slots = []
    for name, annotation, default in signature.inputs:
        if name not in action.from_row and name not in action.arguments:
            value = text_of(row.get(name)) if default == "None" else ""
            slots.append(Slot(name, parse_type(annotation), default is None, _in_words(default), value))
    if action.key in _ONE_TOUCH_KEYS and not any(slot.required for slot in slots):
        return []
    return slots


def record_slots(record: Record, types: Mapping[str, str]) -> list[Slot]:
    slots = []
    for name, annotation in types.items():
        kind = ANY
        with suppress(BadInput):
            kind = parse_type(annotation.replace("Decimal", "float"))
        slots.append(Slot(name, kind, value=text_of(record.fields.get(name))))
    return slots


def changed_values(slots: Sequence[Slot], typed: Mapping[str, str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for slot in slots:
        text = typed[slot.name]
        if text != slot.value:
            values[slot.name] = None if slot.type.optional and not text else Word(text)
    return values


def stored_choices(action: Action, tables: Tables) -> dict[str, Sequence[str]]:
    """By parameter, the latest first."""
    choices: dict[str, Sequence[str]] = {}
    for parameter, place in action.choices.items():
        table, _, field = place.rpartition(".")
        rows = [row for name in tables if table in ("", name) for row in tables[name].values()]
        texts = dict.fromkeys(text_of(from_stored(row.get(field))) for row in reversed(rows))
        choices[parameter] = list(filter(None, texts))[:_MOST_CHOICES]
    return choices


def _in_words(default: str | None) -> str:
    try:
        return text_of(ast.literal_eval(default or "None"))
    except (ValueError, SyntaxError):
        return "today" if default and default.endswith("today()") else default or ""
