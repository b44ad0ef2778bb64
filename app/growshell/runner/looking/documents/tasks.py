"""What the parser's sandbox is asked to do."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path

from growshell.runner.looking.description import Focus
from growshell.runner.looking.kinds import Kind


def describe(kind: Kind, file: Path, focus: Focus) -> tuple[str, str]:
    shape, content = import_module(f"{__package__}.{kind}").describe(file, focus)
    return shape, content


def first_lines(kind: Kind, file: Path, most: int) -> list[str]:
    return list(islice(_contents(kind, file), most))


def digests(files: Mapping[str, Kind]) -> dict[str, str]:
    found = {}
    for file, kind in files.items():
        with suppress(Exception):  # a parser may raise anything at a damaged file
            found[file] = digest(kind, Path(file))
    return found


def digest(kind: Kind, file: Path) -> str:
    state = hashlib.sha256(kind.encode())
    for line in _contents(kind, file):
        state.update(ascii(line).encode())
    return state.hexdigest()


def _contents(kind: Kind, file: Path) -> Iterator[str]:
    yield from import_module(f"{__package__}.{kind}").contents(file)
