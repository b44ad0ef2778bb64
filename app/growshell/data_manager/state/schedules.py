"""The calls that are made at set times. They hold the user's values, so they are private state."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, NamedTuple

from cronsim import CronSim, CronSimError

from growshell.data_manager.state.database import Records, transaction
from growshell.data_manager.state.inbox import Held, find
from growshell.errors import BadInput
from growshell.home import Home
from growshell.storage import locked


class Schedule(NamedTuple):
    id: str
    cron: str
    capability: str
    function: str
    arguments: Mapping[str, Any]
    due: str
    """By the wall clock, with no zone: an hour that is repeated runs once, and one that is skipped runs late."""
    inbox: tuple[str, ...] = ()
    """What its runs have left there, oldest first."""

    @property
    def when(self) -> str:
        return CronSim(self.cron, datetime.fromisoformat(self.due)).explain()

    def is_due(self, now: datetime) -> bool:
        return datetime.fromisoformat(self.due) <= now


def next_time(cron: str, after: datetime) -> str:
    cause = "It needs five fields"
    try:
        if len(cron.split()) == 5:
            return next(CronSim(cron, after)).isoformat(" ", "minutes")
    except CronSimError as error:
        cause = str(error)
    except StopIteration:
        cause = "That day never comes"
    raise BadInput(
        f"{cron[:80]!r} is not a cron expression. {cause}. Give minute, hour, day, month and weekday, in quotes: "
        "'0 9 * * 1-5' is 9:00 on weekdays."
    )


def read_schedules(home: Home) -> dict[str, Schedule]:
    schedules = {}
    for schedule_id, record in Records(home, "schedule").all().items():
        schedule = Schedule(**record)
        schedules[schedule_id] = schedule._replace(inbox=tuple(schedule.inbox))
    return schedules


def latest_results(home: Home) -> list[tuple[Schedule, Held]]:
    """What the last run of each schedule gave, unless the user has dismissed it."""
    results = []
    for schedule in read_schedules(home).values():
        with suppress(BadInput, IndexError):
            held = find(home, schedule.inbox[-1])
            if held.kind == "result":
                results.append((schedule, held))
    return results


@contextmanager
def changing_schedules(home: Home) -> Iterator[dict[str, Schedule]]:
    """The schedules by id, kept from other processes, and saved as the block leaves them."""
    # A lock and no transaction: the block may wait for a process that is changing files and has yet to record that.
    with locked(home.state / "schedules.lock"):
        before = read_schedules(home)
        schedules = dict(before)
        yield schedules
        records = Records(home, "schedule")
        with transaction(home):
            for schedule_id in before.keys() - schedules.keys():
                records.delete(schedule_id)
            for schedule_id, schedule in schedules.items():
                if schedule != before.get(schedule_id):
                    records.put(schedule_id, schedule._asdict())
