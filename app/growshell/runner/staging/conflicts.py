"""Whether a change set can still be applied, or undone, without overriding something that happened since."""

import os

from growshell.home import Home
from growshell.runner.data import packed_data, unpacked
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.changesets import ChangeSet, load
from growshell.runner.staging.history import Run, runs
from growshell.runner.staging.rows import is_intact
from growshell.runner.staging.scope import stamp_of
from growshell.runner.staging.sqlite_files import has_log, is_database
from growshell.runner.staging.stage import digest_of

COARSEST_CLOCK_NS = 2 * 10**9
"""FAT keeps times to two seconds."""


def changed_since_preview(home: Home, changeset: ChangeSet) -> str:
    """The name of something that it read or would change, and that is no longer as it was."""
    expected = {change.origin: change.before for change in changeset.files if change.before}
    for change in changeset.files:
        if change.path not in expected and os.path.lexists(change.path) and not _is_same_file(change):
            return change.path
    for path, stamp in expected.items():
        if stamp_of(path) != stamp:
            return path
    for change in changeset.files:
        if change.before and _has_new_log(change.origin, changeset):
            return change.origin
    return _relinked(changeset) or changeset.inputs.first_changed(home)


def changed_since_applied(home: Home, run: Run, changeset: ChangeSet) -> str:
    """The name of something that it changed, and that is no longer as it left it."""
    if changeset.data:
        data = packed_data(home, run.data_name)
        if data.digest != run.data_digest or not is_intact(changeset.data, unpacked(data)):
            return f"the data of {run.data_name}"
    for change in changeset.files:
        if is_edited(change) or _has_new_log(change.path, changeset):
            return change.path
    return _relinked(changeset)


def later_overlap(home: Home, run: Run, changeset: ChangeSet) -> Run | None:
    """The latest run after this one that touched one of its paths."""
    paths = _paths(changeset)
    for later in reversed(runs(home) if paths else []):
        if later.id == run.id:
            break
        if not paths.isdisjoint(_paths(load(home, later.id))):
            return later
    return None


def _paths(changeset: ChangeSet) -> set[str]:
    return {path for change in changeset.files for path in (change.origin, change.path)}


def _has_new_log(path: str, changeset: ChangeSet) -> bool:
    """Another program wrote to the database, and what it wrote is still in a side file."""
    if not (has_log(path) and is_database(path)):
        return False
    moving = [change for change in changeset.files if path + "-wal" in (change.origin, change.path)]
    moving += [change for change in changeset.files if path + "-journal" in (change.origin, change.path)]
    return not any(change.kind == "move" or stamp_of(change.origin) == change.before for change in moving)


def _is_same_file(change: FileChange) -> bool:
    """Whether a move only changes letter case, on a file system that ignores it."""
    return change.path.casefold() == change.source.casefold() and stamp_of(change.path) == change.before


def _relinked(changeset: ChangeSet) -> str:
    """A folder that has become a link would lead the changes somewhere that nobody approved."""
    folders = {path.rpartition("/")[0] or "/" for change in changeset.files for path in (change.origin, change.path)}
    ours = {change.path for change in changeset.files if change.kind in ("create_folder", "delete_folder")}
    return next((folder for folder in sorted(folders - ours) if os.path.realpath(folder) != folder), "")


def is_edited(change: FileChange) -> bool:
    if change.writes:
        is_readable = (
            os.path.isfile(change.path) and not os.path.islink(change.path) and os.access(change.path, os.R_OK)
        )
        return not is_readable or digest_of(change.path) != change.digest
    if change.kind not in ("move", "attributes") or not change.before or change.before.is_folder:
        return False
    now, mtime_ns = stamp_of(change.path), change.before.mtime_ns if change.mtime_ns is None else change.mtime_ns
    return not now or now.size != change.before.size or abs(now.mtime_ns - mtime_ns) > COARSEST_CLOCK_NS
