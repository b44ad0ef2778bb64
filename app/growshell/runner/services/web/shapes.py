"""Describing an exchange to a model without any of its values."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.web.hosts import host_of

DEEPEST = 5
MOST_KEYS = 24
FIELD = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,39}")


def shape_of_exchange(request: HttpRequest, reply: HttpReply, source: str) -> str:
    return f"{request.method} {url_pattern(request.url, source)} -> {reply.status} {_shape_of_body(reply)}"


def url_pattern(url: str, source: str) -> str:
    """A part of the path may be anybody's data, unless the code spells it out."""
    parts = urlsplit(url)
    path = "/".join(step if f"/{step}" in source or not step else "*" for step in parts.path.split("/"))
    names = dict.fromkeys(name for name, _ in parse_qsl(parts.query) if FIELD.fullmatch(name))
    return f"{parts.scheme}://{host_of(url)}{path}{'?' * bool(names)}{'&'.join(f'{name}=*' for name in names)}"


def shape_of(value: object, depth: int = 0) -> str:
    if not isinstance(value, dict | list):
        return "null" if value is None else type(value).__name__
    if depth == DEEPEST:
        return "..."
    if isinstance(value, list):
        present = [item for item in value[:20] if item is not None] or value[:1]
        return f"[{shape_of(present[0], depth + 1)}, ...]" if present else "[]"
    # A key that is not like a field's name is a value: a date, an address, a number.
    fields = {f'"{key}"' if FIELD.fullmatch(key) else "<key>": item for key, item in value.items()}
    shown = [f"{key}: {shape_of(item, depth + 1)}" for key, item in list(fields.items())[:MOST_KEYS]]
    return f"{{{', '.join(shown + ['...'] * (len(fields) > MOST_KEYS))}}}"


def _shape_of_body(reply: HttpReply) -> str:
    try:
        return shape_of(json.loads(reply.body))
    except (ValueError, RecursionError):
        kind = next((value for name, value in reply.headers if name.lower() == "content-type"), "")
        return f"{kind.partition(';')[0][:60] or 'bytes'}, not JSON"
