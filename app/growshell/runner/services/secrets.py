"""Secrets, kept in private state. Code is given a placeholder, and only the broker ever holds a value."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from growshell.errors import BadInput
from growshell.home import Home
from growshell.storage import locked, read_record, write_record

PLACEHOLDER_MARK = "growshell-secret-"
SHORTEST = 4
"""A shorter value could not be scrubbed from replies without damaging them."""
LONGEST = 16384


@dataclass(frozen=True)
class Secret:
    name: str
    value: str = field(repr=False)
    hosts: Collection[str]


def placeholder(name: str) -> str:
    """The same in every home, and unchanged by URL, form and JSON encoding."""
    return f"{PLACEHOLDER_MARK}{name}-placeholder"


def set_secret(home: Home, name: str, value: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", name):
        # Not quoted back, since NAME=value is a likely mistake.
        raise BadInput("A secret's name has only letters, digits and underscores, like EXAMPLE_KEY.")
    value = value.strip()
    if not (SHORTEST <= len(value) <= LONGEST and value.isprintable()):
        raise BadInput(f"The value of {name} must be one line of {SHORTEST} to {LONGEST} characters. It was not saved.")
    with locked(home.state / "secrets.lock"):
        _save(home, _values(home) | {name: value})


def remove_secret(home: Home, name: str) -> None:
    with locked(home.state / "secrets.lock"):
        values = _values(home)
        if values.pop(name, None) is None:
            raise BadInput(f"There is no secret named {name}. The secrets are: {', '.join(sorted(values)) or 'none'}.")
        _save(home, values)


def secret_names(home: Home) -> list[str]:
    return sorted(_values(home))


def load_secret(home: Home, name: str, hosts: Collection[str]) -> Secret | None:
    value = _values(home).get(name)
    return None if value is None else Secret(name, value, tuple(hosts))


def _values(home: Home) -> dict[str, str]:
    return dict((read_record(home.state / "secrets.json") or {}).get("secrets", {}))


def _save(home: Home, values: dict[str, str]) -> None:
    write_record(home.state / "secrets.json", {"secrets": values})
