"""What a guest asks of the app: an HTTP request, a line from the user, the model's reply, or a program's run."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from growshell.cancel import Cancel
from growshell.runner.sandbox.jobs import Audience, HttpFailure, HttpReply, HttpRequest, Web, model_request
from growshell.runner.sandbox.protocol import Job

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

MOST_AT_ONCE = 8

Answer = tuple[object, ...]
"""An HttpFailure stands for the failure of any service."""


class Answered(NamedTuple):
    number: int
    what: str
    """As a refusal names it."""
    answer: Answer


class _Started(NamedTuple):
    number: int
    what: str
    is_program: bool
    future: "Future[Answer]"


class Services:
    """Models and programs work in threads, so that the code may wait for several at once."""

    def __init__(self, job: Job, web: Web | None, audience: Audience | None) -> None:
        self._job, self._web, self._audience = job, web, audience
        self._pool: ThreadPoolExecutor | None = None
        self._started: list[_Started] = []
        self._answered: list[Answered] = []
        self._over = Cancel()
        self.wakeup, waking = os.pipe()
        """It can be read when some work has ended."""
        self._wake = open(waking, "wb", buffering=0)  # noqa: SIM115

    @property
    def waiting(self) -> int:
        return len(self._started)

    @property
    def runs_a_program(self) -> bool:
        return any(each.is_program for each in self._started)

    def take(self, number: int, message: list[object]) -> bool:
        """False if the message is none that a service understands."""
        match message:
            case ["request", str(method), str(url), list(headers), bytes(body)] if all(map(_is_header, headers)):
                answer = self._send(HttpRequest(method, url, tuple(headers), body))
                self._answered.append(Answered(number, f"{method} {url.partition('?')[0]}", answer))
            case ["input", str(prompt)]:
                line = self._audience.answer(prompt) if self._audience else None
                failure = HttpFailure("connection", f"nobody answered {prompt.strip()[:200]!r}")
                self._answered.append(Answered(number, "input", failure if line is None else (line,)))
            case ["model", str(text)]:
                work = (
                    self._audience.consult(text)
                    if self._audience
                    else partial(self._send, model_request(text), "a model")
                )
                self._start(number, "the model", False, work)
            case ["program", list(words), bytes(given), str(folder), dict(variables), float(seconds), bool(merged)]:
                from growshell.runner.services.programs.launch import Command, run_program

                if not words or not all(type(text) is str for text in (*words, *variables, *variables.values())):
                    return False
                if self._audience:
                    self._audience.waits()
                command = Command(words, given, folder, variables, seconds, merged)
                self._start(number, f"running {words[0]}", True, partial(run_program, command, self._job, self._over))
            case _:
                return False
        return True

    def answers(self) -> list[Answered]:
        """Those that have come since the last time. It raises what a service raised."""
        for each in [each for each in self._started if each.future.done()]:
            self._started.remove(each)
            self._answered.append(Answered(each.number, each.what, each.future.result()))
        answered, self._answered = self._answered, []
        return answered

    def close(self) -> None:
        """No program is left when this returns. A call of the model that is under way ends by itself."""
        self._over.set()
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
        for each in self._started:
            if each.is_program and not each.future.cancelled():
                each.future.exception()
        self._wake.close()
        os.close(self.wakeup)

    def _send(self, request: HttpRequest, what: str = "the web") -> HttpReply | HttpFailure:
        refusal = HttpFailure("refused", f"This code has no access to {what}.")
        return self._web.send(request) if self._web else refusal

    def _start(self, number: int, what: str, is_program: bool, work: Callable[[], Answer]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(MOST_AT_ONCE)
        future = self._pool.submit(work)
        self._started.append(_Started(number, what, is_program, future))
        future.add_done_callback(self._wake_up)

    def _wake_up(self, _: object) -> None:
        try:
            self._wake.write(b".")
        except (ValueError, BrokenPipeError):
            return  # the job is over


def _is_header(header: object) -> bool:
    return type(header) is tuple and list(map(type, header)) == [str, str]
