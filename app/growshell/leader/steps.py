"""A request of several steps. Results pass between them as data, never through the model."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from growshell.errors import Cancelled, Declined, GrowshellError, ModelUnavailable, Rejected, Waiting
from growshell.events import Planned
from growshell.leader.request import Request
from growshell.leader.requests import serve
from growshell.leader.understanding import understand
from growshell.outcome import Outcome
from growshell.shell import Shell

_REFERENCE = re.compile(r"\$([1-9]\d?)(?![\d.,]\d|\d)")


class Plan:
    """Steps by number. A second plan goes on counting, so that the results of the first keep their names."""

    def __init__(self, shell: Shell, request: Request) -> None:
        self._shell = shell
        self._request = request._replace(whole=request.text, done={})
        self.steps: dict[int, str] = {}
        self.outcomes: dict[int, Outcome] = {}

    @property
    def done(self) -> dict[int, Outcome]:
        return {number: outcome for number, outcome in sorted(self.outcomes.items()) if not outcome.error}

    def run(self, steps: Sequence[str]) -> int | None:
        """Run each step as soon as those that it refers to are done. Returns the number of the first that failed."""
        first = len(self.steps) + 1
        self.steps |= dict(enumerate(steps, first))
        self._shell.front.emit(Planned(tuple(steps)))
        waiting = list(range(first, len(self.steps) + 1))
        while waiting:
            ready = [number for number in waiting if self._needs(number) <= self.done.keys()] or waiting[:1]
            with ThreadPoolExecutor() as pool:
                try:
                    self.outcomes |= dict(zip(ready, pool.map(self._serve, ready), strict=True))
                except KeyboardInterrupt:
                    self._shell.front.cancel.set()
                    raise
            if failed := [number for number in ready if self.outcomes[number].error]:
                return failed[0]
            waiting = [number for number in waiting if number not in ready]
        return None

    def unused(self) -> list[int]:
        """The steps whose results no other step took: together they are the answer."""
        taken = {needed for number in self.steps for needed in self._needs(number)}
        return [number for number in self.done if number not in taken]

    def _needs(self, number: int) -> set[int]:
        """A sum of money that the user wrote, such as $5, is no reference."""
        found = _REFERENCE.finditer(self.steps[number])
        return {int(each[1]) for each in found if int(each[1]) < number and each[0] not in self._request.whole}

    def _serve(self, number: int) -> Outcome:
        text = self.steps[number]
        values = {f"${needed}": self.done[needed].result for needed in self._needs(number) if needed in self.done}
        piped = self._request.piped if not values else b""
        try:
            if len(values) < len(self._needs(number)):
                raise Declined("It needs the result of a step that failed.")
            return serve(
                self._shell, self._request._replace(text=text, values={**self._request.values, **values}, piped=piped)
            )
        except GrowshellError as error:
            return Outcome(error=error)


def follow(shell: Shell, request: Request, steps: Sequence[str]) -> Outcome:
    plan = Plan(shell, request)
    failed = plan.run(steps)
    if failed and _worth_replanning(plan.outcomes[failed].error) and (others := _replan(shell, request, plan, failed)):
        failed = plan.run(others)
    done = plan.done
    notes = tuple(
        note
        for number, outcome in done.items()
        for note in (f"Step {number} is done: {plan.steps[number]}", *outcome.notes)
    )
    if failed:
        outcome = plan.outcomes[failed]
        verb = "waits" if isinstance(outcome.error, Waiting) else "failed"
        return outcome._replace(
            notes=(*notes, *outcome.notes, f"Step {failed} {verb}: {plan.steps[failed]}. No later step was run.")
        )
    return _combined(done, plan.unused())._replace(notes=notes)


def _worth_replanning(error: GrowshellError | None) -> bool:
    return (
        not isinstance(error, Waiting | Cancelled | ModelUnavailable | Rejected)
        and error is not None
        and error.kind != "budget_spent"
    )


def _replan(shell: Shell, request: Request, plan: Plan, failed: int) -> tuple[str, ...]:
    notes = [f"Already done, with the result ${number}: {plan.steps[number]}" for number in plan.done]
    notes.append(f"This step failed: {plan.steps[failed]}")
    notes.append(f'Give other "steps" for what is left. Their results are ${len(plan.steps) + 1} and on.')
    try:
        steps = understand(shell, request, notes).steps
    except Declined:
        return ()
    return () if plan.steps[failed] in steps else steps


def _combined(done: Mapping[int, Outcome], answers: Sequence[int]) -> Outcome:
    results = [done[number].result for number in answers if done[number].result is not None]
    confidences = [outcome.confidence for outcome in done.values() if outcome.confidence is not None]
    return done[max(done)]._replace(
        route="built" if any(outcome.route == "built" for outcome in done.values()) else "reused",
        result=results[0] if len(results) == 1 else results or None,
        confidence=min(confidences, default=None),
    )
