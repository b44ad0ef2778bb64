"""Counting calls and tokens."""

import threading
from dataclasses import dataclass

from growshell.errors import BudgetSpent


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    uncounted_calls: int = 0
    """Calls whose tokens the server did not report."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.uncounted_calls + other.uncounted_calls,
        )


class Meter:
    """The usage of one request, against its budget."""

    def __init__(self, budget: int, within: "Meter | None" = None) -> None:
        """All that it counts is also counted by the meter that it is `within`."""
        self.budget, self._within = budget, within
        self.usage = Usage()
        self._estimated = 0
        self._lock = threading.Lock()

    def add(self, usage: Usage, estimated_tokens: int = 0) -> None:
        """Count a call. The estimate stands in, for the budget alone, where the server reports nothing."""
        with self._lock:
            self.usage += usage
            self._estimated += estimated_tokens
        if self._within:
            self._within.add(usage, estimated_tokens)

    @property
    def spent(self) -> int:
        return self.usage.tokens + self._estimated

    def check(self) -> None:
        if self._within:
            self._within.check()
        if self.spent >= self.budget:
            raise BudgetSpent(
                f"Stopped at this request's budget of {self.budget} tokens. Raise it: growshell config token_budget N"
            )
