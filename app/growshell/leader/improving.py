"""Starting the task `improve`, which needs the Leader for its trials."""

import os
from collections.abc import Sequence
from pathlib import Path

from growshell.data_manager.state.cases import Case
from growshell.data_manager.state.tasks import QueuedTask
from growshell.disclosure import give_leave, may_disclose, recipient
from growshell.errors import Declined
from growshell.evolution.harness.cases import cases_from_history, read_cases, split
from growshell.evolution.harness.improve import Plan, cases_of, improve, proposing_shell, usual_trials
from growshell.evolution.tasks.queue import Kind
from growshell.leader.looking import named_paths
from growshell.leader.trials import Examiner
from growshell.outcome import Outcome
from growshell.shell import Shell


def plan_for(shell: Shell, file: Path | None, strategy: str, trials: int | None, proposer: list[str | None]) -> Plan:
    cases = split(shell, read_cases(shell, file) if file else cases_from_history(shell))
    keys = sorted(case.key for case in cases)
    plan = Plan(keys, strategy, trials or usual_trials(len(cases)), os.getcwd(), file is None, proposer)
    return plan._replace(leave=_leave_for(shell, plan, cases))


def _leave_for(shell: Shell, plan: Plan, cases: Sequence[Case]) -> list[str]:
    """Requests that the user lists for their own model need none. Their history and their files do."""
    holds_more = plan.from_history or any(named_paths(shell, case.request) for case in cases)
    proposing = proposing_shell(shell, plan)
    readers = [shell] if holds_more else []
    if holds_more or recipient(proposing) != recipient(shell):
        readers.append(proposing)
    readers = [reader for reader in dict.fromkeys(readers) if reader.model.remote]
    what = f"{len(cases)} cases, with their results and any files that they name,"
    for reader in readers:
        if recipient(reader) in plan.leave:
            give_leave(reader)
        elif not may_disclose(reader, what, "\n".join(case.request for case in cases)):
            raise Declined("Nothing was sent, and nothing was tried.")
    return [recipient(reader) for reader in readers]


def _work(shell: Shell, task: QueuedTask) -> Outcome:
    plan = Plan(**task.inputs)
    _leave_for(shell, plan, cases_of(shell, plan))  # the model may have changed since it began
    return improve(shell, task, Examiner(shell).attempt)


IMPROVE = Kind("improve", _work)
