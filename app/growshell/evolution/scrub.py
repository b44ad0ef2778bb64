"""Made-up input with the form of the user's and none of its content."""

import ast
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from growshell.evolution.inline_call import File
from growshell.runner.data import Tables
from growshell_validators.syntax import parse

MOST_ITEMS = 500
_MOST_LINES = 40
_LONGEST_LINE = 120
_BLANKS = frozenset({"n/a", "na", "none", "null", "nan", "true", "false"})


class Scrubber:
    """Letters become a, digits 1, and long runs of them short. Text that the module spells out itself is no secret."""

    def __init__(self, source: str) -> None:
        nodes = ast.walk(parse(source))
        self._public = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        self._fields: dict[str, str] = {}

    def arguments(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        """Tables go first, so that text which names one of their columns gets that column's new name."""
        names = sorted(arguments, key=lambda name: isinstance(arguments[name], str))
        scrubbed = {name: self._value(arguments[name]) for name in names}
        return {name: scrubbed[name] for name in arguments}

    def tables(self, tables: Tables) -> Tables:
        return {
            table if table == "_default" else self._field(table): {
                str(number): row for number, row in enumerate(self._value(list(rows.values()))[:_MOST_LINES], 1)
            }
            for table, rows in tables.items()
        }

    def _value(self, value: Any) -> Any:
        match value:
            case None | bool() | Path():
                return value
            case File(name, content):
                suffix = Path(name).suffix if Path(name).suffix in self._public else ".txt"
                return File(f"input{suffix}", self._text(content.decode(errors="replace")).encode())
            case int() | float():
                return _number(value)
            case str():
                return self._fields.get(value) or self._text(value)
            case datetime():
                return datetime(2020, 1, 15, 12)
            case date():
                return date(2020, 1, 15)
            case dict():
                return {self._field(key): self._value(item) for key, item in value.items()}
            case list() | set():
                return type(value)(list({repr(item): item for item in map(self._value, value)}.values())[:MOST_ITEMS])
            case tuple():
                return tuple(map(self._value, value))
        return None

    def _field(self, key: Any) -> Any:
        if not isinstance(key, str) or key in self._public:
            return self._value(key)
        return self._fields.setdefault(key, f"field_{len(self._fields) + 1}")

    def _text(self, text: str) -> str:
        if text in self._public or text.strip().lower() in _BLANKS:
            return text
        forms = (
            re.sub(r"(.)\1{4,}", r"\1\1\1\1", "".join(map(_form, line)))[:_LONGEST_LINE] for line in text.split("\n")
        )
        return "\n".join(list(dict.fromkeys(forms))[:_MOST_LINES])


def _number(value: float) -> float:
    if isinstance(value, float) and not math.isfinite(value):
        return value
    return type(value)(((value > 0) - (value < 0)) * 2.5)


def _form(character: str) -> str:
    if character.isascii():
        return "1" if character.isdigit() else "A" if character.isupper() else "a" if character.islower() else character
    return character if character.isspace() or unicodedata.category(character) == "Sc" else "é"
