"""How endpoints differ: what to send one, what to change when it objects, and what is remembered of that."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from typing import Any

from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.models.interface import Prompt
from growshell.models.responses import TOO_LONG, Objection
from growshell.storage import locked, read_record, write_record

ROOMS = (0, 256, 1024, 4096, 16384)
USUAL_ROOM = 4096
PARAMETERS = ("max_tokens", "max_completion_tokens", "temperature", "seed", "stream")
FORMATS_REMEMBERED = 100
NAMES_A_FORMAT = r"response[_ ]format|json[_ ]?(schema|object|mode)|schema|grammar"


@dataclass(frozen=True)
class Dialect:
    """What has been learnt about one model at one endpoint."""

    refused: tuple[str, ...] = ()
    """Parameters, and JSON formats each with the schema that it was refused for. The latest is last."""
    room: int = USUAL_ROOM
    """Tokens on top of a prompt's own cap, for reasoning and for the words around an answer."""


def request_body(prompt: Prompt, sample: int, model: str, dialect: Dialect) -> dict[str, Any]:
    messages = [{"role": message.role, "content": message.content} for message in prompt.messages]
    body: dict[str, Any] = {"model": model, "messages": messages}
    cap = "max_completion_tokens" if "max_tokens" in dialect.refused else "max_tokens"
    wanted = {cap: prompt.max_tokens + dialect.room, "temperature": prompt.temperature, "seed": prompt.seed + sample}
    body |= {name: value for name, value in wanted.items() if name not in dialect.refused}
    if prompt.schema is not None and _format_name("json_schema", prompt) not in dialect.refused:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}}
    elif prompt.schema is not None:
        messages[-1]["content"] += f"\n\nReply with JSON that follows this schema: {json.dumps(prompt.schema)}"
        if _format_name("json_object", prompt) not in dialect.refused:
            body["response_format"] = {"type": "json_object"}
    if prompt.on_text and "stream" not in dialect.refused:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    if sample:  # a server may ignore both temperature and seed
        messages[-1]["content"] += f"\n\n(This is independent attempt {sample + 1}. Do not mention that.)"
    return body


def without_refused(dialect: Dialect, prompt: Prompt, body: dict[str, Any], objection: Objection) -> Dialect | None:
    """The dialect without the parameter that `objection` names; None if it names none that was sent."""
    if objection.status not in (400, 422, 500, 501) or TOO_LONG.search(objection.detail):
        return None
    patterns = {name: name for name in body if name in PARAMETERS}
    if "stream" in body:
        patterns["stream"] = r"\bstream|include_usage"
    if "response_format" in body:
        patterns[_format_name(body["response_format"]["type"], prompt)] = NAMES_A_FORMAT
    # Some servers quote the whole request after their message, so the message is heard first.
    for text in (objection.message, objection.detail):
        places = {}
        for name, pattern in patterns.items():
            if found := re.search(pattern, text, re.IGNORECASE):
                places[name] = found.start()
        if places:
            return without(dialect, min(places, key=places.__getitem__))
    # Nothing needs a stream, so it is the first thing to go when a server does not say what is wrong.
    return without(dialect, "stream") if "stream" in body and objection.status != 500 else None


def without(dialect: Dialect, name: str) -> Dialect:
    return replace(dialect, refused=(*dialect.refused, name))


def with_less_room(dialect: Dialect, objection: Objection) -> Dialect | None:
    """A smaller cap, if `objection` is to the request's size. Each server words that its own way, with a figure."""
    counts_tokens = "token" in objection.message.lower() and re.search(r"(?<![\w-])\d{3,}", objection.message)
    too_large = TOO_LONG.search(objection.detail) or (counts_tokens and objection.status in (400, 402, 413, 422))
    smaller = [room for room in ROOMS if room < dialect.room]
    return replace(dialect, room=smaller[-1]) if too_large and smaller else None


def with_more_room(dialect: Dialect) -> Dialect | None:
    larger = [room for room in ROOMS if room > dialect.room and room >= USUAL_ROOM]
    return replace(dialect, room=larger[0]) if larger else None


def _format_name(kind: str, prompt: Prompt) -> str:
    """A server that refuses one schema may well take the next, so a refusal holds for that schema alone."""
    schema = json.dumps(prompt.schema, sort_keys=True)
    return f"{kind} {hashlib.sha256(schema.encode()).hexdigest()[:12]}"


class Dialects:
    """The dialects that a home remembers, by endpoint and model."""

    def __init__(self, home: Home) -> None:
        self._file = home.state / "model-dialects.json"

    def get(self, model: str) -> Dialect:
        refused, room = self._all().get(model, ([], USUAL_ROOM))
        return Dialect(tuple(refused), room)

    def remember(self, model: str, dialect: Dialect) -> None:
        with locked(self._file.with_suffix(".lock")):
            refused = dict.fromkeys([*self.get(model).refused, *dialect.refused])
            parameters = [name for name in refused if name in PARAMETERS]
            formats = [name for name in refused if name not in PARAMETERS]
            learnt = (parameters + formats[-FORMATS_REMEMBERED:], dialect.room)
            write_record(self._file, {"dialects": self._all() | {model: learnt}})

    def _all(self) -> dict[str, tuple[list[str], int]]:
        try:
            return dict((read_record(self._file) or {}).get("dialects", {}))
        except StorageFailed:  # it is only a cache
            return {}
