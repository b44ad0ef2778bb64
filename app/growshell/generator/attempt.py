"""What a build came to."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from growshell.errors import Declined
from growshell.generator.spec import Spec
from growshell.generator.task import Task
from growshell.generator.witnesses import FIRST_WITNESSES
from growshell_validators.answers import Vote
from growshell_validators.matrix import Cell, Test
from growshell_validators.verdict import Verdict


@dataclass(frozen=True)
class Attempt:
    task: Task
    candidates: tuple[str, ...]
    tests: tuple[Test, ...]
    cells: tuple[tuple[Cell, ...], ...]
    verdict: Verdict
    vote: Vote
    """How the witnesses stand to the winner's answer. The verdict's confidence includes it."""
    clock: datetime
    threshold: float
    refused: tuple[str, ...] = ()
    """Why each reply that took no part was refused."""

    @property
    def spec(self) -> Spec:
        return self.task.spec

    @property
    def accepted(self) -> bool:
        return self.verdict.winner is not None and self.verdict.confidence >= self.threshold

    @property
    def has_agreed_answer(self) -> bool:
        """Whether the winner's answer to this one request can be given, whatever it does on other input."""
        return self.vote.agreed >= FIRST_WITNESSES and not self.vote.opposed

    @property
    def best(self) -> str | None:
        return self.candidates[self.verdict.ranking[0]] if self.candidates else None

    @property
    def tried(self) -> str:
        """What was tried, and why it was not enough. Only a second line can quote the user's content."""
        said = [f"Tried {len(self.candidates) + len(self.refused)} candidates for {self.spec.main.signature}."]
        if self.refused:
            commonest = Counter(self.refused).most_common(1)[0][0]
            said.append(f"{len(self.refused)} could not take part, mostly because: {commonest.rstrip('.')}.")
        if self.candidates:
            said.append(self.verdict.reason)
        if self.vote.is_against:
            said.append(f"{self.vote.opposed} programs written from the request alone agree on another answer.")
        if self.verdict.winner is not None:
            said.append(f"Confidence is {self.verdict.confidence:.0%}, and {self.threshold:.0%} is needed.")
        return " ".join(said) + self._first_error()

    def _first_error(self) -> str:
        if self.verdict.winner is not None or not self.candidates:
            return ""
        errors = [cell.error for cell in self.cells[self.verdict.ranking[0]] if cell.error]
        return f"\nFor example: {' '.join(errors[0].split())[:600]}" if errors else ""


class Unsure(Declined):
    """A build that was not convincing. The user may go on from its attempt."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(f"Not sure enough, so nothing was stored; an example may settle it. {attempt.tried}")
        self.attempt = attempt
