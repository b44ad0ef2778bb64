"""Applying and undoing change sets, all or nothing, even if the process is killed or the power is cut.

The journal names the change set, and a progress file grows by a byte as each step begins and once more when all are
done. `truncate` grows it, since a file system journals a size in order with the renames, and written bytes later.
Files change first. Writing the data is the last act, so it decides whether recovery finishes or rolls back.
"""

import os
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.state.database import transaction
from growshell.data_manager.state.rows import digest_of
from growshell.errors import BadInput, StorageFailed
from growshell.home import Home
from growshell.runner.data import DataChange, change_data, data_digest, holding, read_data, write_data
from growshell.runner.staging.changesets import JOURNAL_FORMAT, ChangeSet, changing, forget, is_kept, journal_file, load
from growshell.runner.staging.conflicts import changed_since_applied, changed_since_preview, is_edited, later_overlap
from growshell.runner.staging.databases import refuse_open_databases
from growshell.runner.staging.history import Run, find_run, follow_data, remove_run, runs, save_run, too_many
from growshell.runner.staging.outputs import own_outputs, remember_outputs
from growshell.runner.staging.preview import Preview, losses, preview_of_undo, summary_of
from growshell.runner.staging.rows import without_change
from growshell.runner.staging.steps import Move, Step, plan
from growshell.storage import read_record, write_record


class Journal(NamedTuple):
    run: Run
    undoing: bool
    data_before: str = ""
    data_after: str = ""
    """Digests of the whole data."""
    own_outputs: tuple[str, ...] = ()


def _progress(home: Home) -> Path:
    return home.state / "journal.progress"


def _holding_data(home: Home, changeset: ChangeSet) -> AbstractContextManager[None]:
    return holding(home, changeset.data.name) if changeset.data else nullcontext()


def apply(home: Home, id: str, history: int, scheduled: bool = False) -> None:
    """Make exactly the changes that were kept, and let the last `history` change sets be undone.

    It takes the data lock itself, and the calling thread may already hold it. A change set that is out of date, or
    that fails, is discarded.
    """
    changeset = load(home, id)
    with _holding_data(home, changeset), changing(home):
        _settle(home)
        if find_run(home, id) or not is_kept(home, id):
            raise BadInput(f"Change {id} was already applied or rejected. Nothing more was changed.")
        try:
            refuse_open_databases(changeset.files)
            stale = changed_since_preview(home, changeset)
            if stale:
                raise BadInput(f"{stale} changed since the preview. Nothing was changed. Run the request again.")
        except BadInput:
            forget(home, id)
            raise
        own = own_outputs(home, changeset)
        # The earlier versions of a scheduled report would crowd out the user's files.
        lost = losses(changeset, own if scheduled else ())
        run = Run(
            id,
            changeset.label,
            time.time(),
            summary_of(changeset, "apply"),
            scheduled,
            data_name=changeset.data.name if changeset.data else "",
            kept_files=tuple(change.path for change in lost),
            kept_bytes=sum(change.before.size for change in lost if change.before),
        )
        _carry_out(home, changeset, Journal(run, undoing=False, own_outputs=tuple(own)))
        _trim(home, history)


def run_to_undo(home: Home, id: str | None = None) -> Run:
    """The run with that id, or else the user's own last one."""
    recover(home)
    known = runs(home)
    if id is not None:
        matching = [run for run in known if run.id == id]
        if not matching:
            raise BadInput(f"There is no run {id!r} to undo. `growshell undo --list` lists them.")
        return matching[0]
    own = [run for run in known if run.recent and not run.scheduled]
    if own:
        return own[-1]
    if known:
        raise BadInput("There is nothing to undo but scheduled or older runs. `growshell undo --list` lists them.")
    raise BadInput("There is nothing to undo.")


def undo(home: Home, id: str | None = None) -> Preview:
    """Reverse that run, or the user's own last one, unless that would overwrite something later."""
    changeset = load(home, run_to_undo(home, id).id)
    with _holding_data(home, changeset), changing(home):
        _settle(home)
        run = find_run(home, changeset.id)
        if not run:
            raise BadInput(f"Run {changeset.id} has just been undone. Nothing more was changed.")
        _refuse_conflicts(home, run, changeset)
        _carry_out(home, changeset, Journal(run, undoing=True))
    return preview_of_undo(changeset, "undone")


def recover(home: Home) -> None:
    """Finish or roll back what a killed process left half done."""
    if journal_file(home).exists():
        with changing(home):
            _settle(home)


def _refuse_conflicts(home: Home, run: Run, changeset: ChangeSet) -> None:
    later = later_overlap(home, run, changeset)
    if later:
        raise BadInput(
            f"Cannot undo {run.label}: a later run of {later.label} changed the same files. Nothing was changed. "
            f"Undo that first: growshell undo {later.id}"
        )
    refuse_open_databases(changeset.files)
    edited = changed_since_applied(home, run, changeset)
    if edited:
        way_out = (
            "`growshell undo --list` lists the runs since. "
            f"If a new version changed the rows, take that back first: growshell rollback {run.label}"
        )
        if changeset.files:
            way_out = f"Put it back as that run left it, or take the earlier versions from {changeset.folder}."
        raise BadInput(f"Cannot undo {run.label}: {edited} has changed since. Nothing was changed. {way_out}")


def _steps(changeset: ChangeSet, undoing: bool) -> list[Step]:
    steps = plan(changeset.files, changeset.folder)
    return [step.inverse() for step in reversed(steps)] if undoing else steps


def write_journal(home: Home, journal: Journal) -> None:
    write_record(journal_file(home), journal._asdict() | {"run": journal.run._asdict()}, JOURNAL_FORMAT)


def _carry_out(home: Home, changeset: ChangeSet, journal: Journal) -> None:
    change, restored = changeset.data, None
    if change:
        before = data_digest(home, change.name)
        if journal.undoing and _removes_rows(change):  # they go back to their places among the others
            restored = without_change(read_data(home, change.name), change)
        elif journal.undoing:
            change = DataChange(change.name, change.after, change.before)
        after = digest_of(change.after, digest_of(change.before, before)) if restored is None else digest_of(restored)
        journal = journal._replace(data_before=before, data_after=after)
    try:
        with _progress(home).open("wb", buffering=0) as progress:
            write_journal(home, journal)
            steps = _steps(changeset, journal.undoing)
            for number, step in enumerate(steps, 1):
                step.check()
                progress.truncate(number)
                step.take()
            progress.truncate(len(steps) + 1)
            os.fsync(progress.fileno())
        if change and restored is not None:
            write_data(home, change.name, restored)
        elif change:
            change_data(home, change)
    except OSError as error:
        _settle(home)
        verb, place = "undo" if journal.undoing else "apply", error.filename or home.state
        raise StorageFailed(
            f"Cannot {verb} {changeset.label}: {place}: {error.strerror}. Nothing was changed. Mend that and try again."
        ) from error
    except BaseException:
        _settle(home)
        raise
    _finish(home, changeset, journal)


def _removes_rows(change: DataChange) -> bool:
    return any(rows.keys() - change.after.get(table, {}).keys() for table, rows in change.before.items())


def _settle(home: Home) -> None:
    record = read_record(journal_file(home), JOURNAL_FORMAT)
    if not record:
        return
    journal = Journal(Run(**record.pop("run")), **record)
    changeset = load(home, journal.run.id)
    steps = _steps(changeset, journal.undoing)
    try:
        is_done = _progress(home).stat().st_size > len(steps)
        if is_done and journal.data_before != journal.data_after:
            is_done = data_digest(home, journal.run.data_name) != journal.data_before
        if is_done:
            _finish(home, changeset, journal)
        else:
            _roll_back(home, changeset, journal, steps)
    except OSError as error:
        raise StorageFailed(
            f"{changeset.label} is half done, and cannot be put right: {error.filename}: {error.strerror}. "
            f"Nothing is lost: displaced files are in {changeset.folder}. Mend that and try again."
        ) from error


def _roll_back(home: Home, changeset: ChangeSet, journal: Journal, steps: list[Step]) -> None:
    written = {change.source: change for change in changeset.files if change.writes}
    with _progress(home).open("r+b", buffering=0) as progress:
        for number in reversed(range(min(len(steps), progress.seek(0, os.SEEK_END)))):
            step = steps[number]
            ours = written.get(step.source) if isinstance(step, Move) else None
            # A file that the user edited after the kill stays where it is.
            if not (ours and ours.path == step.path and os.path.lexists(ours.path) and is_edited(ours)):
                step.take_back()
            progress.truncate(number)
    # After a power cut the count may be behind. What was displaced must still not go with the change set.
    for step in steps:
        if isinstance(step, Move) and not journal.undoing and Path(step.path).parent == changeset.folder:
            step.take_back()
    journal_file(home).unlink()
    if not journal.undoing:
        forget(home, changeset.id)


def _finish(home: Home, changeset: ChangeSet, journal: Journal) -> None:
    """Safe to repeat."""
    run = journal.run
    with transaction(home):
        if changeset.data:
            follow_data(home, run.data_name, journal.data_before, journal.data_after)
        if journal.undoing:
            remove_run(home, run.id)
        else:
            save_run(home, run._replace(data_digest=journal.data_after))
            remember_outputs(home, changeset, set(journal.own_outputs))
    journal_file(home).unlink()
    if journal.undoing:
        forget(home, run.id)


def _trim(home: Home, history: int) -> None:
    for run in too_many(runs(home), history):
        if run.kept_files:
            save_run(home, run._replace(recent=False))
        else:
            forget(home, run.id)
