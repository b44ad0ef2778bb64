"""The mark that ends a commit's message, and ties the commit to the private state that belongs with it."""

import re

from growshell.data_manager.library.repository import Library

_MARK = re.compile(r"^Change: ([0-9a-f]{16})$", re.MULTILINE)


def with_mark(message: str, mark: str) -> str:
    return f"{message}\n\nChange: {mark}"


def mark_in(message: str) -> str:
    """Empty if there is none."""
    marks = _MARK.findall(message)
    return marks[-1] if marks else ""


def is_committed(library: Library, mark: str) -> bool:
    if not (library.root / ".git").exists():
        return False
    return bool(library.git("rev-list", "--max-count=1", f"--grep=^Change: {mark}$", "--ignore-missing", "HEAD", "--"))
