"""The record of use: recent requests in full, and totals for all time."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records, query, transaction
from growshell.home import Home

MAX_USES = 10_000
"""Older uses count only in the totals."""
MAX_TEXT = 2_000
MAX_ARGUMENTS = 8_000


class Use(NamedTuple):
    time: float
    """Seconds since the epoch."""
    request: str
    route: str | None
    capability: str | None = None
    function: str | None = None
    arguments: Mapping[str, Any] | None = None
    """None as well where they were too large to keep."""
    error: str | None = None
    seconds: float = 0.0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    scheduled: bool = False
    """Whether a schedule made the call, and not the user."""


class Count(NamedTuple):
    uses: int
    failures: int
    last: float

    def plus(self, use: Use) -> "Count":
        failures = self.failures + 1 if use.error else self.failures
        return Count(self.uses + 1, failures, max(self.last, use.time))


class Bill(NamedTuple):
    requests: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    free_reuses: int = 0
    """Successful reuses that called no model."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def plus(self, use: Use) -> "Bill":
        was_free = use.route == "reused" and not use.calls and not use.error
        return Bill(
            self.requests + 1,
            self.calls + use.calls,
            self.prompt_tokens + use.prompt_tokens,
            self.completion_tokens + use.completion_tokens,
            self.seconds + use.seconds,
            self.free_reuses + 1 if was_free else self.free_reuses,
        )


class Ledger:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._bill = Records(home, "bill")
        self._counts = Records(home, "use-count")

    def record(self, use: Use) -> None:
        text = json.dumps(_shortened(use)._asdict(), default=str)
        with transaction(self._home) as database:
            database.execute("INSERT INTO uses VALUES (NULL, ?)", [text])
            database.execute("DELETE FROM uses WHERE id <= last_insert_rowid() - ?", [MAX_USES])
            self._bill.put("all", self.bill().plus(use)._asdict())
            if use.capability:
                stored = self._counts.get(use.capability)
                count = Count(**stored) if stored else Count(0, 0, use.time)
                self._counts.put(use.capability, count.plus(use)._asdict())

    def recent(self, limit: int = 20) -> list[Use]:
        """The latest uses, newest first."""
        rows = query(self._home, "SELECT record FROM uses ORDER BY id DESC LIMIT ?", [min(limit, MAX_USES)])
        return [Use(**json.loads(record)) for (record,) in rows]

    def counts(self) -> Mapping[str, Count]:
        return {name: Count(**record) for name, record in self._counts.all().items()}

    def bill(self) -> Bill:
        return Bill(**(self._bill.get("all") or {}))


def _shortened(use: Use) -> Use:
    arguments = None if use.arguments is None else dict(use.arguments)
    if len(json.dumps(arguments, default=str)) > MAX_ARGUMENTS:
        arguments = None
    return use._replace(request=use.request[:MAX_TEXT], arguments=arguments, error=use.error and use.error[:MAX_TEXT])
