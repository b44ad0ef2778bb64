"""The PEP 723 header, in which a module asks for packages, hosts and secrets."""

import json
import re

from growshell.data_manager.index.entries import Needs
from growshell.errors import BadInput

_OPEN, _CLOSE = "# /// script", "# ///"


def read_needs(source: str) -> Needs:
    lines = source.split("\n")
    block = _block(lines)
    if not block:
        return Needs()
    import tomllib

    try:
        header = tomllib.loads("\n".join(lines[number][2:].rstrip("\r") for number in block[1:-1]))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _malformed(f"it is not TOML: {error}") from error
    tools = header.get("tool", {})
    ours = tools.get("growshell", {}) if isinstance(tools, dict) else None
    if not isinstance(ours, dict):
        raise _malformed("[tool.growshell] must be a table")
    if unknown := sorted(ours.keys() - {"hosts", "secrets"}):
        raise _malformed(f"[tool.growshell] takes hosts and secrets, not {unknown[0]!r}")
    return Needs(
        _texts(header, "dependencies", r"[A-Za-z0-9][ -~]*", "package requirements"),
        _texts(ours, "hosts", r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?", "`name` or `name:port`"),
        _texts(ours, "secrets", r"[A-Za-z_][A-Za-z0-9_]*", "names of environment variables"),
    )


def with_needs(source: str, needs: Needs) -> str:
    """`source` with a header that asks for exactly `needs`, in place of any that it had."""
    lines = source.split("\n")
    ours = [
        f"# {key} = {_toml(values)}" for key, values in [("hosts", needs.hosts), ("secrets", needs.secrets)] if values
    ]
    table = ["# [tool.growshell]", *ours] if ours else []
    header = [_OPEN, f"# dependencies = {_toml(needs.packages)}", *table, _CLOSE] if needs else []
    block = _block(lines)
    start = block.start if block else int(source.startswith("#!"))
    lines[start : start + len(block)] = header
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


def _toml(values: tuple[str, ...]) -> str:
    return json.dumps(values, ensure_ascii=False)


def _malformed(reason: str) -> BadInput:
    return BadInput(f"The module's `{_OPEN}` header is malformed: {reason}. Mend the header, or remove it.")
