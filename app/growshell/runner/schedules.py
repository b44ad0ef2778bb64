"""Calls that are made at set times, with no model and nobody to ask."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from growshell.data_manager.state.inbox import Held, find, hold
from growshell.data_manager.state.schedules import Schedule, changing_schedules, next_time, read_schedules
from growshell.errors import BadInput, Cancelled, CapabilityFailed, Waiting
from growshell.front import Question, Scheduled
from growshell.outcome import Outcome
from growshell.rendering.folding import fold
from growshell.rendering.text import as_text
from growshell.runner.arguments.saved import lasting
from growshell.runner.call import Call, find_function, typed_arguments
from growshell.runner.pending import perform_or_hold
from growshell.runner.record import recorded
from growshell.runner.rejection import drop
from growshell.shell import Shell
from growshell_validators.signature import Signature

RESULTS_KEPT = 20
LONGEST_RESULT = 1_000_000


class Run(NamedTuple):
    schedule: Schedule
    outcome: Outcome
    held: str
    """The id under which it is in the inbox."""


def call_of(schedule: Schedule) -> Call:
    return Call(schedule.capability, schedule.function, schedule.arguments)


def add_schedule(shell: Shell, cron: str, call: Call, words: str | None = None) -> Schedule:
    """Store the call, without making it. `words` are those of the request, if a model chose the arguments."""
    cron, due = " ".join(cron.split()), next_time(cron, datetime.now())
    signature = _signature(shell, call)
    typed_arguments(shell, signature, call.arguments, words)
    call = call._replace(arguments=lasting(signature, call.arguments))
    with changing_schedules(shell.home) as schedules:
        if same := [each for each in schedules.values() if (each.cron, call_of(each)) == (cron, call)]:
            return same[0]
        schedule = Schedule(f"s{os.urandom(3).hex()}", cron, *call, due)
        schedules[schedule.id] = schedule
    return schedule


def remove_schedule(shell: Shell, schedule_id: str) -> Schedule:
    with changing_schedules(shell.home) as schedules:
        if schedule_id not in schedules:
            raise BadInput(f"There is no schedule {schedule_id!r}. `growshell schedule` lists them.")
        return schedules.pop(schedule_id)


def announced(schedule: Schedule) -> str:
    return (
        f"Scheduled {call_of(schedule)}. {schedule.when}, next at {schedule.due}.\n"
        "It runs while the app is open, or when `growshell schedule run-due` does, and its results wait in the inbox.\n"
        f"To stop it: growshell schedule remove {schedule.id}"
    )


def _signature(shell: Shell, call: Call) -> Signature:
    return find_function(shell, f"{call.capability}.{call.function}")[1].signature


def run_due(shell: Shell) -> list[Run]:
    """Run each schedule that is due, once however many times it was missed."""
    now, runs = datetime.now(), []
    for schedule in read_schedules(shell.home).values():
        shell.front.cancel.check()
        if schedule.is_due(now) and _claim(shell, schedule):
            runs.append(_run(shell, schedule))
            if isinstance(stop := runs[-1].outcome.error, Cancelled):
                raise stop
    return runs


def _claim(shell: Shell, schedule: Schedule) -> bool:
    """Move it on before it runs, so that neither a second process nor a restart after a kill runs it again."""
    with changing_schedules(shell.home) as schedules:
        current = schedules.get(schedule.id)
        if not current or current.due != schedule.due:
            return False
        schedules[schedule.id] = current._replace(due=next_time(current.cron, datetime.now()))
    return True


def _run(shell: Shell, schedule: Schedule) -> Run:
    front, call = Scheduled(), call_of(schedule)
    front.cancel = shell.front.cancel
    alone = Shell(shell.home, front, shell.settings)
    outcome = recorded(alone, f"/{call.capability}", lambda: perform_or_hold(alone, call))
    if isinstance(outcome.error, Waiting):
        held = outcome.error.pending.id
    else:
        is_number = type(outcome.result) in (int, float)
        about = {"schedule": schedule.id, "of": [call.capability, call.function], "is_number": is_number}
        held = hold(shell.home, "result", _notice(schedule, outcome), about).id
    with changing_schedules(shell.home) as schedules:
        if current := schedules.get(schedule.id):
            schedules[schedule.id] = current._replace(inbox=_pruned(shell, [*current.inbox, held]))
    return Run(schedule, outcome, held)


def _notice(schedule: Schedule, outcome: Outcome) -> Question:
    text = str(outcome.error or as_text(outcome.result))
    cut = f"[Cut at {LONGEST_RESULT:,} of {len(text):,} characters.]" if len(text) > LONGEST_RESULT else ""
    if cut and isinstance(outcome.result, list | dict):  # by whole rows, so that it can still be drawn
        start, rest = fold(outcome.result, LONGEST_RESULT, LONGEST_RESULT // 8)
        text, cut = as_text(start), f"[Cut: there were {rest}.]"
    evidence = "\n".join(filter(None, [text[:LONGEST_RESULT], cut, *outcome.notes]))
    ending = "failed" if outcome.error else "gave"
    start = " ".join(text[:100].split()) + ("…" if len(text) > 100 else "")
    return Question(f"{call_of(schedule)}, due {schedule.due}, {ending}: {start}", (), evidence, approvable=False)


def posted_result(held: Held) -> Outcome:
    """What `_notice` kept. Rows and records are one line of JSON there, and the notes follow it."""
    question = held.question
    if re.search(r"\), due [\d :-]+, failed: ", question.text):
        return Outcome(error=CapabilityFailed(question.evidence))
    first, *notes = question.evidence.split("\n")
    with suppress(ValueError, RecursionError):
        if isinstance(result := json.loads(first), list | dict) or held.work.get("is_number"):
            return Outcome(result=result, notes=tuple(notes))
    return Outcome(result=question.evidence)


def _pruned(shell: Shell, ids: list[str]) -> tuple[str, ...]:
    """Keep the latest results, and of the runs that wait for approval only the last, which supersedes the others."""
    waiting: list[Held] = []
    for held_id in ids:
        with suppress(BadInput):  # the user has dealt with it
            waiting.append(find(shell.home, held_id))
    results = [held for held in waiting if held.kind == "result"]
    stale = results[:-RESULTS_KEPT] + [held for held in waiting if held.kind != "result"][:-1]
    for held in stale:
        drop(shell, held)
    return tuple(held.id for held in waiting if held not in stale)
