"""Letting go of deleted and overwritten files, by age and size, and only some days after the user was told."""

import time
from datetime import date

from growshell.data_manager.state.database import transaction
from growshell.data_manager.state.inbox import hold
from growshell.front import Question
from growshell.home import Home
from growshell.runner.staging.changesets import changing, forget
from growshell.runner.staging.history import DAY_SECONDS, WARNING_DAYS, Run, runs, save_run, too_old_or_large
from growshell.runner.staging.preview import LISTED, count, more, printable
from growshell.settings import Settings


def expire(home: Home, settings: Settings) -> tuple[str, ...]:
    """Returns the warning, if there is one. It also waits in the inbox, since nobody may be watching."""
    with changing(home):
        known = runs(home)
        for run in known:
            if run.goes_at is not None and run.goes_at <= time.time():
                forget(home, run.id)
        going = too_old_or_large(known, settings.undo_days, settings.undo_mb * 2**20)
        if not going:
            return ()
        goes_at = time.time() + WARNING_DAYS * DAY_SECONDS
        warning = _warning(going, goes_at)
        with transaction(home):
            hold(home, "result", warning, {})
            for run in going:
                save_run(home, run._replace(goes_at=goes_at))
    return (warning.text,)


def _warning(going: list[Run], goes_at: float) -> Question:
    lines = [printable(f"{path}: growshell undo {run.id}") for run in going for path in run.kept_files]
    text = (
        f"From {date.fromtimestamp(goes_at)}, growshell will drop its last copy of "
        f"{count(len(lines), 'deleted or overwritten file')}, such as {printable(going[0].kept_files[0])}. "
        f"To get that back: growshell undo {going[0].id}"
    )
    return Question(text, (), "\n".join([*lines[:LISTED], *more(len(lines) - LISTED, "files")]), approvable=False)
