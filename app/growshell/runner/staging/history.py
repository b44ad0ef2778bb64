"""The runs that can be undone, and how long each is kept."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from growshell.data_manager.state.database import Records
from growshell.home import Home

DAY_SECONDS = 24 * 3600
WARNING_DAYS = 7
"""How long the last copy of a file stays after the user was told that it will go."""


class Run(NamedTuple):
    id: str
    """That of its change set."""
    label: str
    time: float
    summary: str
    scheduled: bool = False
    data_name: str = ""
    data_digest: str = ""
    """The data as the latest run or undo left it. If it differs, something else rewrote it, such as a migration."""
    kept_files: tuple[str, ...] = ()
    """Deleted and overwritten files of which it may hold the last copy."""
    kept_bytes: int = 0
    recent: bool = True
    """Whether it is among the last `undo_history` runs. Any other is kept only for its files."""
    goes_at: float | None = None
    """When it will be forgotten, once the user has been told."""


def _records(home: Home) -> Records:
    return Records(home, "run")


def runs(home: Home) -> list[Run]:
    """Oldest first."""
    return [Run(**record) for record in _records(home).all().values()]


def find_run(home: Home, id: str) -> Run | None:
    record = _records(home).get(id)
    return Run(**record) if record else None


def save_run(home: Home, run: Run) -> None:
    _records(home).put(run.id, run._asdict())


def remove_run(home: Home, id: str) -> None:
    _records(home).delete(id)


def follow_data(home: Home, name: str, old_digest: str, new_digest: str) -> None:
    """A run or an undo has changed the data. The runs that could be undone before still can be."""
    for run in runs(home):
        if (run.data_name, run.data_digest) == (name, old_digest):
            save_run(home, run._replace(data_digest=new_digest))


def too_many(all_runs: Iterable[Run], most: int) -> list[Run]:
    """The user's own runs and scheduled ones are counted apart, so that neither pushes out the other."""
    recent = [run for run in all_runs if run.recent]
    own = [run for run in recent if not run.scheduled]
    scheduled = [run for run in recent if run.scheduled]
    return own[:-most] + scheduled[:-most]


def too_old_or_large(all_runs: Iterable[Run], days: float, most_bytes: int) -> list[Run]:
    """Runs whose files should go, and of which the user has not been told. The oldest go first."""
    staying = [run for run in all_runs if run.goes_at is None]
    total = sum(run.kept_bytes for run in staying)
    going = []
    for run in staying:
        if not run.recent and (total > most_bytes or time.time() - run.time > days * DAY_SECONDS):
            going.append(run)
            total -= run.kept_bytes
    return going
