"""What a run read. Its changes were computed from that, so they hold only while it stays the same."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from growshell.home import Home
from growshell.runner.data import data_digest, table_names
from growshell.runner.staging.protocol import LOG_SUFFIXES, Use
from growshell.runner.staging.scope import Stamp, ancestors, digest_of_names, stamp_of
from growshell.runner.staging.sqlite_files import is_database
from growshell.runner.staging.stage import Stage

Stamps = Mapping[str, Stamp | None]
"""By path. None stands for a path at which there was nothing."""


class Inputs(NamedTuple):
    files: Stamps
    listings: Mapping[str, str]
    """The digest of the names in each folder."""
    data: Mapping[str, str]
    """The digest of a capability's data, by its name."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Inputs":
        files = {path: Stamp(*stamp) if stamp else None for path, stamp in record["files"].items()}
        return cls(files, record["listings"], record["data"])

    def first_changed(self, home: Home) -> str:
        """Its name, or nothing if all are as they were."""
        for name, digest in self.data.items():
            if data_read(home, name) != digest:
                return f"The data of {name}"
        for path, stamp in self.files.items():
            if not _is_same(path, stamp, _current(path)):
                return path
        for folder, digest in self.listings.items():
            if not os.path.isdir(folder) or digest_of_names(os.listdir(folder)) != digest:
                return f"What is in {folder}"
        return ""


def _is_same(path: str, before: Stamp | None, now: Stamp | None) -> bool:
    if before and now and before.is_folder:
        return now.is_folder  # what is in it counts only if it was listed
    if path.endswith(LOG_SUFFIXES) and not (before and before.size) and not (now and now.size):
        return True  # a program that only reads a database makes an empty log
    return before == now


def stamps_of_tables(tables: Iterable[Path]) -> Stamps:
    """For the files that are read into rows. One may be named with its sheet, as in `book.xlsx#March`."""
    stamps = {}
    for table in map(str, tables):
        while "#" in table and not os.path.lexists(table):
            table = table.rpartition("#")[0]
        for path in (table, os.path.realpath(table)):
            stamp = stamp_of(path)
            if stamp and stat.S_ISREG(stamp.mode):
                stamps[path] = stamp
    return stamps


def read_on(stage: Stage) -> Inputs:
    """Where reads cannot be seen, everything that could have been read counts."""
    scope, uses = stage.scope, stage.uses
    walked = scope.named if stage.is_native else uses[Use.WALKED]
    beneath = set()
    if walked:
        beneath = {path for path in scope.originals if path in walked or not walked.isdisjoint(ancestors(path))}
    opened = uses[Use.READ] | beneath | scope.named
    files = {}
    # Resolving a staged path looks at the stage's own folders, which may lie beside a named file.
    looked = {path for path in uses[Use.LOOKED] if not scope.is_hidden(path)}
    for path in opened | looked:
        files[path] = scope.originals.get(path) if scope.is_named(path) else _current(path)
    for path in opened:
        target = os.path.realpath(path) if os.path.islink(path) else path
        if target in scope.originals:
            files[target] = scope.originals[target]
        if is_database(target):
            files.update({target + suffix: scope.side_files.get(target + suffix) for suffix in LOG_SUFFIXES})
    listed = uses[Use.LISTED] | beneath
    return Inputs(files, {folder: scope.listings[folder] for folder in listed & scope.listings.keys()}, {})


def _current(path: str) -> Stamp | None:
    """The code may have asked about any path, even one that is too long or closed to the user."""
    return stamp_of(path) if os.path.lexists(path) else None


def data_read(home: Home, name: str) -> str:
    """All that a run could learn from a capability's data, as `Inputs` keeps it."""
    return data_as_input(data_digest(home, name), table_names(home, name))


def data_as_input(digest: str, tables: Iterable[str]) -> str:
    return f"{digest} {sorted(tables)!a}"
