"""Change sets: one run's changes to files and data, kept in the home until they are discarded or too old to undo."""

import os
import stat
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput, StorageFailed
from growshell.home import Home
from growshell.runner.data import DataChange
from growshell.runner.sandbox.scratch import remove_tree
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.history import find_run, remove_run
from growshell.runner.staging.inputs import Inputs, Stamps, data_read, read_on
from growshell.runner.staging.protocol import Use
from growshell.runner.staging.rows import touched_rows
from growshell.runner.staging.scope import Stamp
from growshell.runner.staging.stage import Stage, digest_of
from growshell.runner.staging.steps import copy_owner, move
from growshell.storage import locked, read_record

ABANDONED_SECONDS = 3600
JOURNAL_FORMAT = 2


class ChangeSet(NamedTuple):
    id: str
    label: str
    folder: Path
    """Holds its new content and, once it is applied, what it displaced."""
    files: tuple[FileChange, ...]
    data: DataChange | None
    """Only the rows that it touches."""
    inputs: Inputs
    edited: frozenset[str] = frozenset()
    """Files that it read and then changed."""

    @property
    def is_empty(self) -> bool:
        return not self.files and self.data is None


def _records(home: Home) -> Records:
    return Records(home, "changeset")


def new_stage_folder(home: Home) -> Path:
    """A place for `stage`. Stages that killed processes left behind are cleared away."""
    stages = home.state / "stages"
    stages.mkdir(exist_ok=True)
    for left in stages.iterdir():
        with suppress(FileNotFoundError, PermissionError, ValueError):
            try:
                os.kill(int(left.name.partition("-")[0]), 0)
            except ProcessLookupError:
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    remove_tree(str(left))
    return stages / f"{os.getpid()}-{os.urandom(4).hex()}"


def folder_of(home: Home, id: str) -> Path:
    if not id.isalnum():
        raise _unknown(id)
    return home.state / "changes" / id


def _unknown(id: str) -> BadInput:
    return BadInput(f"No change {id!r} is waiting. Run the request again.")


def keep(
    home: Home, label: str, stage: Stage | None, data: DataChange | None, tables: Stamps | None = None
) -> ChangeSet:
    """Store what a run changed, if anything, and remove its stage. Raises CapabilityFailed if it is out of bounds.

    `data` is given even if it was only read, by a caller that is `holding` it. It may leave out the rows that stay
    the same. `tables` are the files that were read into the arguments.
    """
    id = os.urandom(6).hex()
    folder = folder_of(home, id)
    try:
        files: tuple[FileChange, ...] = ()
        inputs, edited = Inputs({}, {}, {}), frozenset[str]()
        changes = stage.changes() if stage else ()
        if stage and changes:
            folder.mkdir(parents=True)
            files = tuple(_held(change, folder, number) for number, change in enumerate(changes))
            inputs = read_on(stage)
            modified = frozenset(change.path for change in files if change.kind == "modify")
            edited = modified & stage.uses[Use.READ]
        inputs = inputs._replace(files={**inputs.files, **(tables or {})})
        if data:
            inputs = inputs._replace(data={data.name: data_read(home, data.name)})
            data = touched_rows(data._replace(after=stage.outside(data.after)) if stage else data)
        changeset = ChangeSet(id, label, folder, files, data, inputs, edited)
        if not changeset.is_empty:
            save(home, changeset)
    except BaseException as error:
        remove_tree(str(folder))
        if isinstance(error, OSError):
            raise StorageFailed(
                f"Cannot keep the changes in {folder}: {error.strerror}. Nothing was changed."
            ) from error
        raise
    finally:
        if stage:
            stage.remove()
    return changeset


def _held(change: FileChange, folder: Path, number: int) -> FileChange:
    """New content leaves the stage, and takes on the mode, owner and extended attributes of what it replaces."""
    if not change.writes:
        return change
    held = str(folder / f"new-{number}")
    move(change.source, held)
    written = os.stat(held)
    if change.before:
        import shutil

        shutil.copystat(change.path, held)
        copy_owner(change.path, held)
        os.utime(held, ns=(written.st_atime_ns, written.st_mtime_ns))
    os.chmod(held, stat.S_IMODE(change.before.mode) if change.before else written.st_mode & 0o777)
    with open(held, "rb") as file:
        os.fsync(file.fileno())
    return change._replace(source=held, digest=digest_of(held))


def save(home: Home, changeset: ChangeSet) -> None:
    record = {
        "label": changeset.label,
        "files": changeset.files,
        "data": changeset.data,
        "inputs": changeset.inputs._asdict(),
        "edited": sorted(changeset.edited),
    }
    _records(home).put(changeset.id, record)


def load(home: Home, id: str) -> ChangeSet:
    folder = folder_of(home, id)
    record = _records(home).get(id)
    if not record:
        raise _unknown(id)
    files = tuple(file_change(folder, *fields) for fields in record["files"])
    data = DataChange(*record["data"]) if record["data"] else None
    inputs = Inputs.from_record(record["inputs"])
    return ChangeSet(id, record["label"], folder, files, data, inputs, frozenset(record["edited"]))


def is_kept(home: Home, id: str) -> bool:
    return _records(home).get(id) is not None


def file_change(folder: Path, kind: Any, path: str, source: str, before: list[int] | None, *rest: Any) -> FileChange:
    change = FileChange(kind, path, source, Stamp(*before) if before else None, *rest)
    return change._replace(source=str(folder / os.path.basename(source))) if change.writes else change


def changing(home: Home) -> AbstractContextManager[None]:
    """The lock under which change sets are applied, undone and discarded. A data lock is taken before it."""
    return locked(home.state / "changes.lock")


def journal_file(home: Home) -> Path:
    """It exists while a change set is half applied or half undone."""
    return home.state / "journal.json"


def forget(home: Home, id: str) -> None:
    """Remove a change set and all that it holds. The caller is `changing`."""
    folder = folder_of(home, id)
    with transaction(home):
        remove_run(home, id)
        _records(home).delete(id)
    remove_tree(str(folder))


def discard(home: Home, id: str) -> None:
    """Forget a change set that was not applied. The user's files are not touched."""
    with changing(home):
        journal = read_record(journal_file(home), JOURNAL_FORMAT)
        if not find_run(home, id) and not (journal and journal["run"]["id"] == id):
            forget(home, id)
