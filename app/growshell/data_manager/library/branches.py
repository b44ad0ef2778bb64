"""Branches that hold work in progress. They share no commit with the library's own, and are never checked out."""

from collections.abc import Mapping

from growshell.data_manager.library.commits import initialise, store_objects
from growshell.data_manager.library.repository import Library


def tip_of(library: Library, branch: str) -> str | None:
    if not (library.root / ".git").exists():
        return None
    return library.git("rev-list", "--max-count=1", "--ignore-missing", f"refs/heads/{branch}", "--").decode().strip()


def commit_to(library: Library, branch: str, files: Mapping[str, bytes | None], message: str) -> None:
    with library.writing():
        initialise(library.root)
        made = store_objects(library, tip_of(library, branch) or None, files, message)
        library.git("update-ref", f"refs/heads/{branch}", made)


def files_on(library: Library, branch: str) -> dict[str, bytes]:
    tip = tip_of(library, branch)
    return library.contents(library.blobs(tip)) if tip else {}


def delete_branch(library: Library, branch: str) -> None:
    if tip_of(library, branch):
        with library.writing():
            library.git("update-ref", "-d", f"refs/heads/{branch}")
