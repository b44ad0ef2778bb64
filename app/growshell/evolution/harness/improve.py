"""The task `improve`: search for a better variant, put it to the untouched cases, and propose it if it holds."""

from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from growshell.data_manager.state.cases import Case, stored_cases
from growshell.data_manager.state.tasks import QueuedTask, update_task
from growshell.data_manager.state.variants import Variant, find_variant
from growshell.errors import BadInput, BudgetSpent, Declined
from growshell.evolution.harness.exploration import BATCH, Exploration
from growshell.evolution.harness.laboratory import Attempt, Laboratory
from growshell.evolution.harness.overrides import files_for
from growshell.evolution.harness.promotion import Comparison, note_look, promote
from growshell.evolution.harness.strategies import STRATEGIES, explore
from growshell.shell import Shell

MOST_UNTOUCHED = 200
LEAST_TRIALS, MOST_TRIALS = 150, 300
_TRIALS_FOR_EACH_TO_CHOOSE_BY = 8


class Plan(NamedTuple):
    """The inputs of the task."""

    cases: list[str]
    """Their keys."""
    strategy: str
    trials: int
    """What the search may spend, before the untouched cases."""
    folder: str
    """Where the paths in its requests start from."""
    from_history: bool
    proposer: list[Any] = []  # noqa: RUF012
    """The name and the endpoint of the model that proposes, if that is not the user's own."""
    leave: list[str] = []  # noqa: RUF012
    """The endpoints that the user has allowed to see the cases."""


def usual_trials(cases: int) -> int:
    return min(max(cases, LEAST_TRIALS), MOST_TRIALS)


def number_to_choose_by(trials: int) -> int:
    """More would leave trials for too few variants."""
    return max(trials // _TRIALS_FOR_EACH_TO_CHOOSE_BY // BATCH, 1) * BATCH


def proposing_shell(shell: Shell, plan: Plan) -> Shell:
    if not plan.proposer:
        return shell
    model, base_url = plan.proposer
    own_key = shell.settings.api_key if base_url == shell.settings.base_url else None
    settings = replace(shell.settings, model=model, base_url=base_url, api_key=own_key, model_profile=None)
    other = Shell(shell.home, shell.front, settings)
    other.is_task, other.meter = shell.is_task, shell.meter
    return other


def cases_of(shell: Shell, plan: Plan) -> list[Case]:
    stored = stored_cases(shell.home)
    if not all(key in stored for key in plan.cases):
        raise BadInput("The cases of this task have been erased.")
    return [stored[key] for key in sorted(plan.cases)]


def improve(shell: Shell, task: QueuedTask, attempt: Attempt) -> NoReturn:
    """It ends by raising Waiting with the proposal, or Declined."""
    plan, spent = Plan(**task.inputs), task.trials
    if not Path(plan.folder).is_dir():
        raise BadInput(f"The folder {plan.folder}, in which this task began, is gone.")

    def on_spent(trials: int) -> None:
        nonlocal spent
        spent += trials
        update_task(shell.home, task.id, trials=spent, tokens=task.tokens + shell.usage.tokens)

    cases = cases_of(shell, plan)
    learn, choose, judge = ([each for each in cases if each.part == part] for part in ("learn", "choose", "judge"))
    judge = judge[:MOST_UNTOUCHED]
    lab = Laboratory(shell, proposing_shell(shell, plan), attempt, cases, on_spent)
    lab.choose, lab.kept_back = _digests(choose[: number_to_choose_by(plan.trials)]), 2 * len(judge)
    root = Variant(shell.resources.overrides)
    bases = {file.path: file.base for file in files_for(shell, dict.fromkeys(shell.resources.names(), ""))}
    with chdir(plan.folder):
        search = Exploration(lab, lab.tree_from(root), _digests(learn), lab.choose, plan.trials - task.trials)
        finalist = task.finalist or _finalist(search, lab, plan)
        update_task(shell.home, task.id, finalist=finalist)
        earlier_looks = note_look(shell, finalist, judge)
        before, after = (list(lab.trials(id, _digests(judge)).values()) for id in (root.id, finalist))
    evidence = Comparison(before, after, earlier_looks, task.tokens + shell.usage.tokens)
    promote(shell, root, find_variant(shell.home, finalist), evidence, bases)


def _finalist(search: Exploration, lab: Laboratory, plan: Plan) -> str:
    if node := explore(search, STRATEGIES[plan.strategy], seed=len(search.nodes)):
        return node.variant
    if lab.ran_out:
        raise BudgetSpent("The rest of the budget is too little.")
    results = search.results(search.root)
    if all(results):
        why = "there is nothing to mend"
    elif all(search.root.marks.get(case, "right") == "right" for case in search.learn):
        why = "none of the training cases fails, so there is nothing to learn from. Add more cases"
    elif len(search.nodes) == 1 and lab.proposer.problem:
        why = lab.proposer.problem
    else:
        why = "no variant did better, as `growshell harness archive` shows"
    raise Declined(
        f"Nothing is proposed: {why}. The present resources get {sum(results)} of {len(results)} cases right. "
        "The untouched cases were not used."
    )


def _digests(cases: Sequence[Case]) -> list[str]:
    return [case.digest for case in cases]
