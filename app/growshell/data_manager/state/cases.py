"""Requests with their right outcomes, by which growshell's way of working is judged. They never enter git."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.home import Home

Part = Literal["learn", "choose", "judge"]


class Case(NamedTuple):
    request: str
    kind: Literal["call", "result"]
    function: str = ""
    """What should be called, as `growshell run` takes it. Empty if nothing should."""
    arguments: Mapping[str, Any] | None = None
    """None if any will do."""
    expected: Any = None
    part: Part | None = None
    """It is given one when it is first used, and keeps that."""
    is_correction: bool = False

    @property
    def key(self) -> str:
        """A request makes one case, however it is spaced or capitalised."""
        return _digest(" ".join(self.request.casefold().split()))

    @property
    def digest(self) -> str:
        """Changes with what is expected, too."""
        return _digest([self.request, self.kind, self.function, self.arguments, self.expected])


def stored_cases(home: Home) -> dict[str, Case]:
    return {key: Case(**record) for key, record in _records(home).all().items()}


def store_cases(home: Home, cases: Iterable[Case]) -> None:
    records = _records(home)
    with transaction(home):
        for case in cases:
            part = (records.get(case.key) or {}).get("part") or case.part
            records.put(case.key, case._replace(part=part)._asdict())


def erase_cases(home: Home) -> None:
    with transaction(home):
        for key in stored_cases(home):
            _records(home).delete(key)


def _records(home: Home) -> Records:
    return Records(home, "case")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
