"""Choosing among ways of working by what each has earned, while still trying the little-known ones (UCB1)."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Record(NamedTuple):
    credit: float = 0
    tries: int = 0
    """Each earns a credit from 0 to 1."""

    @property
    def mean(self) -> float:
        return self.credit / self.tries if self.tries else 0


def choose(records: Mapping[str, Record], count: int) -> list[str]:
    """The `count` with the highest mean credit + sqrt(2 ln t / n). One that is untried comes first."""
    total = sum(record.tries for record in records.values())

    def promise(name: str) -> float:
        record = records[name]
        return record.mean + math.sqrt(2 * math.log(total) / record.tries) if record.tries else math.inf

    return sorted(records, key=promise, reverse=True)[:count]
