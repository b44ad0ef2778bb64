"""Real variants on real cases: each trial is made once, and kept in the archive."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from growshell.data_manager.state.cases import Case
from growshell.data_manager.state.facts import facts
from growshell.data_manager.state.variants import (
    Mark,
    Trial,
    Variant,
    all_variants,
    find_variant,
    save_trial,
    save_variant,
    trials_of,
)
from growshell.evolution.harness.exploration import PROPOSAL_COST, Child, Manner, Node
from growshell.evolution.harness.proposer import Proposer, commonest_failures
from growshell.generator.profiles.profile import profile_of
from growshell.resources.active import Resources
from growshell.resources.catalog import shipped, shipped_names
from growshell.shell import Shell

Attempt = Callable[[Resources, Case], Trial]
"""Serves a case's request with those resources, to no effect, and marks what came of it."""
_AT_ONCE = 4
"""At an endpoint."""


class Laboratory:
    def __init__(
        self, shell: Shell, proposing: Shell, attempt: Attempt, cases: Sequence[Case], on_spent: Callable[[int], None]
    ) -> None:
        """`on_spent` is told of each cost, in trials."""
        self._shell, self._attempt, self._on_spent = shell, attempt, on_spent
        self._cases = {case.digest: case for case in cases}
        self._setting = _setting(shell)
        self.proposer = Proposer(proposing, lambda id: list(self._known(id, "learn").values()))
        self._trials_made = 0
        self._in_tree: set[str] = set()
        self.ran_out = False
        """Whether tokens ended the search."""
        self.choose: Sequence[str] = ()
        self.kept_back = 0
        """Trials whose tokens the search must leave, for the untouched cases."""

    def tree_from(self, root: Variant) -> Node:
        """With the working variants that earlier searches grew from it."""
        archive = all_variants(self._shell.home)
        if root.id not in archive:
            save_variant(self._shell.home, root)
        nodes = {root.id: Node(root.id)}
        for id, variant in archive.items():
            is_usable = variant.works and not Resources(variant.overrides, lambda _: None).unusable
            if variant.parent in nodes and id not in nodes and is_usable:
                nodes[id] = Node(id, nodes[variant.parent])
                nodes[variant.parent].children.append(nodes[id])
        for id, node in nodes.items():
            node.marks = {case: trial.mark for case, trial in self._known(id, "learn", "choose").items()}
        self._in_tree = set(nodes)
        return nodes[root.id]

    def trials(self, id: str, cases: Sequence[str]) -> dict[str, Trial]:
        shell, known = self._shell, self._known(id, "learn", "choose", "judge")
        overrides = find_variant(shell.home, id).overrides
        # Requests that list the same functions follow each other, so that a server reads the list once.
        wanted = sorted((case for case in cases if case not in known), key=self._nearest_capabilities)

        def make(case: str) -> None:
            shell.front.cancel.check()
            trial = self._attempt(Resources(overrides, lambda _: None), self._cases[case])
            known[case] = trial._replace(setting=self._setting)
            save_trial(shell.home, id, case, known[case])

        at_once = _AT_ONCE if shell.model.remote else 1
        for first in range(0, len(wanted), at_once):
            if len(wanted) > 20 and first % 20 == 0:
                shell.status(f"Trying {id} on case {first + 1} of {len(wanted)}")
            batch = wanted[first : first + at_once]
            with ThreadPoolExecutor(at_once) as pool:
                list(pool.map(make, batch) if at_once > 1 else map(make, batch))
            self._trials_made += len(batch)
            self._on_spent(len(batch))
        return {case: known[case] for case in cases}

    def marks(self, variant: str, cases: Sequence[str]) -> Mapping[str, Mark]:
        self._shell.status(f"Trying {variant}")
        return {case: trial.mark for case, trial in self.trials(variant, cases).items()}

    def propose(self, parent: str, failures: Sequence[str], manner: Manner) -> Child:
        self._shell.status(f"Looking for an edit to {parent}")
        trials = self.trials(parent, failures)
        child = self.proposer.child_of(find_variant(self._shell.home, parent), trials, manner, self._in_tree)
        self._on_spent(PROPOSAL_COST)
        shown = commonest_failures(trials)
        if not child:
            return Child("", shown)
        self._in_tree.add(child.id)
        save_variant(self._shell.home, all_variants(self._shell.home).get(child.id, child))
        after = self.trials(child.id, shown)
        return Child(child.id, shown, all(set(after[case].used).isdisjoint(trials[case].used) for case in shown))

    def note(self, node: Node, works: bool, gain: int) -> None:
        marks = [node.marks[case] for case in self.choose if case in node.marks]
        variant = find_variant(self._shell.home, node.variant)
        if node.parent and node.parent.variant == variant.parent:  # or it was first reached in another way
            variant = variant._replace(works=works, gain=gain)
        save_variant(self._shell.home, variant._replace(right=marks.count("right"), tried=len(marks)))

    def can_afford(self, trials: int) -> bool:
        """The search always has a quarter of the budget. If the rest is not enough, the task can be resumed."""
        meter = self._shell.meter
        each = meter.spent / max(self._trials_made, 1)
        self.ran_out = meter.spent + min(each * (trials + self.kept_back), 0.75 * meter.budget) >= meter.budget
        return not self.ran_out

    def _known(self, id: str, *parts: str) -> dict[str, Trial]:
        return {
            case: trial
            for case, trial in trials_of(self._shell.home, id).items()
            if trial.setting == self._setting and case in self._cases and self._cases[case].part in parts
        }

    def _nearest_capabilities(self, case: str) -> list[str]:
        return [entry.name for entry in self._shell.search.shortlist(self._cases[case].request)]


def _setting(shell: Shell) -> str:
    """A digest of all that a trial depends on, besides its variant and its case."""
    capabilities = sorted(entry.digest for entry in shell.index.entries())
    parts = [shell.model.name, profile_of(shell), shell.settings, capabilities, facts(shell.home)]
    return hashlib.sha256(ascii([*parts, *map(shipped, shipped_names())]).encode()).hexdigest()[:16]
