"""The search for a better variant, as a strategy sees it: a tree that it can expand, and nodes that it can evaluate.

Nothing here knows what a variant is, or can reach the untouched cases.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

from growshell.data_manager.state.variants import Mark

BATCH = 5
"""Cases in one evaluation."""
PROPOSAL_COST = 5
"""In trials."""
_FAILURES_WANTED = 6
_MOST_TRIED_FOR_FAILURES = 20
_MOST_FRUITLESS = 6
_FINALISTS = 2
_DOUBT = 10
"""A gain is shared out over this many more cases, so that a lucky start counts for little."""


class Manner(Enum):
    """How the proposer works."""

    PLAIN = auto()
    SEES_ALL = auto()
    EVOLVES = auto()


@dataclass(eq=False)
class Node:
    variant: str
    parent: "Node | None" = field(default=None, repr=False)
    marks: dict[str, Mark] = field(default_factory=dict)
    """By case."""
    children: list["Node"] = field(default_factory=list, repr=False)
    addressed: set[str] = field(default_factory=set)
    """The failures that an edit has been asked for."""

    def clade(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.clade()


class Child(NamedTuple):
    variant: str
    """Empty if the proposer had nothing new."""
    made_for: Sequence[str]
    """The failures that it was shown."""
    gets_further: bool = False
    """Whether none of them fails in the same resources any more. One cause may hide another."""


class Lab(Protocol):
    def marks(self, variant: str, cases: Sequence[str]) -> Mapping[str, Mark]: ...

    def propose(self, parent: str, failures: Sequence[str], manner: Manner) -> Child: ...

    def note(self, node: Node, works: bool, gain: int) -> None:
        """A node's standing has changed."""

    def can_afford(self, trials: int) -> bool:
        """Whether these would leave enough to put a variant to the untouched cases."""


class Over(Exception):
    """The budget is spent, or there is nothing more to try."""


class Exploration:
    def __init__(self, lab: Lab, root: Node, learn: Sequence[str], choose: Sequence[str], trials: int) -> None:
        """`root` may have descendants from an earlier search."""
        self._lab, self.root, self.learn, self.choose = lab, root, learn, choose
        self.trials_left = trials
        self.nodes = list(root.clade())
        self._fruitless = 0
        self._next_to_learn = 0

    def results(self, node: Node) -> list[bool]:
        """On the cases to choose by that it has met."""
        return [node.marks[case] == "right" for case in self.choose if case in node.marks]

    def gain(self, node: Node, other: Node) -> int:
        shared = [case for case in self.choose if case in node.marks and case in other.marks]
        return sum((node.marks[case] == "right") - (other.marks[case] == "right") for case in shared)

    def score(self, node: Node) -> float:
        """The share that it would get right. It is measured against the root, since cases differ in difficulty."""
        root = self.results(self.root)
        return sum(root) / max(len(root), 1) + self.gain(node, self.root) / (len(self.results(node)) + _DOUBT)

    def best(self) -> Node:
        """The newest wins a tie: it did better on the cases to learn from, and its gain may need a second edit."""
        return max(reversed(self.nodes), key=self.score)

    def is_complete(self, node: Node) -> bool:
        return not self._unmet(node)

    def evaluate(self, node: Node) -> None:
        """On a few more of the cases to choose by."""
        self.run(node, self._unmet(node)[:BATCH])

    def complete(self, node: Node) -> None:
        while not self.is_complete(node):
            self.evaluate(node)

    def race(self, node: Node, rival: Node) -> None:
        """Evaluate it for as long as it keeps up."""
        while not self.is_complete(node) and self.gain(node, rival) >= (-1 if len(self.results(node)) <= BATCH else 0):
            self.evaluate(node)

    def expand(self, parent: Node, manner: Manner = Manner.PLAIN, failures: Sequence[str] = ()) -> Node | None:
        """A child that mends a failure of its parent, or gets further with them all, if the proposer finds one."""
        is_perfect = any(self.is_complete(node) and all(self.results(node)) for node in self.nodes)
        if is_perfect or self._fruitless >= _MOST_FRUITLESS:
            raise Over
        self._fruitless += 1
        failures = failures or self._failures_of(parent)
        if not failures:
            return None
        self._pay(PROPOSAL_COST, to_come=len(failures) + len(self.choose))
        variant, made_for, gets_further = self._lab.propose(parent.variant, failures, manner)
        parent.addressed.update(made_for)
        if not variant:
            return None
        child = Node(variant, parent)
        self.trials_left -= len(made_for)
        child.marks.update(self._lab.marks(variant, made_for))
        if "right" not in child.marks.values() and not gets_further:
            self._lab.note(child, False, 0)
            return None
        self._fruitless = 0
        parent.children.append(child)
        self.nodes.append(child)
        return child

    def run(self, node: Node, cases: Sequence[str]) -> None:
        if unknown := [case for case in cases if case not in node.marks]:
            self._pay(len(unknown))
            self._measure(node, unknown)

    def finalist(self) -> Node | None:
        """The best variant, if it beats the root on all the cases to choose by and is wrong on no more of them."""
        better = []
        for node in self._leaders() if self.is_complete(self.root) else ():
            if len(unmet := self._unmet(node)) <= max(self.trials_left, 0):
                self.trials_left -= len(unmet)
                self._measure(node, unmet)
                better += [node] if self.gain(node, self.root) > 0 and not self._is_more_often_wrong(node) else []
        return max(better, key=self.score, default=None)

    def _leaders(self) -> list[Node]:
        """One that has not been evaluated yet may be among them."""
        hopeful = [node for node in self.nodes[1:] if self.gain(node, self.root) > 0 or not self.results(node)]
        return sorted(hopeful, key=lambda node: (self._is_more_often_wrong(node), -self.score(node)))[:_FINALISTS]

    def _is_more_often_wrong(self, node: Node) -> bool:
        shared = [case for case in self.choose if case in node.marks and case in self.root.marks]
        return sum((node.marks[case] == "wrong") - (self.root.marks[case] == "wrong") for case in shared) > 0

    def _failures_of(self, node: Node) -> list[str]:
        """Among the cases to learn from.

        Those that have been addressed come up again if the others are few: one case is too little to judge an edit by.
        """

        def failures() -> list[str]:
            return [case for case in self.learn if node.marks.get(case, "right") != "right"]

        for _ in range(_MOST_TRIED_FOR_FAILURES // BATCH):
            if len(set(failures()) - node.addressed) >= _FAILURES_WANTED:
                break
            in_turn = [*self.learn[self._next_to_learn :], *self.learn[: self._next_to_learn]]
            self._next_to_learn = (self._next_to_learn + BATCH) % len(self.learn)
            self.run(node, [case for case in in_turn if case not in node.marks][:BATCH])
        fresh = [case for case in failures() if case not in node.addressed]
        return fresh if len(fresh) >= _FAILURES_WANTED else sorted(failures(), key=node.addressed.__contains__)

    def _unmet(self, node: Node) -> list[str]:
        return [case for case in self.choose if case not in node.marks]

    def _measure(self, node: Node, cases: Sequence[str]) -> None:
        node.marks.update(self._lab.marks(node.variant, cases))
        self._lab.note(node, True, self.gain(node, node.parent or node))

    def _pay(self, trials: int, to_come: int = 0) -> None:
        """Enough is kept back to finish evaluating the leaders."""
        needed = trials + to_come + sum(len(self._unmet(node)) for node in self._leaders())
        if needed > self.trials_left or (self._leaders() and not self._lab.can_afford(needed)):
            raise Over
        self.trials_left -= trials
