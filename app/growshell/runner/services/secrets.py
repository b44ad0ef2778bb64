"""Secrets, kept in private state. Code is given a placeholder, and only the broker ever holds a value."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from growshell.data_manager.state.database import Records
from growshell.errors import BadInput
from growshell.home import Home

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
    _records(home).put(name, {"value": value})


def remove_secret(home: Home, name: str) -> None:
    if not _records(home).delete(name):
        raise BadInput(f"There is no secret named {name}. The secrets are: {', '.join(secret_names(home)) or 'none'}.")


def secret_names(home: Home) -> list[str]:
    return sorted(_records(home).all())


def load_secret(home: Home, name: str, hosts: Collection[str]) -> Secret | None:
    record = _records(home).get(name)
    return Secret(name, record["value"], tuple(hosts)) if record else None


def _records(home: Home) -> Records:
    return Records(home, "secret")
