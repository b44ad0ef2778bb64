"""How often the validators pick a right candidate, and whether the confidence knows it."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.selection_data import DRAWS, TESTS_PER_DRAW, Task, draws, load
from benchmarks.selection_derived import references, sandbox, with_derived_inputs
from benchmarks.selection_statistics import FOLDS, Array, auroc, b4_scores, calibration_error, fit, resamples
from growshell.settings import defaults
from growshell_validators.agreement import ran, same_behaviour
from growshell_validators.confidence import WEIGHTS, Terms, confidence, terms
from growshell_validators.evidence import Evidence, behaviours, weigh
from growshell_validators.matrix import Origin, ResultKind, Test
from growshell_validators.question import best_question
from growshell_validators.verdict import Verdict, judge

PULL = 0.3
"""How strongly the fit is pulled towards zero, where each task of each set counts as one observation."""


class Pick(NamedTuple):
    evidence: Evidence
    right: bool


class Outcome(NamedTuple):
    """One draw of one task."""

    task: int
    pick: Pick
    with_question: bool
    b4: float
    b4_with_question: float


def verdict_on(task: Task) -> Verdict:
    return judge(task.candidates, task.tests, task.cells, ResultKind.EXACT)


def pick_of(task: Task, verdict: Verdict) -> Pick:
    best = verdict.ranking[0]
    return Pick(weigh(task.tests, task.cells, ResultKind.EXACT)[best], task.correct[best])


def after_a_question(task: Task, verdict: Verdict) -> Verdict:
    """The user answers as the reference does. With no answer among the choices, the pick stands."""
    split = best_question(task.tests, task.cells, verdict)
    if split is None:
        return verdict
    column = [row[split.test] for row in task.cells]
    answers = [replace(cell, passed=same_behaviour(cell, task.truth[split.test])) for cell in column]
    if not any(cell.passed and cell.returned[0] in split.outputs for cell in answers):
        return verdict
    cells = [[*row, cell] for row, cell in zip(task.cells, answers, strict=True)]
    return verdict_on(task._replace(tests=[*task.tests, Test(task.tests[split.test].source, Origin.USER)], cells=cells))


def baseline(task: Task) -> tuple[float, float]:
    """B4, without and with the question on which most pairs differ. A tie scores its average."""
    everyone = range(len(task.candidates))
    task = task.only(everyone, [j for j, test in enumerate(task.tests) if test.asserts])
    scores = b4_scores(task.cells)

    def rightness(among: Sequence[int]) -> float:
        top = max(scores[i] for i in among)
        return fmean(task.correct[i] for i in among if scores[i] > top - 1e-9)

    def differing_pairs(j: int) -> int:
        labels = behaviours([row[j] for row in task.cells])
        return sum(a != b for a in labels for b in labels)

    asked = max((j for j, cell in enumerate(task.truth) if ran(cell)), key=differing_pairs, default=None)
    left = [i for i in everyone if asked is not None and same_behaviour(task.cells[i][asked], task.truth[asked])]
    return rightness(everyone), rightness(left or everyone)


def outcome_of(task: Task) -> Outcome:
    verdict = verdict_on(task)
    answered = task.correct[after_a_question(task, verdict).ranking[0]]
    return Outcome(task.number, pick_of(task, verdict), answered, *baseline(task))


def fitted(sets: Mapping[str, Sequence[Outcome]], without_fold: int | None = None) -> Terms:
    """One set of weights for all sets. A fold is the same tasks in each of them."""
    table = np.array(
        [
            (*terms(outcome.pick.evidence), outcome.pick.right, 1 / DRAWS[name])
            for name, outcomes in sets.items()
            for outcome in outcomes
            if outcome.task % FOLDS != without_fold and not outcome.pick.evidence.fault
        ]
    )
    return Terms(*map(float, fit(table[:, :-2], table[:, -2], table[:, -1], PULL)))


def interval(tasks: Array, statistic: Callable[..., float], *columns: Array) -> tuple[float, float, float]:
    """The statistic, and its 95% bootstrap interval over tasks."""
    values = [statistic(*(column[rows] for column in columns)) for rows in resamples(tasks, 1000)]
    low, high = np.percentile(values, [2.5, 97.5])
    return statistic(*columns), float(low), float(high)


def report_picks(sets: Mapping[str, Sequence[Outcome]]) -> None:
    print("| Set | Question | Right picks, % | B4 | Difference [95%] |\n|---|---|---|---|---|")
    for name, outcomes in sets.items():
        tasks = np.array([outcome.task for outcome in outcomes], float)
        plain = np.array([(outcome.pick.right, outcome.b4) for outcome in outcomes])
        asked = np.array([(outcome.with_question, outcome.b4_with_question) for outcome in outcomes])
        for question, (ours, b4) in (("none", 100 * plain.T), ("one", 100 * asked.T)):
            difference = "{:+.1f} [{:+.1f}, {:+.1f}]".format(*interval(tasks, np.mean, ours - b4))
            print(f"| {name} | {question} | {ours.mean():.1f} | {b4.mean():.1f} | {difference} |")


def held_out(sets: Mapping[str, Sequence[Outcome]]) -> dict[str, tuple[Array, Array]]:
    """For each set, the confidence from weights that never saw the task, and whether the pick was right."""
    weights = [fitted(sets, fold) for fold in range(FOLDS)]
    return {
        name: (
            np.array([confidence(outcome.pick.evidence, weights[outcome.task % FOLDS]) for outcome in outcomes]),
            np.array([outcome.pick.right for outcome in outcomes], float),
        )
        for name, outcomes in sets.items()
    }


def report_confidence(
    sets: Mapping[str, Sequence[Outcome]], results: Mapping[str, tuple[Array, Array]], threshold: float
) -> None:
    print(f"\n| Set | AUROC [95%] | ECE | Accepted at {threshold}, % | Of those right, % |\n|---|---|---|---|---|")
    for name, (chance, right) in results.items():
        tasks = np.array([outcome.task for outcome in sets[name]], float)
        area = "{:.3f} [{:.2f}, {:.2f}]".format(*interval(tasks, auroc, chance, right))
        accepted = chance >= threshold
        shares = f"{100 * accepted.mean():.0f} | {100 * right[accepted].mean():.0f}"
        print(f"| {name} | {area} | {calibration_error(chance, right):.3f} | {shares} |")


def plot(results: Mapping[str, tuple[Array, Array]], threshold: float, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (chance, right) in results.items():
        cuts = [cut for cut in np.unique(chance) if (chance >= cut).mean() >= 0.02]
        points = np.array([((chance >= cut).mean(), right[chance >= cut].mean()) for cut in [*cuts, threshold]]) * 100
        [line] = axes.plot(*points[:-1].T, label=name)
        axes.plot(*points[-1], "o", color=line.get_color())
    axes.set(xlabel="Coverage: builds accepted, %", ylabel="Precision: accepted builds that are right, %")
    axes.set(xlim=(0, 100), ylim=(0, 101), title=f"Held out by task. A dot marks the threshold of {threshold}.")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with select_*.jsonl.gz")
    parser.add_argument("--derived", action="store_true", help="add derived inputs, run in the sandbox and cached")
    parser.add_argument("--plot", type=Path, help="where to save the plot of precision against coverage")
    options = parser.parse_args()
    solutions = references(options.data) if options.derived else {}
    sets: dict[str, list[Outcome]] = {}
    for name, tests in TESTS_PER_DRAW.items():
        tasks = load(options.data, name)
        if options.derived:
            with sandbox() as run:
                tasks = [with_derived_inputs(run, task, solutions[task.number]) for task in tasks]
        sets[name] = [outcome_of(draw) for task in tasks for draw in draws(task, tests, DRAWS[name])]
    results, threshold = held_out(sets), defaults()["confidence_threshold"]
    report_picks(sets)
    report_confidence(sets, results, threshold)
    print(f"\nShipped: {WEIGHTS}\nFitted:  {Terms(*(round(weight, 2) for weight in fitted(sets)))}")
    if options.plot:
        plot(results, threshold, options.plot)


if __name__ == "__main__":
    main()
