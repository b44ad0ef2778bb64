"""What the app looks at every few seconds, off the UI's thread."""

from typing import NamedTuple

from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.pins import read_pins
from growshell.data_manager.state.schedules import latest_results
from growshell.data_manager.state.tasks import QueuedTask, all_tasks
from growshell.errors import GrowshellError
from growshell.front import Front
from growshell.home import Home
from growshell.models.choice import describe_model
from growshell.settings import load_settings


class Pulse(NamedTuple):
    model: str
    needs_model: bool = False
    """Whether none has been chosen, and the default has yet to be downloaded."""
    waiting: int = 0
    problem: str = ""
    tasks: tuple[QueuedTask, ...] = ()


def read_pulse(home: Home) -> Pulse:
    try:
        settings = load_settings(home)
        choice, waiting = describe_model(home, settings), len(all_held(home))
        tasks = tuple(all_tasks(home))
    except (GrowshellError, OSError) as error:
        return Pulse("something is wrong: try /doctor", problem=str(error))
    if not choice.ready and not settings.model:
        return Pulse("no model yet", True, waiting, tasks=tasks)
    return Pulse(f"{choice.name} · {choice.endpoint or 'embedded'}", False, waiting, tasks=tasks)


def has_home_screen(home: Home) -> bool:
    try:
        return bool(read_pins(home) or latest_results(home))
    except (GrowshellError, OSError):  # the pulse tells of it
        return False


def revive_tasks(home: Home) -> None:
    if any(task.state in ("waiting", "running") for task in all_tasks(home)):
        from growshell.evolution.tasks import queue

        queue.revive_tasks(home)


def run_schedules(home: Home, front: Front) -> None:
    from growshell.runner.schedules import run_due
    from growshell.runner.startup import open_shell

    run_due(open_shell(home, front))
