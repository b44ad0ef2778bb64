"""A commit and the private state that belongs with it, changed together or not at all.

Git cannot take part in a transaction, so the private changes are first stored as an intent, and the commit carries the
intent's mark. If that mark is in the history the intent is carried out, and otherwise it is dropped.
"""

import os
from collections.abc import Callable, Mapping, Sequence

from growshell.data_manager.library.marks import is_committed, with_mark
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.database import Records, Write, apply, transaction
from growshell.home import Home


def land(
    home: Home,
    library: Library,
    files: Mapping[str, bytes | None],
    message: str,
    prepare: Callable[[Home, str], Sequence[Write]],
) -> None:
    """Commit `files`, if there are any, with the private state.

    `prepare` is given a draft home and the commit's mark, and returns the records to write. Capabilities' data is in
    files, which it writes into the draft home. Whoever changes a capability's data this way is holding it.
    """
    draft = _draft(home)
    mark = os.urandom(8).hex()
    with library.writing():
        finish_landing(home)
        try:
            draft.root.mkdir()
            writes = prepare(draft, mark)
            Records(home, "landing").put("intent", {"mark": mark if files else None, "writes": writes})
            if files:
                library.commit(files, with_mark(message, mark))
        finally:
            finish_landing(home)


def finish_landing(home: Home) -> None:
    """Wait out, finish or undo a landing that is under way or was interrupted. Safe to interrupt and repeat."""
    draft = _draft(home)
    if not draft.root.exists():
        return
    library = Library(home)
    intents = Records(home, "landing")
    with library.writing():
        intent = intents.get("intent")
        if intent and (intent["mark"] is None or is_committed(library, intent["mark"])):
            _move_files(draft, home)
            with transaction(home):
                for write in intent["writes"]:
                    apply(home, Write(*write))
                intents.delete("intent")
        elif intent:
            intents.delete("intent")
        if draft.root.exists():
            import shutil

            shutil.rmtree(draft.root)


def _draft(home: Home) -> Home:
    """It exists from before the intent is stored until after it is deleted."""
    return Home(home.state / "incoming")


def _move_files(draft: Home, home: Home) -> None:
    for file in list(draft.state.rglob("*.json")):
        place = home.state / file.relative_to(draft.state)
        place.parent.mkdir(parents=True, exist_ok=True)
        file.replace(place)
