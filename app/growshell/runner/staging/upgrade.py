"""Taking in the change sets, undo history and journal that growshell used to keep in files of their own.

The migration of the home has gathered them in one folder. Each step here is safe to interrupt and repeat.
"""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.state.database import transaction
from growshell.data_manager.state.inbox import hold
from growshell.data_manager.state.rows import digest_of
from growshell.errors import StorageFailed
from growshell.front import Question
from growshell.home import Home
from growshell.runner.data import DataChange
from growshell.runner.staging.changesets import ChangeSet, changing, file_change, folder_of, is_kept, journal_file, save
from growshell.runner.staging.history import Run, follow_data, save_run
from growshell.runner.staging.inputs import Inputs, data_as_input
from growshell.runner.staging.journal import Journal, write_journal
from growshell.runner.staging.preview import summary_of
from growshell.runner.staging.rows import touched_rows
from growshell.runner.staging.scope import Stamp
from growshell.runner.values import to_stored
from growshell.storage import read_record

_DAMAGE = (StorageFailed, ValueError, KeyError, TypeError, AttributeError)


class _Earlier(NamedTuple):
    changeset: ChangeSet
    run: Run
    data_before: str
    """The digest of the whole data. That of the data afterwards is in the run."""


def take_in_earlier_changes(home: Home, folder: Path) -> None:
    with changing(home):
        if not folder.exists():
            return
        earlier = {}
        for file in folder.glob("changes/*.json"):
            try:
                earlier[file.stem] = _read(home, file)
            except _DAMAGE:
                _set_aside(home, file)
        applied = _field(home, folder / "undo.json", "applied", list) or []
        if not any(is_kept(home, id) for id in earlier):
            _store(home, earlier, [id for id in applied if id in earlier])
        half_done = _field(home, folder / "journal.json", "id", str)
        if half_done in earlier and not journal_file(home).exists():
            undoing = _field(home, folder / "journal.json", "undoing", bool)
            write_journal(home, _journal(earlier[half_done], bool(undoing)))
        shutil.rmtree(folder)


def _field(home: Home, file: Path, name: str, kind: type) -> Any:
    try:
        record = read_record(file)
        if record is None:
            return None
        if isinstance(record[name], kind):
            return record[name]
    except _DAMAGE:
        pass
    _set_aside(home, file)
    return None


def _read(home: Home, file: Path) -> _Earlier:
    record = read_record(file) or {}
    id, label = file.stem, record["label"]
    vault = folder_of(home, id)
    files = tuple(file_change(vault, *fields) for fields in record["files"])
    inputs = Inputs({path: Stamp(*stamp) for path, stamp in record["inputs"].items()}, {}, {})
    name, data, data_before, data_after = "", None, "", ""
    if record["data"]:
        name, before, after = record["data"]
        whole = DataChange(name, to_stored(before), to_stored(after))
        data, data_before, data_after = touched_rows(whole), digest_of(whole.before), digest_of(whole.after)
        inputs = inputs._replace(data={name: data_as_input(data_before, whole.before)})
    edited = frozenset(change.path for change in files if change.kind == "modify")
    changeset = ChangeSet(id, label, vault, files, data, inputs, edited)
    displaced = [change for change in files if change.kind in ("delete", "replace", "modify")]
    run = Run(
        id,
        label,
        file.stat().st_mtime,
        summary_of(changeset, "apply"),
        data_name=name,
        data_digest=data_after,
        kept_files=tuple(change.path for change in displaced),
        kept_bytes=sum(change.before.size for change in displaced if change.before),
    )
    return _Earlier(changeset, run, data_before)


def _store(home: Home, earlier: dict[str, _Earlier], applied: list[str]) -> None:
    with transaction(home):
        for each in earlier.values():
            save(home, each.changeset)
        for id in applied:
            _, run, data_before = earlier[id]
            if run.data_name:
                follow_data(home, run.data_name, data_before, run.data_digest)
            save_run(home, run)


def _journal(earlier: _Earlier, undoing: bool) -> Journal:
    if undoing:
        return Journal(earlier.run, undoing, earlier.run.data_digest, earlier.data_before)
    return Journal(earlier.run, undoing, earlier.data_before, earlier.run.data_digest)


def _set_aside(home: Home, file: Path) -> None:
    kept = home.state / "damaged" / file.name
    kept.parent.mkdir(exist_ok=True)
    text = (
        f"An earlier growshell's record of changes was damaged, so they cannot be undone. It is kept as {kept}. "
        f"The files that were deleted or overwritten are still in {home.state / 'changes'}."
    )
    hold(home, "result", Question(text, (), approvable=False), {})
    file.replace(kept)
