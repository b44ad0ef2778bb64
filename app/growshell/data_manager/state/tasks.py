"""The queue of long work, and how far each part of a build has come."""

import fcntl
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput
from growshell.home import Home

MOST_ENDED = 50
State = Literal["waiting", "running", "stopped", "done", "declined", "cancelled"]
NodeState = Literal["waiting", "planning", "delegating", "writing", "testing", "accepted", "failed"]


class QueuedTask(NamedTuple):
    id: str
    kind: str
    name: str
    """Of the capability."""
    inputs: Mapping[str, Any]
    """All that the work needs, so that it does not depend on the user's files staying as they are."""
    budget: int
    """Tokens, for each time that it is started or resumed."""
    approves_all: bool
    time: float
    state: State = "waiting"
    note: str = ""
    tokens: int = 0
    failing: Sequence[str] = ()
    """The user's tests that still fail."""
    trials: int = 0
    """What an improvement has spent."""
    finalist: str = ""
    """The variant that it has begun to put to the untouched cases."""

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "declined", "cancelled")


class Node(NamedTuple):
    """One module of a package, as a piece of work."""

    module: str
    objective: str
    functions: Sequence[Mapping[str, Any]] = ()
    """Those to write or change, as the manager stated them."""
    uses: Sequence[str] = ()
    """The siblings that it imports, and so waits for."""
    shown: Sequence[str] = ()
    """Further files that its worker is shown."""
    manages: bool = False
    state: NodeState = "waiting"
    attempt: int = 0
    problems: Sequence[str] = ()
    """Why the last attempt failed."""
    tests: int = 0
    tokens: int = 0

    @property
    def depth(self) -> int:
        return self.module.count(".")

    @property
    def parent(self) -> str:
        return self.module.rpartition(".")[0]


def _tasks(home: Home) -> Records:
    return Records(home, "task")


def _inputs(home: Home) -> Records:
    """Apart, since they may be large and the app reads the tasks every few seconds."""
    return Records(home, "task inputs")


def all_tasks(home: Home) -> list[QueuedTask]:
    """Oldest first, without their inputs."""
    return [QueuedTask(**record) for record in _tasks(home).all().values()]


def find_task(home: Home, wanted: str) -> QueuedTask:
    """By its id, or the latest for a capability of that name."""
    for task in reversed(all_tasks(home)):
        if wanted in (task.id, task.name):
            return QueuedTask(**task._asdict() | {"inputs": _inputs(home).get(task.id) or {}})
    raise BadInput(f"There is no task {wanted!r}. `growshell tasks` lists them.")


def add_task(home: Home, task: QueuedTask) -> None:
    with transaction(home) as database:
        _inputs(home).put(task.id, task.inputs)
        _tasks(home).put(task.id, task._replace(inputs={})._asdict())
        for old in [each for each in all_tasks(home) if each.has_ended][:-MOST_ENDED]:
            _tasks(home).delete(old.id)
            _inputs(home).delete(old.id)
            database.execute("DELETE FROM records WHERE kind = ?", [f"node of {old.id}"])
            lock_file(home, old.id).unlink(missing_ok=True)


def update_task(home: Home, id: str, **changes: object) -> None:
    """A task that has been cancelled stays so."""
    with transaction(home):
        record = _tasks(home).get(id) or {}
        _tasks(home).put(id, record | changes | ({"state": "cancelled"} if record["state"] == "cancelled" else {}))


def is_cancelled(home: Home, id: str) -> bool:
    return (_tasks(home).get(id) or {}).get("state") == "cancelled"


def nodes_of(home: Home, id: str) -> dict[str, Node]:
    return {module: Node(**record) for module, record in Records(home, f"node of {id}").all().items()}


def save_nodes(home: Home, id: str, nodes: Sequence[Node]) -> None:
    with transaction(home):
        for node in nodes:
            Records(home, f"node of {id}").put(node.module, node._asdict())


def lock_file(home: Home, id: str) -> Path:
    """Whoever works on the task holds it."""
    return home.state / "tasks" / f"{id}.lock"


def has_worker(home: Home, id: str) -> bool:
    try:
        with lock_file(home, id).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


def state_in_words(home: Home, task: QueuedTask) -> str:
    return "interrupted" if task.state == "running" and not has_worker(home, task.id) else task.state
