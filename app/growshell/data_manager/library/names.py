"""Names for capabilities and topics that stay inside the library and shadow no other module."""

import itertools
import keyword
import re
import sys
import unicodedata
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path

MAX_LENGTH = 64
MAX_DEPTH = 4
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_RESERVED = frozenset(
    {
        *("config", "conftest", "setup", "sitecustomize", "usercustomize", "test", "tests"),
        *("growshell", "growshell_validators", "pytest", "requests", "tinydb", "tzdata"),
    }
)


def name_problem(name: str) -> str:
    """Why `name` cannot name a capability; empty if it can."""
    if not _NAME.fullmatch(name):
        return (
            f"{name[:MAX_LENGTH]!r} is not a module name: use lower-case letters, digits and _, and start with a letter"
        )
    if len(name) > MAX_LENGTH:
        return f"a name has at most {MAX_LENGTH} characters"
    if keyword.iskeyword(name):
        return f"{name!r} is a Python keyword"
    if name.startswith("test_"):
        return f"{name!r} would be taken for a file of tests"
    if name in sys.stdlib_module_names:
        return f"{name!r} would shadow a module of the standard library"
    if name in _RESERVED:
        return f"{name!r} is reserved"
    if _installed(name):
        return f"{name!r} would shadow an installed package"
    return ""


def topic_problem(topic: str) -> str:
    """Why `topic` cannot be a folder of the library; empty if it can."""
    parts = topic.split("/")
    if not all(_NAME.fullmatch(part) and len(part) <= MAX_LENGTH for part in parts):
        return f"{topic[:MAX_LENGTH]!r} is not a topic: use short folder names of lower-case letters, digits and _"
    return f"topics nest at most {MAX_DEPTH} deep" if len(parts) > MAX_DEPTH else ""


def safe_name(wanted: str, taken: Callable[[str], bool]) -> str:
    """The free, valid name that is nearest to `wanted`."""
    name = _slug(wanted.removesuffix(".py")) or "capability"
    if name[0].isdigit() or f"{name}_".startswith("test_"):
        name = f"do_{name}"
    if name_problem(name):
        name += "_tool"
    options = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(option for option in options if not name_problem(option) and not taken(option))


def safe_topic(wanted: str) -> str:
    parts = [slug for part in wanted.split("/") if (slug := _slug(part).lstrip("0123456789_"))]
    return "/".join(parts[:MAX_DEPTH]) or "general"


def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    return "_".join(words)[: MAX_LENGTH - 16].rstrip("_")  # room for a prefix, a suffix and a number


def _installed(name: str) -> bool:
    # Not all of sys.path: the working folder may hold the very file that is being added.
    return bool(PathFinder.find_spec(name, [path for path in sys.path if Path(path).name.endswith("-packages")]))
