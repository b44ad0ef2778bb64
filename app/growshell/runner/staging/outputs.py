"""Which files are a capability's own output, as it last wrote them. Writing over one loses nothing of the user's."""

import os

from growshell.data_manager.state.database import Records
from growshell.home import Home
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.changesets import ChangeSet
from growshell.runner.staging.stage import digest_of

REMEMBERED = 10_000
"""Outputs for each capability. Writing over an older one is asked about."""


def _records(home: Home) -> Records:
    return Records(home, "outputs")


def own_outputs(home: Home, changeset: ChangeSet) -> set[str]:
    """The paths at which it writes over such a file. Ask before it is applied."""
    overwriting = [change for change in changeset.files if change.writes and change.before]
    known = (_records(home).get(changeset.label) or {}) if overwriting else {}
    return {change.path for change in overwriting if _is_as_written(change, known.get(change.path))}


def _is_as_written(change: FileChange, digest: str | None) -> bool:
    if digest is None or not os.path.isfile(change.path) or not os.access(change.path, os.R_OK):
        return False
    return digest_of(change.path) == digest


def remember_outputs(home: Home, changeset: ChangeSet, own: set[str]) -> None:
    """A file of the user's that it read and edited stays the user's."""
    written = [change for change in changeset.files if change.writes]
    if not written:
        return
    known = _records(home).get(changeset.label) or {}
    for change in written:
        known.pop(change.path, None)
        if change.path in own or change.path not in changeset.edited:
            known[change.path] = change.digest
    _records(home).put(changeset.label, dict(list(known.items())[-REMEMBERED:]))
