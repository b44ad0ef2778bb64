"""A guest's only way to the app. Any thread may use it."""

import pickle
from _thread import RLock
from collections.abc import Iterable
from typing import Any

from growshell.runner.sandbox.protocol import read_frame, write_frame
from growshell.runner.values import encode

_TURN_SECONDS = 0.005


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._writing = RLock()
        self._reading = RLock()
        self._replies: dict[int, Any] = {}
        self.asked = 0

    def tell(self, *message: object) -> None:
        body = encode(list(message))
        with self._writing:
            write_frame(self._descriptor, body)

    def report(self, *message: object) -> None:
        """Say something that the app passes on to whoever set the task."""
        self.tell("report", *message)

    def ask(self, service: str, *arguments: object) -> Any:
        """The reply of one of the app's services. Replies come in any order, and any waiting thread reads them."""
        with self._writing:
            self.asked = number = self.asked + 1
            self.tell("ask", number, service, *arguments)
        while number not in self._replies:
            if self._reading.acquire(timeout=_TURN_SECONDS):
                try:
                    if number not in self._replies:
                        answered, reply = pickle.loads(read_frame(self._descriptor))
                        self._replies[answered] = reply
                finally:
                    self._reading.release()
        return self._replies.pop(number)

    def send(self, method: str, url: str, headers: Iterable[tuple[str, str]], body: bytes) -> Any:
        """Have the app make an HTTP request."""
        return self.ask("request", method, url, [tuple(header) for header in headers], body)

    def model(self, text: str) -> str:
        """What a capability gets for its `model` parameter."""
        if not isinstance(text, str):
            raise TypeError(f"model() takes a text, not a {type(text).__name__}")
        outcome, *parts = self.ask("model", str(text))
        if outcome == "failure":
            raise RuntimeError(parts[1])
        return str(parts[3].decode())
