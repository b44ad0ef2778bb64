"""Telling a mistyped input folder from an output. Neither exists yet, so the call must show which it is.

This runs beside the capability's code, in the sandbox or in an exported script.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

_LISTING = (
    "os.listdir",
    "os.scandir",
    "os.walk",
    "glob.glob",
    "pathlib.Path.glob",
    "pathlib.Path.rglob",
    "pathlib.Path.walk",
)


class NoSuchFolder(Exception):
    pass


def call_checking_folders(call: Callable[[], object], arguments: Iterable[object]) -> object:
    """The result of `call`, with an iterator run to its end. Raises NoSuchFolder if an input folder is missing."""
    missing = _MissingPaths(arguments)
    try:
        result = call()
        if isinstance(result, Iterator):
            result = list(result)
    finally:
        missing.check_listed()
    missing.check_result(result)
    return result


class _MissingPaths:
    """Watches, for the rest of the process, the paths among `arguments` that do not exist."""

    def __init__(self, arguments: Iterable[object]) -> None:
        given = [os.fspath(path) for path in _paths(arguments)]
        self._missing = [path for path in given if not os.path.lexists(path)]
        self._all_missing = len(self._missing) == len(given)
        self._listed: set[str] = set()
        if self._missing:
            sys.addaudithook(self._on_event)

    def check_listed(self) -> None:
        """A folder that the code looked into, and did not make, was meant as an input."""
        for path in self._missing:
            if path in self._listed and not os.path.lexists(path):
                raise NoSuchFolder(f"There is no such folder: {path}")

    def check_result(self, result: object) -> None:
        """So was one for which the code, with no other path to work on, wrote nothing and found nothing."""
        if not self._all_missing or any(map(os.path.lexists, self._missing)) or not _is_empty(result):
            return
        for path in self._missing:
            if not os.path.splitext(path)[1]:
                raise NoSuchFolder(f"There is no such folder: {path}")

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _LISTING and isinstance(arguments[0], str | bytes | os.PathLike):
            listed = os.path.join(os.fsdecode(arguments[0]), "")
            self._listed.update(path for path in self._missing if listed.startswith(os.path.join(path, "")))


def _paths(values: Iterable[object]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, Path):
            yield value
        elif isinstance(value, list | tuple | set):
            yield from _paths(value)


def _is_empty(result: object) -> bool:
    """False is an answer, as to whether a path exists, and None is what a function with only effects gives."""
    if isinstance(result, dict):
        return all(map(_is_empty, result.values()))
    if isinstance(result, tuple):
        return all(map(_is_empty, result))
    return type(result) in (int, float, str, list, set) and not result
