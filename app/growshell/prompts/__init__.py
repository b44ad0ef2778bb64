"""Prompts as files, looked up by name.

A file is a run of messages, each under a line such as `=== user`. What varies comes last, so that a server can cache
the rest.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from growshell.models.interface import Message

FENCE = "```python\n"
"""How a reply with code begins."""

_JINJA = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


@cache
def _templates(name: str) -> list[tuple[Any, Template]]:
    # Split before rendering, so that no text from a user can start a message of its own.
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^=== (system|user|assistant)\n", text, flags=re.MULTILINE)
    return [(role, _JINJA.from_string(body)) for role, body in zip(parts[::2], parts[1::2], strict=True)]


def render(name: str, /, **values: object) -> tuple[Message, ...]:
    """The messages of a prompt, without those that came out empty."""
    messages = (Message(role, template.render(values).strip()) for role, template in _templates(name))
    return tuple(message for message in messages if message.content)
