"""A SQLite database and its side files change as one thing, and only while no other program has it open."""

import os
from collections.abc import Iterable, Sequence

from growshell.errors import BadInput
from growshell.runner.staging.changes import FileChange, blocked
from growshell.runner.staging.protocol import LOG_SUFFIXES, SIDE_SUFFIXES
from growshell.runner.staging.scope import Scope, Stamp, stamp_of
from growshell.runner.staging.sqlite_files import database_of, is_database, open_elsewhere

_DISPLACING = ("modify", "replace", "delete", "move")


def with_side_files(changes: Sequence[FileChange], scope: Scope) -> tuple[FileChange, ...]:
    """Side files move with their database, and go when it is rewritten or deleted, whatever the code did to them."""
    side_files = dict(scope.side_files)
    for change in changes:
        if change.kind == "replace" and is_database(change.path):
            side_files.update(_side_files_of(change.path))
    displaced = {change.origin: change for change in changes if change.kind in _DISPLACING}
    result = []
    for change in changes:
        if _is_left_over(change, scope):
            continue
        if change.origin in side_files:
            if database_of(change.origin) in displaced:
                continue
            if change.kind in _DISPLACING and change.origin.endswith(LOG_SUFFIXES) and side_files[change.origin].size:
                raise blocked(f"would part {change.origin} from its database, which needs what is in it")
        result.append(change)
    taken = {change.path for change in result}
    for path, stamp in side_files.items():
        database = displaced.get(database_of(path))
        if database and database.kind == "move":
            target = database.path + path.removeprefix(database.source)
            if target in taken or (os.path.lexists(target) and database_of(target) not in displaced):
                raise blocked(f"would move {database.source} to where {target} is in the way of its side file")
            result.append(FileChange("move", target, path, stamp))
        elif database:
            result.append(FileChange("delete", path, "", stamp))
    return tuple(sorted(result, key=lambda change: change.path))


def _side_files_of(database: str) -> dict[str, Stamp]:
    stamps = {database + suffix: stamp_of(database + suffix) for suffix in SIDE_SUFFIXES}
    return {path: stamp for path, stamp in stamps.items() if stamp}


def _is_left_over(change: FileChange, scope: Scope) -> bool:
    """Whether it is a new side file that only a connection to one of the user's databases needed."""
    if not change.writes or not change.path.endswith(SIDE_SUFFIXES):
        return False
    database = database_of(change.path)
    if database not in scope.originals or not is_database(database):
        return False
    if change.path.endswith(LOG_SUFFIXES) and _starts_with_content(change.source):
        raise blocked(f"left {database} in the middle of a change")
    return True


def _starts_with_content(path: str) -> bool:
    """SQLite may keep a journal that it has finished with, and then fills its start with zeros."""
    with open(path, "rb") as file:
        return any(file.read(8))


def refuse_open_databases(changes: Iterable[FileChange]) -> None:
    """A program that has one open would go on with the old file, and write its side files beside the new."""
    paths = {path for change in changes if change.kind in _DISPLACING or change.writes for path in change.paths}
    busy = open_elsewhere([path for path in sorted(map(str, paths)) if is_database(path)])
    if busy:
        raise BadInput(f"Another program has the database {busy[0]} open. Nothing was changed. Close it and try again.")
