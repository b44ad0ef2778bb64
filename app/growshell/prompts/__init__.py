"""Prompts as files, looked up by name.

A file is a run of messages, each under a line such as `=== user`. What varies comes last, so that a server can cache
the rest.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from growshell.models.interface import Message

FENCE = "```python\n"
"""How a reply with code begins."""

JINJA = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class Part(NamedTuple):
    """The template of one message."""

    role: Any
    body: str


@cache
def prompt_text(name: str) -> str:
    return Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")


def parts_of(text: str) -> list[Part]:
    _, *pieces = re.split(r"^=== (system|user|assistant)\n", text, flags=re.MULTILINE)
    return [Part(role, body) for role, body in zip(pieces[::2], pieces[1::2], strict=True)]


def joined(parts: list[Part]) -> str:
    return "".join(f"=== {role}\n{body}" for role, body in parts)


@lru_cache(500)
def _template(body: str) -> Template:
    return JINJA.from_string(body)


def render_text(text: str, values: Mapping[str, object]) -> tuple[Message, ...]:
    """The messages of a prompt, without those that came out empty."""
    # Split before rendering, so that no text from a user can start a message of its own.
    messages = (Message(role, _template(body).render(values).strip()) for role, body in parts_of(text))
    return tuple(message for message in messages if message.content)


def render(name: str, /, **values: object) -> tuple[Message, ...]:
    """A prompt that no library can override. For the others, see `Resources.render`."""
    own = set(prompt_text(name).splitlines())
    messages = render_text(prompt_text(name), values)
    return tuple(replace(each, is_shipped=own.issuperset(each.content.splitlines())) for each in messages)
