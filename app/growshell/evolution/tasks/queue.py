"""Starting a task, working on it, and what each way of stopping means for it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from growshell.data_manager.library.branches import delete_branch
from growshell.data_manager.state.tasks import (
    QueuedTask,
    add_task,
    all_tasks,
    find_task,
    has_worker,
    is_cancelled,
    lock_file,
    update_task,
)
from growshell.errors import BadInput, BudgetSpent, Cancelled, Declined, GrowshellError, Waiting
from growshell.evolution.redevelop.rewrite import redevelop
from growshell.evolution.tasks.package import DeadEnd, Overtaken, Unfinished, branch_of, build_package
from growshell.home import Home
from growshell.models.usage import Meter
from growshell.outcome import Outcome
from growshell.shell import Shell
from growshell.storage import locked

_LOOK_SECONDS = 0.5


class Kind(NamedTuple):
    name: str
    work: Callable[[Shell, QueuedTask], Outcome]
    final: tuple[type[GrowshellError], ...] = (Declined, BadInput)
    """The errors that end it. After any other it can be resumed."""


BUILD = Kind("build", build_package, (DeadEnd,))
REDEVELOP = Kind("redevelop", redevelop)


def start_task(
    shell: Shell, kind: Kind, name: str, inputs: Mapping[str, Any], budget: int | None = None, background: bool = False
) -> Outcome:
    """The same one, asked for again, goes on where it stopped."""
    for other in all_tasks(shell.home):
        if other.name == name and not other.has_ended:
            if (other.kind, other.inputs) == (kind.name, inputs):
                update_task(shell.home, other.id, budget=budget or other.budget)
                return resume_task(shell, kind, other, background)
            raise BadInput(
                f"The task {other.id} for {name} is not finished. "
                f"Go on with `growshell tasks resume {other.id}`, or end it with `growshell tasks cancel {other.id}`."
            )
    budget = budget or shell.settings.task_token_budget
    task = QueuedTask(f"t{os.urandom(3).hex()}", kind.name, name, inputs, budget, shell.approves_all, time.time())
    add_task(shell.home, task)
    return resume_task(shell, kind, task, background)


def resume_task(shell: Shell, kind: Kind, task: QueuedTask, background: bool) -> Outcome:
    if task.has_ended or has_worker(shell.home, task.id):
        raise BadInput(f"The task {task.id} for {task.name} is {task.state}, so there is nothing to resume.")
    if not (background or shell.detaches_tasks):
        return work_on(shell, kind, task)
    update_task(shell.home, task.id, state="waiting", note="")
    detach(shell.home, task)
    told = f"The task {task.id} for {task.name} goes on in the background. To follow it: growshell tasks show {task.id}"
    return Outcome("done", task.name, result=told)


def detach(home: Home, task: QueuedTask) -> None:
    """In a process that outlives this one."""
    words = [
        "tasks",
        "resume",
        task.id,
        "--in-turn",
        "--home",
        str(home.root),
        *(["--yes"] if task.approves_all else []),
    ]
    nothing = subprocess.DEVNULL
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "growshell", *words],
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
    )
    threading.Thread(target=worker.wait, daemon=True).start()


def revive_tasks(home: Home) -> None:
    """Start again those that a kill or a restart of the machine left without a process."""
    for task in all_tasks(home):
        if task.state in ("waiting", "running") and not has_worker(home, task.id):
            detach(home, task)


def cancel_task(shell: Shell, task: QueuedTask) -> None:
    if task.has_ended:
        raise BadInput(f"The task {task.id} is {task.state} already.")
    update_task(shell.home, task.id, state="cancelled")
    with locked(lock_file(shell.home, task.id)):
        delete_branch(shell.library, branch_of(task))


def work_on(shell: Shell, kind: Kind, task: QueuedTask, in_turn: bool = False) -> Outcome:
    """Tasks that are `in_turn` run one at a time."""
    with ExitStack() as stack:
        stack.enter_context(locked(lock_file(shell.home, task.id)))
        stack.enter_context(_watching_for_cancel(shell, task))
        while in_turn and _is_another_ahead(shell.home, task):
            shell.front.cancel.check()
            time.sleep(_LOOK_SECONDS)
        task = find_task(shell.home, task.id)
        if task.has_ended:
            raise BadInput(f"The task {task.id} is {task.state} already.")
        worker = Shell(shell.home, shell.front, shell.settings)
        worker.is_task, worker.meter = True, Meter(task.budget)
        update_task(shell.home, task.id, state="running", note="")
        try:
            return _ended(worker, kind, task)
        finally:
            shell.meter.add(worker.usage)
            update_task(shell.home, task.id, tokens=task.tokens + worker.usage.tokens)


def _is_another_ahead(home: Home, task: QueuedTask) -> bool:
    others = [each for each in all_tasks(home) if each.id != task.id and not each.has_ended]
    return any(has_worker(home, each.id) and (each.state == "running" or each.time < task.time) for each in others)


def _ended(shell: Shell, kind: Kind, task: QueuedTask) -> Outcome:
    try:
        outcome = kind.work(shell, task)
    except KeyboardInterrupt:
        return _stopped(shell, task, Cancelled())
    except BudgetSpent:
        return _stopped(shell, task, BudgetSpent(f"Stopped at the task's budget of {task.budget:,} tokens."))
    except GrowshellError as error:
        is_proposed = isinstance(error, Waiting) and error.pending.id
        if not (is_proposed or isinstance(error, kind.final)):
            return _stopped(shell, task, error)
        update_task(shell.home, task.id, state="done" if is_proposed else "declined", note=str(error))
        delete_branch(shell.library, branch_of(task))
        return Outcome("declined" if isinstance(error, Declined) else None, task.name, error=error)
    update_task(shell.home, task.id, state="done", note=" ".join(outcome.notes), failing=())
    delete_branch(shell.library, branch_of(task))
    return outcome


def _stopped(shell: Shell, task: QueuedTask, error: GrowshellError) -> Outcome:
    """It stays in the queue."""
    if is_cancelled(shell.home, task.id):
        return Outcome(error=Cancelled())
    update_task(shell.home, task.id, state="stopped", note=str(error))
    failing = find_task(shell.home, task.id).failing
    kept = f"The task {task.id} for {task.name} is kept. To go on: growshell tasks resume {task.id}"
    notes = [] if isinstance(error, Overtaken) else [kept]
    if task.kind == "build" and isinstance(error, Unfinished | BudgetSpent):
        notes.append(
            f"The library is unchanged. The best version so far is on its branch {branch_of(task)}. "
            f"For a copy: growshell tasks show {task.id} --to DIR"
        )
        notes += [f"These tests still fail ({len(failing)}): {', '.join(failing[:20])}"] if failing else []
    return Outcome("declined" if isinstance(error, Declined) else None, task.name, error=error, notes=tuple(notes))


@contextmanager
def _watching_for_cancel(shell: Shell, task: QueuedTask) -> Iterator[None]:
    """Another process may cancel it."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_LOOK_SECONDS):
            if is_cancelled(shell.home, task.id):
                shell.front.cancel.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
