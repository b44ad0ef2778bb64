"""Change sets: one run's changes to files and data, kept in the home until they are discarded or too old to undo."""

import os
import stat
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from growshell.errors import BadInput, StorageFailed
from growshell.home import Home
from growshell.runner.data import DataChange
from growshell.runner.sandbox.scratch import remove_tree
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.scope import Stamp
from growshell.runner.staging.stage import Stage, digest_of
from growshell.runner.staging.steps import copy_owner, move
from growshell.storage import locked, read_record, write_record

__all__ = ["ChangeSet", "DataChange", "applied", "changing", "discard", "keep", "load", "new_stage_folder"]

ABANDONED_SECONDS = 3600


class ChangeSet(NamedTuple):
    id: str
    label: str
    folder: Path
    """Holds its record, its new content and, once it is applied, what it displaced."""
    files: tuple[FileChange, ...]
    data: DataChange | None
    inputs: dict[str, Stamp]
    """The files that the user named one by one, from which the changes were computed."""

    @property
    def is_empty(self) -> bool:
        return not self.files and self.data is None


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


def keep(home: Home, label: str, stage: Stage | None, data: DataChange | None) -> ChangeSet:
    """Store what a run changed, and remove its stage. Raises CapabilityFailed if a change is out of bounds."""
    id = os.urandom(6).hex()
    folder = folder_of(home, id)
    try:
        folder.mkdir(parents=True)
        files = tuple(_held(change, folder, number) for number, change in enumerate(stage.changes() if stage else ()))
        if data and stage:
            data = data._replace(after=stage.outside(data.after))
        data = data if data and data.before != data.after else None
        named = {path: stage.scope.originals.get(path) for path in stage.scope.named} if stage and files else {}
        inputs = {path: stamp for path, stamp in named.items() if stamp and not stamp.is_folder}
        write_record(folder / "changeset.json", {"label": label, "files": files, "data": data, "inputs": inputs})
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
    return ChangeSet(id, label, folder, files, data, inputs)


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


def load(home: Home, id: str) -> ChangeSet:
    folder = folder_of(home, id)
    if not (record := read_record(folder / "changeset.json")):
        raise _unknown(id)
    files = tuple(_file_change(folder, *fields) for fields in record["files"])
    inputs = {path: Stamp(*stamp) for path, stamp in record["inputs"].items()}
    return ChangeSet(id, record["label"], folder, files, record["data"] and DataChange(*record["data"]), inputs)


def _file_change(folder: Path, kind: Any, path: str, source: str, before: list[int] | None, *rest: Any) -> FileChange:
    change = FileChange(kind, path, source, Stamp(*before) if before else None, *rest)
    return change._replace(source=str(folder / os.path.basename(source))) if change.writes else change


def changing(home: Home) -> AbstractContextManager[None]:
    """The lock under which change sets are applied, undone and discarded. A data lock is taken before it."""
    return locked(home.state / "changes.lock")


def applied(home: Home) -> list[str]:
    """The ids of the change sets that can be undone, oldest first."""
    record = read_record(home.state / "undo.json")
    return record["applied"] if record else []


def save_applied(home: Home, ids: list[str]) -> None:
    write_record(home.state / "undo.json", {"applied": ids})


def discard(home: Home, id: str) -> None:
    """Forget a change set that was not applied. The user's files are not touched."""
    with changing(home):
        journal = read_record(home.state / "journal.json")
        if id not in applied(home) and not (journal and journal["id"] == id):
            remove_tree(str(folder_of(home, id)))
