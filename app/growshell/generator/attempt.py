"""What a build came to."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from growshell.generator.spec import Order, Spec
from growshell_validators.matrix import Cell, Test
from growshell_validators.verdict import Verdict


@dataclass(frozen=True)
class Attempt:
    order: Order
    candidates: tuple[str, ...]
    tests: tuple[Test, ...]
    cells: tuple[tuple[Cell, ...], ...]
    verdict: Verdict
    clock: datetime
    threshold: float
    refused: tuple[str, ...] = ()
    """Why each reply that took no part was refused."""

    @property
    def spec(self) -> Spec:
        return self.order.spec

    @property
    def accepted(self) -> bool:
        return self.verdict.winner is not None and self.verdict.confidence >= self.threshold

    @property
    def best(self) -> str | None:
        return self.candidates[self.verdict.ranking[0]] if self.candidates else None

    @property
    def tried(self) -> str:
        """What was tried, and why it was not enough."""
        said = [f"Tried {len(self.candidates) + len(self.refused)} candidates for {self.spec.signature}."]
        if self.refused:
            commonest = Counter(self.refused).most_common(1)[0][0]
            said.append(f"{len(self.refused)} could not take part, mostly because: {commonest.rstrip('.')}.")
        if self.candidates:
            said.append(self.verdict.reason)
        if self.verdict.winner is not None:
            said.append(f"Confidence is {self.verdict.confidence:.0%}, and {self.threshold:.0%} is needed.")
        elif self.candidates and (errors := [cell.error for cell in self.cells[self.verdict.ranking[0]] if cell.error]):
            said.append(f"For example: {errors[0][:300]}")
        return " ".join(said)
