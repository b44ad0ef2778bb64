"""Applying and undoing change sets, all or nothing, even if the process is killed.

The journal names the change set, and a progress file grows by a byte as each step begins and once more when all are
done. Files change first. Writing the data is the last act, so it decides whether recovery finishes or rolls back.
"""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from growshell.errors import BadInput, StorageFailed
from growshell.home import Home
from growshell.runner.data import DataChange, holding, read_data, write_data
from growshell.runner.sandbox.scratch import remove_tree
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.changesets import ChangeSet, applied, changing, load, save_applied
from growshell.runner.staging.preview import Preview, preview_of_undo
from growshell.runner.staging.scope import stamp_of
from growshell.runner.staging.stage import digest_of
from growshell.runner.staging.steps import Move, Step, plan
from growshell.storage import read_record, write_record

COARSEST_CLOCK_NS = 2 * 10**9
"""FAT keeps times to two seconds."""


class Transaction(NamedTuple):
    changeset: ChangeSet
    undoing: bool
    history: int = 0

    @property
    def steps(self) -> list[Step]:
        steps = plan(self.changeset.files, self.changeset.folder)
        return [step.inverse() for step in reversed(steps)] if self.undoing else steps

    @property
    def data(self) -> DataChange | None:
        data = self.changeset.data
        return DataChange(data.name, data.after, data.before) if data and self.undoing else data


def _journal(home: Home) -> Path:
    return home.state / "journal.json"


def _progress(home: Home) -> Path:
    return home.state / "journal.progress"


def _holding_data(home: Home, changeset: ChangeSet) -> AbstractContextManager[None]:
    return holding(home, changeset.data.name) if changeset.data else nullcontext()


def apply(home: Home, id: str, history: int) -> None:
    """Make exactly the changes that were kept, and let the last `history` change sets be undone.

    It takes the data lock itself, and the calling thread may already hold it. A change set that is out of date, or
    that fails, is discarded.
    """
    changeset = load(home, id)
    with _holding_data(home, changeset), changing(home):
        _settle(home)
        if id in applied(home) or not changeset.folder.exists():
            raise BadInput(f"Change {id} was already applied or rejected. Nothing more was changed.")
        stale = _changed_since_preview(home, changeset)
        if stale or changeset.is_empty:
            remove_tree(str(changeset.folder))
        if stale:
            raise BadInput(f"{stale} changed since the preview. Nothing was changed. Run the request again.")
        if not changeset.is_empty:
            _carry_out(home, Transaction(changeset, undoing=False, history=history))


def undo(home: Home) -> Preview:
    """Reverse the last change set that was applied, unless that would overwrite a later edit."""
    recover(home)
    while ids := applied(home):
        changeset = load(home, ids[-1])
        with _holding_data(home, changeset), changing(home):
            _settle(home)
            if applied(home)[-1:] != ids[-1:]:
                continue
            if edited := _changed_since_applied(home, changeset):
                raise BadInput(
                    f"Cannot undo {changeset.label}: {edited} has changed since. Nothing was changed. "
                    f"Put it back as that run left it, or take the earlier versions from {changeset.folder}."
                )
            _carry_out(home, Transaction(changeset, undoing=True))
            return preview_of_undo(changeset)
    raise BadInput("There is nothing to undo.")


def recover(home: Home) -> None:
    """Finish or roll back what a killed process left half done."""
    if _journal(home).exists():
        with changing(home):
            _settle(home)


def _changed_since_preview(home: Home, changeset: ChangeSet) -> str:
    if changeset.data and read_data(home, changeset.data.name) != changeset.data.before:
        return f"The data of {changeset.data.name}"
    expected = changeset.inputs | {change.origin: change.before for change in changeset.files if change.before}
    for change in changeset.files:
        if change.path not in expected and os.path.lexists(change.path) and not _is_same_file(change):
            return change.path
    return _relinked(changeset) or next((path for path, stamp in expected.items() if stamp_of(path) != stamp), "")


def _is_same_file(change: FileChange) -> bool:
    """Whether a move only changes letter case, on a file system that ignores it."""
    return change.path.casefold() == change.source.casefold() and stamp_of(change.path) == change.before


def _relinked(changeset: ChangeSet) -> str:
    """A folder that has become a link would lead the changes somewhere that nobody approved."""
    folders = {path.rpartition("/")[0] or "/" for change in changeset.files for path in (change.origin, change.path)}
    ours = {change.path for change in changeset.files if change.kind in ("create_folder", "delete_folder")}
    return next((folder for folder in sorted(folders - ours) if os.path.realpath(folder) != folder), "")


def _changed_since_applied(home: Home, changeset: ChangeSet) -> str:
    if changeset.data and read_data(home, changeset.data.name) != changeset.data.after:
        return f"the data of {changeset.data.name}"
    return _relinked(changeset) or next((change.path for change in changeset.files if _is_edited(change)), "")


def _is_edited(change: FileChange) -> bool:
    if change.writes:
        is_readable = (
            os.path.isfile(change.path) and not os.path.islink(change.path) and os.access(change.path, os.R_OK)
        )
        return not is_readable or digest_of(change.path) != change.digest
    if change.kind not in ("move", "attributes") or not change.before or change.before.is_folder:
        return False
    now, mtime_ns = stamp_of(change.path), change.before.mtime_ns if change.mtime_ns is None else change.mtime_ns
    return not now or now.size != change.before.size or abs(now.mtime_ns - mtime_ns) > COARSEST_CLOCK_NS


def _carry_out(home: Home, transaction: Transaction) -> None:
    changeset, undoing, history = transaction
    try:
        with _progress(home).open("wb", buffering=0) as progress:
            write_record(_journal(home), {"id": changeset.id, "undoing": undoing, "history": history})
            for step in transaction.steps:
                step.check()
                progress.write(b".")
                step.take()
            progress.write(b".")
        if data := transaction.data:
            write_data(home, data.name, data.after)
    except OSError as error:
        _settle(home)
        verb, place = "undo" if undoing else "apply", error.filename or home.state
        raise StorageFailed(
            f"Cannot {verb} {changeset.label}: {place}: {error.strerror}. Nothing was changed. Mend that and try again."
        ) from error
    except BaseException:
        _settle(home)
        raise
    _finish(home, transaction)


def _settle(home: Home) -> None:
    if not (journal := read_record(_journal(home))):
        return
    transaction = Transaction(load(home, journal["id"]), journal["undoing"], journal["history"])
    steps, data = transaction.steps, transaction.data
    try:
        if _progress(home).stat().st_size > len(steps) and (not data or read_data(home, data.name) != data.before):
            _finish(home, transaction)
        else:
            _roll_back(home, transaction, steps)
    except OSError as error:
        raise StorageFailed(
            f"{transaction.changeset.label} is half done, and cannot be put right: {error.filename}: {error.strerror}. "
            f"Nothing is lost: displaced files are in {transaction.changeset.folder}. Mend that and try again."
        ) from error


def _roll_back(home: Home, transaction: Transaction, steps: list[Step]) -> None:
    changeset = transaction.changeset
    written = {change.source: change for change in changeset.files if change.writes}
    with _progress(home).open("r+b", buffering=0) as progress:
        for number in reversed(range(min(len(steps), progress.seek(0, os.SEEK_END)))):
            step = steps[number]
            ours = written.get(step.source) if isinstance(step, Move) else None
            # A file that the user edited after the kill stays where it is.
            if not (ours and ours.path == step.path and os.path.lexists(ours.path) and _is_edited(ours)):
                step.take_back()
            progress.truncate(number)
    _journal(home).unlink()
    if not transaction.undoing:
        remove_tree(str(changeset.folder))


def _finish(home: Home, transaction: Transaction) -> None:
    id = transaction.changeset.id
    ids = [*(other for other in applied(home) if other != id), id]
    kept = ids[:-1] if transaction.undoing else ids[-max(transaction.history, 1) :]
    save_applied(home, kept)
    _journal(home).unlink()
    for old in set(ids) - set(kept):
        remove_tree(str(transaction.changeset.folder.with_name(old)))
