"""The PEP 723 header, in which a module asks for what it needs, and declares its screen."""

import json
import re
from collections.abc import Mapping
from typing import Any

from growshell.data_manager.index.entries import Needs
from growshell.errors import BadInput

_OPEN, _CLOSE = "# /// script", "# ///"
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_OUR_KEYS = ("hosts", "secrets", "programs", "model", "sentences", "screen")


def read_needs(source: str) -> Needs:
    header, ours = _read(source)
    if not isinstance(ours.get("model", False), bool):
        raise _malformed("model must be true or false")
    return Needs(
        _texts(header, "dependencies", r"[A-Za-z0-9][ -~]*", "package requirements"),
        _texts(ours, "hosts", r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?", "`name` or `name:port`"),
        _texts(ours, "secrets", r"[A-Za-z_][A-Za-z0-9_]*", "names of environment variables"),
        _texts(ours, "programs", r"[A-Za-z0-9][A-Za-z0-9._+-]*", "names of programs, with no folder"),
        ours.get("model", False),
    )


def declared(source: str, key: str) -> object:
    """What [tool.growshell] has under that key, or None."""
    return _read(source)[1].get(key)


def with_needs(source: str, needs: Needs) -> str:
    """`source` with a header that asks for exactly `needs`."""
    ours = _read(source)[1] | needs._asdict()
    return _with_header(source, needs.packages, ours)


def with_header_of(original: str, source: str) -> str:
    """`source`, which has no header, under that of `original`."""
    lines = original.split("\n")
    return "".join(f"{lines[number]}\n" for number in _block(lines)) + source


def with_declared(source: str, key: str, value: object) -> str:
    """`source` with that value under [tool.growshell]. An empty one removes the key."""
    header, ours = _read(source)
    if (ours.get(key) or None) == (value or None):
        return source
    return _with_header(source, header.get("dependencies", ()), ours | {key: value})


def _read(source: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The whole header, and its [tool.growshell]."""
    lines = source.split("\n")
    block = _block(lines)
    if not block:
        return {}, {}
    import tomllib

    try:
        header = tomllib.loads("\n".join(lines[number][2:].rstrip("\r") for number in block[1:-1]))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _malformed(f"it is not TOML: {error}") from error
    tools = header.get("tool", {})
    ours = tools.get("growshell", {}) if isinstance(tools, dict) else None
    if not isinstance(ours, dict):
        raise _malformed("[tool.growshell] must be a table")
    if unknown := sorted(ours.keys() - set(_OUR_KEYS)):
        raise _malformed(f"[tool.growshell] takes {', '.join(_OUR_KEYS)}, not {unknown[0]!r}")
    return header, ours


def _with_header(source: str, packages: object, ours: Mapping[str, Any]) -> str:
    toml = []
    own_keys = {key: ours[key] for key in _OUR_KEYS if ours.get(key) and key != "screen"}
    for name, table in (("tool.growshell", own_keys), ("tool.growshell.screen", ours.get("screen"))):
        if table:
            toml += [f"[{name}]", *(line for key, value in table.items() for line in _assignment(key, value))]
    if toml or packages:
        toml.insert(0, f"dependencies = {_toml(packages)}")
    lines = source.split("\n")
    block = _block(lines)
    start = block.start if block else int(source.startswith("#!"))
    lines[start : start + len(block)] = [_OPEN, *(f"# {line}" for line in toml), _CLOSE] if toml else []
    return "\n".join(lines)


def _block(lines: list[str]) -> range:
    """The numbers of the header's lines, its two fences included."""
    starts = [number for number, line in enumerate(lines) if line.rstrip("\r") == _OPEN]
    if not starts:
        return range(0)
    if len(starts) > 1:
        raise _malformed("there is more than one")
    for number in range(starts[0] + 1, len(lines)):
        line = lines[number].rstrip("\r")
        if line == _CLOSE:
            return range(starts[0], number + 1)
        if line != "#" and not line.startswith("# "):
            break
    raise _malformed(f"no `{_CLOSE}` line closes it")


def _texts(table: dict[str, object], key: str, pattern: str, wanted: str) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(
        isinstance(text, str) and re.fullmatch(pattern, text) for text in values
    ):
        raise _malformed(f"{key} must be a list of {wanted}")
    return tuple(dict.fromkeys(values))


def _assignment(key: str, value: object) -> list[str]:
    """A list of tables gets a line for each, so that a diff shows which one changed."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [f"{key} = [", *(f"  {_toml(item)}," for item in value), "]"]
    return [f"{key} = {_toml(value)}"]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = [f"{key if _BARE_KEY.fullmatch(key) else _toml(key)} = {_toml(item)}" for key, item in value.items()]
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def _malformed(reason: str) -> BadInput:
    return BadInput(f"The module's `{_OPEN}` header is malformed: {reason}. Mend the header, or remove it.")
