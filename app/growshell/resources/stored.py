"""A library's overrides, as they are now and as they have been."""

from contextlib import suppress
from typing import NamedTuple

from growshell.data_manager.library.repository import Commit, Library
from growshell.resources.catalog import FOLDER, as_override, kind_of, name_at, path_of


class Revision(NamedTuple):
    number: int
    """From 1. What growshell ships is version 0."""
    commit: Commit
    text: str
    """Empty if it took the override away."""


def read_overrides(library: Library) -> dict[str, str]:
    """As the files are now, unchecked. One that overrides nothing stands under its path."""
    overrides = {}
    with suppress(FileNotFoundError, NotADirectoryError):
        for file in sorted((library.root / FOLDER).iterdir()):
            path = f"{FOLDER}/{file.name}"
            content = library.read(path)
            if content is not None and not file.name.startswith("."):
                overrides[name_at(path) or path] = as_override(content)
    return overrides


def revisions(library: Library, name: str) -> list[Revision]:
    """Oldest first."""
    path = path_of(name)
    commits = enumerate(reversed(library.log([path])), 1)
    return [Revision(number, each, as_override(library.read_at(each.id, path) or b"")) for number, each in commits]


def edited_by_hand(library: Library) -> dict[str, str]:
    """The overrides whose files differ from what is committed. One that was deleted has no text."""
    head, now = library.head(), read_overrides(library)
    files = library.contents(library.blobs(head, FOLDER)) if head else {}
    then = {name_at(path): as_override(content) for path, content in files.items()}
    return {name: now.get(name, "") for name in {**then, **now} if kind_of(name) and now.get(name) != then.get(name)}
