"""Results as plain text. This is on the path of `growshell run`, so it imports no rich."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from growshell.runner.values import plain

if TYPE_CHECKING:
    from growshell.outcome import Outcome

# Controls other than tab and newline, line separators, the marks that reorder text, and lone surrogates.
_ACTIVE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def inert(text: str) -> str:
    """The text, with whatever a terminal would act on spelled out as a Python escape."""
    return re.sub(_ACTIVE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def as_text(value: object) -> str:
    """A string as it is, and any other value as JSON."""
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def summary(outcome: Outcome) -> str:
    """One line on how a request was served and what it cost."""
    usage = outcome.usage
    tokens = None if usage.uncounted_calls else usage.tokens
    parts = [outcome.route or "", *particulars(outcome.capability, outcome.confidence, outcome.seconds, tokens)]
    return " · ".join(filter(None, parts))


def particulars(capability: str | None, confidence: float | None, seconds: float, tokens: int | None) -> list[str]:
    """The parts of a summary after the route. `tokens` is None when the server did not count them."""
    parts = [
        inert(capability or ""),
        "" if confidence is None else f"confidence {percent(confidence)}",
        duration(seconds),
        "tokens not reported" if tokens is None else f"{tokens:,} tokens",
    ]
    return [part for part in parts if part]


def percent(share: float) -> str:
    """Short of certainty is never rounded up to it."""
    return f"{share if share >= 1 else min(share, 0.99):.0%}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def as_rows(value: object) -> list[dict[str, object]]:
    """Any result as the rows of a table."""
    shown = plain(value)
    if isinstance(shown, dict):
        return [{"key": key, "value": item} for key, item in shown.items()]
    items = shown if isinstance(shown, list) else [shown]
    return [item if isinstance(item, dict) else {"value": item} for item in items]


def after_returns(line: str) -> str:
    """What is left in view of a line that was rewritten with carriage returns."""
    return line.rstrip("\r").rpartition("\r")[2]
