"""A guest's only way to the app. Any thread may use it."""

import pickle
from _thread import RLock
from collections.abc import Iterable
from typing import Any

from growshell.runner.sandbox.protocol import read_frame, write_frame
from growshell.runner.values import encode


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._writing = RLock()
        self._asking = RLock()

    def tell(self, *message: object) -> None:
        body = encode(list(message))
        with self._writing:
            write_frame(self._descriptor, body)

    def report(self, *message: object) -> None:
        """Say something that the app passes on to whoever set the task."""
        self.tell("report", *message)

    def send(self, method: str, url: str, headers: Iterable[tuple[str, str]], body: bytes) -> Any:
        """Have the app make an HTTP request."""
        with self._asking:
            self.tell("request", method, url, [tuple(header) for header in headers], body)
            return pickle.loads(read_frame(self._descriptor))
