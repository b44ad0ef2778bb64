"""A commit and the private state that belongs with it, changed together or not at all.

The new private files are first written into a home of their own, inside the real one's state. The commit carries a
mark. If that mark is in the history they are renamed into place, and otherwise thrown away.
"""

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence

from growshell.data_manager.library.repository import Library
from growshell.home import Home
from growshell.storage import read_record, write_record

_MARK = re.compile(r"^Change: ([0-9a-f]{16})$", re.MULTILINE)


def mark_in(message: str) -> str:
    return "".join(_MARK.findall(message)[-1:])


def land(
    home: Home,
    library: Library,
    files: Mapping[str, bytes | None],
    message: str,
    write_state: Callable[[Home, str], Sequence[str]],
) -> None:
    """Commit `files`, if there are any, with the state.

    `write_state` is given a home to write to and the commit's mark, and returns the paths of the state to delete.
    Whoever changes a capability's data this way is holding it.
    """
    draft, mark = _draft(home), os.urandom(8).hex()
    with library.writing():
        finish_landing(home)
        try:
            deleted = write_state(draft, mark)
            write_record(draft.root / "intent.json", {"mark": mark if files else None, "deleted": deleted})
            if files:
                library.commit(files, f"{message}\n\nChange: {mark}")
        finally:
            finish_landing(home)


def finish_landing(home: Home) -> None:
    """Wait out, finish or undo a landing that is under way or was interrupted. Safe to interrupt and repeat."""
    draft, library = _draft(home), Library(home)
    if not draft.root.exists():
        return
    with library.writing():
        if intent := read_record(draft.root / "intent.json"):
            if intent["mark"] is None or _is_committed(library, intent["mark"]):
                for file in list(draft.state.rglob("*.json")):
                    place = home.state / file.relative_to(draft.state)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    file.replace(place)
                for path in intent["deleted"]:
                    (home.state / path).unlink(missing_ok=True)
            (draft.root / "intent.json").unlink()
        if draft.root.exists():
            shutil.rmtree(draft.root)


def _draft(home: Home) -> Home:
    return Home(home.state / "landing")


def _is_committed(library: Library, mark: str) -> bool:
    if not (library.root / ".git").exists():
        return False
    return bool(library.git("rev-list", "--max-count=1", f"--grep=^Change: {mark}$", "--ignore-missing", "HEAD", "--"))
