"""A package as one text, so that all that handles a module's source handles a package's.

The text is its `__init__.py`, followed by the other files as comments. So it is valid Python, whose header and
definitions are the package's own. A folder of tests follows a test file in the same way.
"""

import base64
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

INIT = "__init__.py"
_START, _FILE, _ENCODED, _LINE = "#|=| files", "#|>| ", "#|%| ", "#|:|"
_PATH = re.compile(r"(?:[\w-][\w. -]*/)*[\w-][\w. -]*")
_NOT_IN_A_COMMENT = re.compile(rb"[\0\r]")


class Bundle(NamedTuple):
    main: str
    files: dict[str, bytes]
    """By their paths in the folder."""


def is_bundle(text: str) -> bool:
    return text.startswith(f"{_START}\n") or f"\n{_START}\n" in text


def can_hold(path: str) -> bool:
    return bool(_PATH.fullmatch(path))


def packed(main: str, files: Mapping[str, bytes]) -> str:
    lines = [_START]
    for path, content in sorted(files.items()):
        text = content.decode(errors="replace")
        if text.encode() == content and not _NOT_IN_A_COMMENT.search(content):
            lines += [_FILE + path, *(_LINE + line for line in text.split("\n"))]
        else:
            lines += [_ENCODED + path, _LINE + base64.b64encode(content).decode()]
    ending = "\n" if main and not main.endswith("\n") else ""
    return main + ending + "\n".join(lines) + "\n"


def unpacked(text: str) -> Bundle:
    """A plain module has no files. Code that was added after the comments belongs to the main file."""
    if not is_bundle(text):
        return Bundle(text, {})
    main: list[str] = []
    sections: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        if line.startswith((_FILE, _ENCODED)) and can_hold(line[len(_FILE) :]):
            sections.append((line, []))
        elif line.startswith(_LINE) and sections:
            sections[-1][1].append(line.removeprefix(_LINE))
        elif line != _START:
            main.append(line)
    files = {}
    for heading, lines in sections:
        content = "\n".join(lines).encode()
        files[heading[len(_FILE) :]] = base64.b64decode(content + b"==") if heading.startswith(_ENCODED) else content
    return Bundle("\n".join(main), files)


def readable(text: str) -> str:
    """For a reader: each file as it is, under its path."""
    main, files = unpacked(text)
    return main + "".join(f"\n\n# ---- {path}\n\n{each.decode(errors='replace')}" for path, each in files.items())


def module_at(package: str, path: str) -> str:
    """The dotted name of a package's file."""
    return ".".join([package, *path.removesuffix(".py").split("/")]).removesuffix(".__init__")


def modules_of(name: str, source: str) -> dict[str, str]:
    """The source of each module, by its dotted name."""
    main, files = unpacked(source)
    parts = {module_at(name, path): content for path, content in files.items() if path.endswith(".py")}
    folders = {part.rsplit(".", depth)[0] for part in parts for depth in range(1, part.count(".") + 1)}
    texts = {part: content.decode("utf-8-sig", "replace") for part, content in parts.items()}
    return dict.fromkeys(folders, "") | texts | {name: main}


def packages_of(name: str, source: str) -> set[str]:
    """Those of its modules that are folders."""
    paths = [INIT, *unpacked(source).files] if is_bundle(source) else []
    return {module_at(name, path) for path in paths if path.endswith(INIT)}


def with_each_module(source: str, change: Callable[[str], str]) -> str:
    """A module, a package or a folder of tests, with `change` made to each of its Python files."""
    if not is_bundle(source):
        return change(source)
    main, files = unpacked(source)
    modules = {path: content.decode("utf-8-sig", "replace") for path, content in files.items() if path.endswith(".py")}
    return packed(change(main), files | {path: change(text).encode() for path, text in modules.items()})
