"""The strategies. Each picks parents and spends evaluations in its own way, until the exploration is over."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from random import Random

from growshell.evolution.harness.exploration import Exploration, Manner, Node, Over

Strategy = Callable[[Exploration, Random], None]


def greedy(search: Exploration, random: Random) -> None:
    """Always from the best, and a child is dropped as soon as it falls behind."""
    while True:
        parent = search.best()
        if child := search.expand(parent):
            search.race(child, parent)


def archive(search: Exploration, random: Random) -> None:
    """One fixed proposer, which is shown every earlier design with its full score."""
    while True:
        if child := search.expand(search.best(), Manner.SEES_ALL):
            search.complete(child)


def darwin(search: Exploration, random: Random) -> None:
    """Any variant may be a parent, and passes on its proposer's prompt with a change."""
    while True:
        weights = [parent_weight(search.score(node), len(node.children)) for node in search.nodes]
        (parent,) = random.choices(search.nodes, weights)
        if child := search.expand(parent, Manner.EVOLVES):
            search.race(child, parent)


def parent_weight(score: float, children: int) -> float:
    return 1 / (1 + math.exp(-10 * (score - 0.5))) / (1 + children)


def clade(search: Exploration, random: Random) -> None:
    """A parent is judged by all its descendants, and evaluations go where they may change the choice."""

    def draw(nodes: Iterable[Node]) -> float:
        results = [result for node in nodes for result in search.results(node)]
        return random.betavariate(1 + results.count(True), 1 + results.count(False))

    evaluations = 0
    while True:
        unfinished = [node for node in search.nodes if not search.is_complete(node)]
        if evaluations**0.6 >= len(search.nodes) - 1 or not unfinished:
            search.expand(max(search.nodes, key=lambda node: draw(node.clade())))
        else:
            search.evaluate(max(unfinished, key=lambda node: draw([node])))
            evaluations += 1


def pareto(search: Exploration, random: Random) -> None:
    """A parent is drawn from those that are best on some case."""
    from growshell.evolution.harness.pareto import run_gepa

    run_gepa(search, random.randrange(2**31))


STRATEGIES: Mapping[str, Strategy] = {each.__name__: each for each in (greedy, archive, darwin, clade, pareto)}
DEFAULT = "archive"


def explore(search: Exploration, strategy: Strategy, seed: int) -> Node | None:
    """The variant to put to the untouched cases, if any is worth it."""
    with suppress(Over):
        search.complete(search.root)
        strategy(search, Random(seed))
    return search.finalist()
