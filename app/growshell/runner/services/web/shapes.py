"""Describing an exchange to a model without any of its values."""

import json
import re
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.web.hosts import host_of

DEEPEST = 5
MOST_KEYS = 24
MOST_ITEMS = 200
FIELD = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,39}")


def shape_of_exchange(request: HttpRequest, reply: HttpReply, source: str) -> str:
    return f"{request.method} {url_pattern(request.url, source)} -> {reply.status} {_shape_of_body(reply)}"


def url_pattern(url: str, source: str) -> str:
    """A part of the path may be anybody's data, unless the code spells it out."""
    parts = urlsplit(url)
    path = "/".join(step if f"/{step}" in source or not step else "*" for step in parts.path.split("/"))
    names = dict.fromkeys(name for name, _ in parse_qsl(parts.query) if FIELD.fullmatch(name))
    return f"{parts.scheme}://{host_of(url)}{path}{'?' * bool(names)}{'&'.join(f'{name}=*' for name in names)}"


def shape_of(value: object) -> str:
    return _shape_of_all([value], 0)


def _shape_of_all(values: list[object], depth: int) -> str:
    """Of values that stand in one place, as the items of a list do."""
    kinds = {type(value).__name__ for value in values if not isinstance(value, dict | list | None)}
    shapes = sorted(kinds - {"int"} if "float" in kinds else kinds)
    lists = [value for value in values if isinstance(value, list)]
    dicts = [value for value in values if isinstance(value, dict)]
    if depth == DEEPEST and (lists or dicts):
        return "..."
    if lists:
        items = [item for each in lists for item in each[:MOST_ITEMS]][:MOST_ITEMS]
        shapes.append(f"[{_shape_of_all(items, depth + 1)}, ...]" if items else "[]")
    if dicts:
        fields: dict[str, list[object]] = {}
        for key, item in chain.from_iterable(each.items() for each in dicts):
            # A key that is not like a field's name is a value: a date, an address, a number.
            fields.setdefault(f'"{key}"' if FIELD.fullmatch(key) else "<key>", []).append(item)
        shown = [f"{key}: {_shape_of_all(fields[key][:MOST_ITEMS], depth + 1)}" for key in list(fields)[:MOST_KEYS]]
        shapes.append(f"{{{', '.join([*shown, '...'] if len(fields) > MOST_KEYS else shown)}}}")
    return " | ".join([*shapes, "null"] if None in values else shapes)


def _shape_of_body(reply: HttpReply) -> str:
    try:
        return shape_of(json.loads(reply.body))
    except (ValueError, RecursionError):
        kind = next((value for name, value in reply.headers if name.lower() == "content-type"), "")
        return f"{kind.partition(';')[0][:60] or 'bytes'}, not JSON"
