"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import islice

from pydantic_core import from_json

from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.table import describe_delimited
from growshell.runner.looking.text import Start, lines_in_brief, lines_of
from growshell.runner.services.web.shapes import shape_of

_LONGEST_PART = 160
_MOST_PARTS = 50_000
_DEEPEST = 8


def describe_json(start: Start, focus: Focus) -> Description:
    try:
        form, value = _parse(start)
    except ValueError as error:
        problem = f"It is not valid JSON: {error}."
        lines = lines_in_brief(start.text, focus._replace(characters=room_after([problem], focus.characters)))
        return Description("text that is not valid JSON", f"{problem}\n{lines}")
    if _is_flat_rows(value):
        rows = Start(_written(value).encode(), "utf-8", is_whole=True)
        shape, content = describe_delimited(rows, focus)
    else:
        shape, content = _size_of(value) + shortened(shape_of(value), 1200), _written(value)
        if len(content) > focus.characters:
            content = excerpt(list(islice(_parts(value, "", 0), _MOST_PARTS)), focus.words, focus.characters)
    if not start.is_whole:
        form += ", of which only the start was looked at"
    return Description(f"{form}: {shape}", content)


def _parse(start: Start) -> tuple[str, object]:
    lines = [line for line in lines_of(start.text) if line.strip()]
    if len(lines) > 1 and all(line.startswith("{") for line in lines[:2]):
        return "JSON Lines", [from_json(line) for line in (lines if start.is_whole else lines[:-1])]
    value = from_json(start.text, allow_partial=not start.is_whole)
    if isinstance(value, list) and len(value) > 1 and not start.is_whole:
        value.pop()  # it was cut short
    return "JSON", value


def _is_flat_rows(value: object) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(row, dict) and row for row in value):
        return False
    return not any(isinstance(cell, list | dict) for row in value for cell in row.values())


def _size_of(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {counted(len(value), 'item')}, "
    return f"an object of {counted(len(value), 'field')}, " if isinstance(value, dict) else ""


def _parts(value: object, place: str, depth: int) -> Iterator[Passage]:
    """Each is short enough for a line, and is named by the subscripts that lead to it."""
    text = _written(value)
    if len(text) <= _LONGEST_PART or depth == _DEEPEST or not isinstance(value, list | dict):
        yield Passage(place, text)
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _parts(item, f"{place}[{shortened(_written(key), 60)}]", depth + 1)


def _written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
