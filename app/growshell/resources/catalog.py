"""Which resources there are, what growshell ships for each, and where a library keeps its own."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal

from growshell.settings import defaults

Kind = Literal["prompt", "role", "settings", "workflow"]

FOLDER = "_harness/v1"
"""Its last part is the version of the format."""
PREFIX = "harness/"
"""Tells a resource from a capability of the same name."""
PROMPTS = ("decide", "candidate", "repair", "tests", "compute", "app", "revise", "manager", "improve", "role")
"""The others check an answer or measure a model, and so stay as they are shipped."""
SEARCH, SHORTLIST, WORKFLOW = "search", "shortlist", "workflow"
SETTINGS = {SEARCH: ("candidates", "test_sets", "rounds", "roles", "new_role_every"), SHORTLIST: ("least_listed",)}
_ROLE = re.compile(r"(coder|tester)\.[a-z][a-z0-9_]{0,29}")
_SUFFIXES = {"prompt": ".txt", "role": ".txt", "settings": ".json", "workflow": ".py"}


def kind_of(name: str) -> Kind | None:
    """None if it is no resource's name. A library may add roles of its own."""
    if name in PROMPTS:
        return "prompt"
    if _ROLE.fullmatch(name):
        return "role"
    if name in SETTINGS:
        return "settings"
    return "workflow" if name == WORKFLOW else None


@cache
def _shipped_roles() -> dict[str, str]:
    roles: dict[str, str] = json.loads(Path(__file__).with_name("roles.json").read_bytes())
    return roles


def shipped_names() -> list[str]:
    return [*PROMPTS, *_shipped_roles(), *SETTINGS, WORKFLOW]


def shipped(name: str) -> str:
    """Empty for a role that only a library has."""
    match kind_of(name):
        case "prompt":
            from growshell.prompts import prompt_text

            return prompt_text(name)
        case "settings":
            return json.dumps({key: defaults()[key] for key in SETTINGS[name]}, indent=2) + "\n"
        case "workflow":
            return Path(__file__).with_name("workflow.py").read_text(encoding="utf-8")
    return _shipped_roles()[name] + "\n" if name in _shipped_roles() else ""


def path_of(name: str) -> str:
    return f"{FOLDER}/{name}{_SUFFIXES[kind_of(name) or 'prompt']}"


def name_at(path: str) -> str:
    """The resource that a file of the library overrides; empty if there is none."""
    name = path.removeprefix(f"{FOLDER}/").rpartition(".")[0]
    return name if kind_of(name) and path_of(name) == path else ""


def as_override(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
