"""How a candidate that streams or asks is run in a test, where nobody waits and nobody answers."""

import builtins
import time
from collections.abc import Callable, Iterator

from growshell.runner.sandbox.guest.channel import Channel

ASKS = "(it asks a question)"
"""Stands for the result of a call that has no answers to go on with."""
ENDLESS_SECONDS = 1
MOST_REQUESTS = 100
MANY_VALUES = 100_000
COMPARED_VALUES = 10
"""Of a stream that does not end."""

_real_time = time.monotonic


class Unscripted(BaseException):
    """The code asks, and the test has given no answers."""


class Endless(BaseException):
    """A stream has gone on for long enough to be taken for one that never ends."""


class Scenario:
    def __init__(self, channel: Channel, raised: list[BaseException]) -> None:
        """What a stream raises is added to `raised`."""
        self._channel, self._raised = channel, raised
        self._answer: Callable[[str], str] | None = None
        self._streams: list[tuple[Iterator[object], list[object]]] = []
        self._stepping_since: float | None = None
        builtins.input = self._input

    def type_in(self, *answers: object) -> list[str]:
        """Script `input`, with texts or with a function of the prompt. The list fills with the prompts."""
        prompts: list[str] = []

        def answer(prompt: str) -> str:
            prompts.append(prompt)
            if answers and callable(answers[0]):
                return str(answers[0](prompt))
            if len(prompts) > len(answers):
                raise EOFError("it asks more questions than the test answers")
            return str(answers[len(prompts) - 1])

        self._answer = answer
        return prompts

    def _input(self, prompt: object = "") -> str:
        if self._answer is None:
            raise Unscripted
        return self._answer(str(prompt))

    def followed(self, stream: Iterator[object]) -> Iterator[object]:
        """It runs only as far as the test reads it, so that the test can change things in between."""
        values: list[object] = []
        follower = self._follow(stream, values)
        self._streams.append((follower, values))
        return follower

    def _follow(self, stream: Iterator[object], values: list[object]) -> Iterator[object]:
        self._stepping_since = _real_time()
        try:
            for value in stream:
                values.append(value)
                if len(values) > MANY_VALUES:
                    self.stop_if_endless()
                yield value
        except Exception as error:
            self._raised.append(error)
            raise

    def stop_if_endless(self) -> None:
        if self._stepping_since is None:
            return
        if _real_time() - self._stepping_since > ENDLESS_SECONDS or self._channel.asked > MOST_REQUESTS:
            raise Endless("the stream does not end")

    def finish(self) -> None:
        """Run the streams that the test never read, and report what each gave."""
        for follower, values in self._streams:
            try:
                if not values:
                    list(follower)
            except Endless:
                del values[COMPARED_VALUES:]
            except Unscripted:
                values.append(ASKS)
            self._channel.report("returned", values)
