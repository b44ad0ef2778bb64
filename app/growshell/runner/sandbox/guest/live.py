"""What a real call shows and asks while it runs."""

import builtins
import io
import sys
import time
from collections.abc import Callable, Iterator

from growshell.runner.sandbox.guest.channel import Channel

SENT_SINGLY = 1000
BATCH_SECONDS = 0.05
"""After the first values, those that come in a rush travel together."""


class Live:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._batch: list[object] = []
        self._sent_at = 0.0
        self._has_slept = False
        self._sleep = time.sleep

    def install(self) -> None:
        builtins.input = self.input
        time.sleep = self.sleep  # type: ignore[assignment]
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)

    def input(self, prompt: object = "") -> str:
        self._flush()
        outcome, *parts = self._channel.ask("input", str(prompt))
        if outcome == "failure":
            raise EOFError(parts[1])
        return str(parts[0])

    def sleep(self, seconds: float) -> None:
        self._flush()
        if not self._has_slept:
            self._has_slept = True
            self._channel.tell("sleeping")
        self._sleep(seconds)

    def stream(self, values: Iterator[object], prepare: Callable[[object], object]) -> int:
        """Send each value as it comes, and say how many there were."""
        count = 0
        self._channel.tell("yielded", [])
        try:
            for count, value in enumerate(values, 1):
                self._batch.append(prepare(value))
                if count <= SENT_SINGLY or time.monotonic() - self._sent_at > BATCH_SECONDS:
                    self._flush()
        finally:
            self._flush()
        return count

    def _flush(self) -> None:
        sys.stdout.flush()
        batch, self._batch = self._batch, []
        if batch:
            self._channel.tell("yielded", batch)
            self._sent_at = time.monotonic()
