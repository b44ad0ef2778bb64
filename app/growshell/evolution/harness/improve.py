"""The task `improve`: search for a better variant, put it to the untouched cases, and propose it if it holds."""

from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from growshell.data_manager.state.cases import Case, stored_cases
from growshell.data_manager.state.tasks import QueuedTask, update_task
from growshell.data_manager.state.variants import Trial, Variant, all_variants, find_variant, save_variant
from growshell.errors import BadInput, Declined
from growshell.evolution.harness.exploration import BATCH, Exploration
from growshell.evolution.harness.laboratory import Attempt, Laboratory
from growshell.evolution.harness.overrides import files_for
from growshell.evolution.harness.strategies import STRATEGIES, explore
from growshell.gate.files import File
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.outcome import Outcome
from growshell.privacy.check import Outgoing, find_private_text
from growshell.privacy.sources import case_sources
from growshell.resources.catalog import shipped
from growshell.shell import Shell
from growshell_validators.paired import Paired, paired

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


def improve(shell: Shell, task: QueuedTask, attempt: Attempt) -> Outcome:
    """It ends by raising Waiting with the proposal, or Declined."""
    plan, spent = Plan(**task.inputs), [task.trials]
    if not Path(plan.folder).is_dir():
        raise BadInput(f"The folder {plan.folder}, in which this task began, is gone.")

    def on_spent(trials: int) -> None:
        spent[0] += trials
        update_task(shell.home, task.id, trials=spent[0])

    cases = cases_of(shell, plan)
    learn, choose, judge = ([each for each in cases if each.part == part] for part in ("learn", "choose", "judge"))
    judge = judge[:MOST_UNTOUCHED]
    lab = Laboratory(shell, proposing_shell(shell, plan), attempt, cases, on_spent)
    lab.choose, lab.kept_back = _digests(choose[: number_to_choose_by(plan.trials)]), 2 * len(judge)
    root = Variant(shell.resources.overrides)
    bases = {file.path: file.base for file in files_for(shell, dict.fromkeys(shell.resources.names(), ""))}
    with chdir(plan.folder):
        search = Exploration(lab, lab.tree_from(root), _digests(learn), lab.choose, plan.trials - task.trials)
        finalist = task.finalist or _finalist(search, plan)
        update_task(shell.home, task.id, finalist=finalist)
        earlier_looks = _note_look(shell, finalist, judge)
        before, after = (list(lab.trials(id, _digests(judge)).values()) for id in (root.id, finalist))
    variant = find_variant(shell.home, finalist)
    change = paired(*([trial.mark == "right" for trial in trials] for trials in (before, after)))
    figures = f"{_figures(before, after, change)} The search took {task.tokens + shell.usage.tokens:,} tokens."
    objection = _objection(before, after, change, earlier_looks)
    save_variant(shell.home, variant._replace(verdict="not confirmed" if objection else "confirmed"))
    if objection:
        raise Declined(f"Nothing is proposed: {objection}. {figures}")
    names = [name for name in {**root.overrides, **variant.overrides} if _text(root, name) != _text(variant, name)]
    files = files_for(shell, {name: _text(variant, name) for name in names})
    files = tuple(file._replace(base=bases.get(file.path, "")) for file in files)
    cautions = (figures, *_quoting(shell, files))
    summary, source = f"Improve {', '.join(names)}", f"improve ({plan.strategy}), for {shell.model.name}"
    submit(
        shell,
        Proposal((), summary, files=files, source=source, expectation=figures, cautions=cautions),
        only_propose=True,
    )
    raise AssertionError("a proposal that nobody asked for always waits")


def _finalist(search: Exploration, plan: Plan) -> str:
    if node := explore(search, STRATEGIES[plan.strategy], seed=len(search.nodes)):
        return node.variant
    results = search.results(search.root)
    raise Declined(
        f"Nothing is proposed: no variant did better than the present one, which has {sum(results)} of "
        f"{len(results)} right. The untouched cases were not used. `growshell harness archive` shows what was tried."
    )


def _note_look(shell: Shell, finalist: str, judge: Sequence[Case]) -> int:
    """Gives the number of other variants that have been put to most of these cases."""
    keys, archive = {case.key for case in judge}, all_variants(shell.home)
    save_variant(shell.home, archive[finalist]._replace(judged=sorted(keys)))
    return sum(2 * len(keys.intersection(each.judged)) >= len(keys) for id, each in archive.items() if id != finalist)


def _objection(before: Sequence[Trial], after: Sequence[Trial], change: Paired, earlier_looks: int) -> str:
    if _count(after, "wrong") > _count(before, "wrong"):
        return "the best variant is wrong more often"
    if change.is_clear(earlier_looks):
        return ""
    if change.is_clear():
        return "these cases have judged other variants before, so they need to show a larger gain. Add new ones"
    return "the best variant shows no gain that chance could not give"


def _figures(before: Sequence[Trial], after: Sequence[Trial], change: Paired) -> str:
    marks = [f"{mark} {_count(before, mark)} -> {_count(after, mark)}" for mark in ("right", "wrong", "missed")]
    low, high = change.interval
    tokens = [f"{fmean(trial.tokens for trial in trials):,.0f}" for trials in (before, after)]
    return (
        f"On {change.cases} untouched cases: {', '.join(marks)}. "
        f"The share that is right changes by {100 * (change.gained - change.lost) / change.cases:+.0f} points "
        f"(95% interval {100 * low:+.0f} to {100 * high:+.0f}). "
        f"Tokens for a request: about {tokens[0]} -> {tokens[1]}."
    )


def _quoting(shell: Shell, files: Sequence[File]) -> list[str]:
    outgoing = [Outgoing(file.path, file.text or "") for file in files]
    if find_private_text(shell.home, outgoing, case_sources(shell.home)):
        return ["It quotes your cases, so `share` and `git push` will ask before it leaves."]
    return []


def _count(trials: Sequence[Trial], mark: str) -> int:
    return sum(trial.mark == mark for trial in trials)


def _text(variant: Variant, name: str) -> str:
    return variant.overrides.get(name, shipped(name))


def _digests(cases: Sequence[Case]) -> list[str]:
    return [case.digest for case in cases]
