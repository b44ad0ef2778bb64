"""Stopping work from another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from growshell.errors import Cancelled


class Cancel:
    """Set once by a front. Whatever blocks registers a way to be woken."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stops: list[Callable[[], object]] = []
        self.is_set = False

    def set(self) -> None:
        with self._lock:
            self.is_set = True
            stops = list(self._stops)
        for stop in stops:
            stop()

    def check(self) -> None:
        if self.is_set:
            raise Cancelled

    @contextmanager
    def calling(self, stop: Callable[[], object]) -> Iterator[None]:
        """Have `stop` called if the block is cancelled. A cancelled block ends in Cancelled."""
        with self._lock:
            self.check()
            self._stops.append(stop)
        try:
            yield
        finally:
            with self._lock:
                self._stops.remove(stop)
            self.check()
