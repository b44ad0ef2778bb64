"""The one search for code. Builds, revisions, adaptations and migrations differ only in their three parts.

A proposer writes prompts and reads replies, constraints refuse candidates, and a judge weighs the rest by running them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from growshell.errors import BudgetSpent
from growshell.models.interface import Prompt, Reply
from growshell.shell import Shell

Constraint = Callable[[str], Sequence[str]]
"""Gives the reasons why a candidate cannot take part."""


class Failure(NamedTuple):
    """A candidate that is known to be wrong. The next round is shown it."""

    source: str
    reasons: Sequence[str]


class Unusable(Exception):
    """A proposer may refuse a reply with this, which says why."""


class Standing(NamedTuple):
    """Where the search stands after a round."""

    accepted: bool
    """Whether some candidate will do."""
    settled: bool
    """Whether another round is needless."""
    failure: Failure | None = None


class Proposer(Protocol):
    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        """Prompts for `count` candidates in all. Rounds count from 0."""

    def source_in(self, reply: str) -> str:
        """The whole module that a reply stands for."""


class Judge:
    """Accepts any candidate that meets the constraints. A subclass asks for evidence, and weighs it."""

    def __init__(self) -> None:
        self.candidates: list[str] = []

    def prompts(self, round: int) -> Sequence[Prompt]:
        """Prompts for evidence, such as tests. They are sent together with the proposer's."""
        return []

    def take_evidence(self, reply: Reply) -> None:
        """A reply to one of its own prompts."""

    def take_candidate(self, source: str) -> None:
        self.candidates.append(source)

    def take_refusal(self, refusal: Failure) -> None:
        """A candidate that takes no part."""

    def standing(self, rounds: int) -> Standing:
        return Standing(accepted=bool(self.candidates), settled=bool(self.candidates))


class Search:
    def __init__(self, shell: Shell, proposer: Proposer, constraints: Sequence[Constraint], judge: Judge) -> None:
        self._shell, self._proposer, self._constraints, self._judge = shell, proposer, constraints, judge
        self._drafted = 0
        self._problems: dict[str, Sequence[str]] = {}
        self.rounds = 0
        self.standing = Standing(accepted=False, settled=False)
        self.refusals: list[Failure] = []
        self.written: list[tuple[str, str]] = []
        """The role and the source of every candidate, refused or not."""

    def run(self) -> None:
        """Go on until the judge has settled, or the rounds or tokens are spent."""
        while not self.standing.settled and self.rounds < self._shell.tuned_settings.rounds:
            try:
                self.next_round()
            except BudgetSpent:
                if not self.standing.accepted:
                    raise
                return

    def draft(self, count: int, evidence: Sequence[Prompt] = ()) -> None:
        """A few candidates ahead of the first round, which counts them among its own."""
        self._drafted = count
        self.sample(self._proposer.prompts(count, 0, None), evidence)

    def next_round(self) -> None:
        count = self._shell.tuned_settings.candidates - (0 if self.rounds else self._drafted)
        self._shell.status(f"Round {self.rounds + 1}: writing {max(count, 0)} candidates")
        failure = self.standing.failure or self.nearest_refusal()
        self.sample(self._proposer.prompts(count, self.rounds, failure), self._judge.prompts(self.rounds))
        self.end_round()

    def end_round(self) -> None:
        self.rounds += 1
        self.standing = self._judge.standing(self.rounds)

    def nearest_refusal(self) -> Failure | None:
        """The latest of the refused candidates with the fewest faults, while no candidate will do."""
        if self.standing.accepted or not self.rounds:
            return None
        written = [refusal for refusal in reversed(self.refusals) if refusal.source in self._problems]
        return min(written, key=lambda refusal: len(refusal.reasons), default=None)

    def sample(self, proposals: Sequence[Prompt], evidence: Sequence[Prompt]) -> None:
        """One round trip. Replies are taken in as they arrive."""
        prompts = [prompt for prompt in (*proposals, *evidence) if prompt.samples > 0]
        for reply in self._shell.model.replies(prompts):
            if reply.prompt in evidence:
                self._judge.take_evidence(reply)
            elif reply.problem:
                self.written.append((reply.prompt.role, ""))
                self._refuse(Failure(reply.text, [reply.problem]))
            else:
                self.written.append((reply.prompt.role, self._consider(reply.text)))

    def _consider(self, reply: str) -> str:
        """Gives its source."""
        try:
            source = self._proposer.source_in(reply)
        except Unusable as problem:
            self._problems[reply] = [str(problem)]
            source = reply
        if source not in self._problems:
            self._problems[source] = self._first_problems(source)
        if self._problems[source]:
            self._refuse(Failure(source, self._problems[source]))
        else:
            self._judge.take_candidate(source)
        return source

    def _first_problems(self, source: str) -> Sequence[str]:
        """A later constraint may rely on the earlier ones, as running code does on its being Python."""
        for constraint in self._constraints:
            if problems := constraint(source):
                return problems
        return []

    def _refuse(self, refusal: Failure) -> None:
        self.refusals.append(refusal)
        self._judge.take_refusal(refusal)
