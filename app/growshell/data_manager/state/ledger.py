"""The record of use: recent requests in full, and totals for all time."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.storage import locked, write_atomic

FORMAT = 1
MAX_BYTES = 4_000_000
"""Past this, the older half of the uses is folded into the totals on the first line."""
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


class Count(NamedTuple):
    uses: int
    failures: int
    last: float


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


class _Totals(NamedTuple):
    bill: Bill
    counts: dict[str, Count]


class Ledger:
    def __init__(self, home: Home) -> None:
        self._file = home.state / "ledger.jsonl"
        self._lock = home.state / "ledger.lock"

    def record(self, use: Use) -> None:
        line = _line(_bounded(use))
        try:
            with locked(self._lock), open(self._file, "a+b", opener=_private) as file:
                size = file.seek(0, os.SEEK_END)
                torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
                file.write(b"\n" + line if torn else line)
                file.flush()
                if size > MAX_BYTES:
                    self._fold()
        except OSError as error:
            raise StorageFailed(f"Cannot write {self._file}: {error.strerror}. Mend that, and try again.") from error

    def recent(self, limit: int = 20) -> list[Use]:
        """The latest uses, newest first."""
        return _read(self._file)[1][::-1][:limit]

    def counts(self) -> Mapping[str, Count]:
        return _added(*_read(self._file)).counts

    def bill(self) -> Bill:
        return _added(*_read(self._file)).bill

    def _fold(self) -> None:
        totals, uses = _read(self._file)
        half = len(uses) // 2
        first = json.dumps({"format": FORMAT, **_added(totals, uses[:half])._asdict()}).encode() + b"\n"
        write_atomic(self._file, first + b"".join(map(_line, uses[half:])))


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _bounded(use: Use) -> Use:
    fits = len(json.dumps(dict(use.arguments or {}), default=str)) <= MAX_ARGUMENTS
    arguments = dict(use.arguments) if fits and use.arguments is not None else None
    return use._replace(request=use.request[:MAX_TEXT], arguments=arguments, error=use.error and use.error[:MAX_TEXT])


def _line(use: Use) -> bytes:
    return json.dumps({"format": FORMAT, **use._asdict()}, default=str).encode() + b"\n"


def _read(file: Path) -> tuple[_Totals, list[Use]]:
    totals, uses = _Totals(Bill(), {}), []
    for line in file.read_bytes().splitlines() if file.exists() else ():
        try:
            record = json.loads(line)
            if record.pop("format") != FORMAT:
                raise StorageFailed(f"{file} was written by a newer growshell. Upgrade growshell.")
            if "bill" in record:
                totals = _Totals(Bill(*record["bill"]), {name: Count(*row) for name, row in record["counts"].items()})
            else:
                uses.append(Use(**record))
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # a line that a kill or a full disk cut short
    return totals, uses


def _added(totals: _Totals, uses: Iterable[Use]) -> _Totals:
    bill, counts = totals.bill, dict(totals.counts)
    for use in uses:
        bill = Bill(
            bill.requests + 1,
            bill.calls + use.calls,
            bill.prompt_tokens + use.prompt_tokens,
            bill.completion_tokens + use.completion_tokens,
            bill.seconds + use.seconds,
            bill.free_reuses + (use.route == "reused" and not use.calls and not use.error),
        )
        if use.capability:
            count = counts.get(use.capability, Count(0, 0, use.time))
            counts[use.capability] = Count(count.uses + 1, count.failures + bool(use.error), max(count.last, use.time))
    return _Totals(bill, counts)
