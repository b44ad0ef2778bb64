"""The strategies, the test for promotion and the roles' bandit, on simulated variants. No model is used."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

import click

from growshell.data_manager.state.variants import Mark
from growshell.evolution.harness.exploration import Child, Exploration, Manner, Node
from growshell.evolution.harness.improve import number_to_choose_by
from growshell.evolution.harness.proposer import MOST_SHOWN
from growshell.evolution.harness.strategies import STRATEGIES, explore
from growshell_validators.bandit import Record, choose
from growshell_validators.paired import paired

CAUSES = 5
CASES = {"learn": 100, "choose": 100, "judge": 200}


class Landscape(NamedTuple):
    """Effects are in log odds."""

    insight: float
    """The chance that an edit helps against its cause."""
    effect: float
    side_effects: float
    """The spread of what an edit does to every cause."""
    temper: float
    """The spread of the change in insight from parent to child, whatever the strategy: some lines have more future."""


LANDSCAPES = {
    "smooth": Landscape(0.5, 1.2, 0.15, 0),
    "rugged": Landscape(0.25, 1.8, 0.5, 0),
    "deceptive": Landscape(0.3, 1.4, 0.25, 0.25),
}
FLAT = Landscape(0, 0, 0, 0)


class _Variant(NamedTuple):
    skills: Sequence[float]
    insight: float
    learnt: frozenset[str]
    """The cases that its edits were made for. It gets those right, whatever the edits are worth."""


class SimulatedLab:
    def __init__(self, landscape: Landscape, seed: int) -> None:
        self._landscape, self._seed, self._random = landscape, seed, Random(seed)
        names = [f"{part} {number}" for part, count in CASES.items() for number in range(count)]
        self.cases = {name: (self._random.randrange(CAUSES), self._random.gauss(0, 1.5)) for name in names}
        """Each has a cause of failure, and a difficulty."""
        self._variants = {"0": _Variant([0] * CAUSES, landscape.insight, frozenset())}

    def part(self, name: str) -> list[str]:
        return [case for case in self.cases if case.startswith(name)]

    def marks(self, variant: str, cases: Sequence[str]) -> Mapping[str, Mark]:
        return {case: "right" if self._is_right(variant, case) else "missed" for case in cases}

    def _is_right(self, variant: str, case: str) -> bool:
        (cause, difficulty), own = self.cases[case], self._variants[variant]
        luck = Random(f"{self._seed} {variant} {case}").gauss(0, 0.6)
        return case in own.learnt or own.skills[cause] + luck > difficulty

    def propose(self, parent: str, failures: Sequence[str], manner: Manner) -> Child:
        """A proposer that sees all designs has a little more insight. One that evolves passes on more or less."""
        landscape, random, old = self._landscape, self._random, self._variants[parent]
        ((cause, _),) = Counter(self.cases[case][0] for case in failures).most_common(1)
        shown = [case for case in failures if self.cases[case][0] == cause][:MOST_SHOWN]
        skills = [skill + random.gauss(-landscape.side_effects / 3, landscape.side_effects) for skill in old.skills]
        if random.random() < old.insight + (0.05 if manner is Manner.SEES_ALL else 0):
            skills[cause] += landscape.effect * random.expovariate(1)
        spread = math.hypot(landscape.temper, 0.1 if manner is Manner.EVOLVES else 0)
        learnt = old.learnt | {case for case in shown if random.random() < 0.5}
        name = str(len(self._variants))
        self._variants[name] = _Variant(skills, old.insight + random.gauss(0, spread), learnt)
        return Child(name, shown)

    def note(self, node: Node, works: bool, gain: int) -> None:
        pass

    def can_afford(self, trials: int) -> bool:
        return True


class Run(NamedTuple):
    gain: float
    """In points on the untouched cases, if it was proposed."""
    proposed: bool
    trials: int


def run(landscape: Landscape, strategy: str, trials: int, seed: int) -> Run:
    lab = SimulatedLab(landscape, seed)
    choose_by = lab.part("choose")[: number_to_choose_by(trials)]
    search = Exploration(lab, Node("0"), lab.part("learn"), choose_by, trials)
    finalist = explore(search, STRATEGIES[strategy], seed)
    if finalist is None:
        return Run(0, False, trials - search.trials_left)
    marks = (lab.marks(variant, lab.part("judge")).values() for variant in ("0", finalist.variant))
    change = paired(*([mark == "right" for mark in each] for each in marks))
    gain = 100 * (change.gained - change.lost) / change.cases
    return Run(gain if change.is_clear() else 0, change.is_clear(), trials - search.trials_left)


def share_of_good_roles(chances: Sequence[float], good: int, builds: int, seed: int) -> float:
    """Of the choices in the later half of the builds. The first `good` roles are the best, and each build takes two."""
    random, records, later = Random(seed), dict.fromkeys(map(str, reversed(range(len(chances)))), Record()), []
    for build in range(builds):
        for role in choose(records, 2):
            credit = fmean(random.random() < chances[int(role)] for _ in range(2))
            records[role] = Record(records[role].credit + credit, records[role].tries + 1)
            later += [int(role) < good] if build >= builds // 2 else []
    return fmean(later)


def _mean(values: Sequence[float]) -> str:
    return f"{fmean(values):.1f} ± {1.96 * stdev(values) / math.sqrt(len(values)):.1f}"


@click.command()
@click.option("--seeds", default=400)
@click.option("--first-seed", default=0)
@click.option("--trials", default=300)
def main(seeds: int, first_seed: int, trials: int) -> None:
    drawn = range(first_seed, first_seed + seeds)
    click.echo(f"strategy | {' | '.join(LANDSCAPES)} | all | trials spent | proposals with nothing to gain")
    for strategy in STRATEGIES:
        runs = [[run(landscape, strategy, trials, seed) for seed in drawn] for landscape in LANDSCAPES.values()]
        every = [each for landscape in runs for each in landscape]
        gains = " | ".join(_mean([each.gain for each in landscape]) for landscape in [*runs, every])
        false = fmean(run(FLAT, strategy, trials, seed).proposed for seed in drawn)
        click.echo(f"{strategy} | {gains} | {fmean(each.trials for each in every):.0f} | {false:.1%}")
    for builds in (50, 200, 1000):
        shares = [100 * share_of_good_roles([0.8, 0.8, 0.5, 0.5, 0.4, 0.3], 2, builds, seed) for seed in drawn[:100]]
        click.echo(f"Two good roles of six, {builds} builds: {_mean(shares)}% of the later choices")


if __name__ == "__main__":
    main()
