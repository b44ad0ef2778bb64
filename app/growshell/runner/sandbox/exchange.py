"""One job in one guest: send it, serve its requests, hold it to its limits, and collect what it says."""

import _socket
import codecs
import math
import os
import pickle
import select
import signal
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.cancel import Cancel
from growshell.home import Home
from growshell.runner.sandbox.asking import Answered, Services
from growshell.runner.sandbox.jobs import Audience, Fault, HttpFailure, Program, Web
from growshell.runner.sandbox.process import Sandbox
from growshell.runner.sandbox.protocol import HEADER, Code, Confinement, Job, Order, framed
from growshell.runner.values import BadValue, decode
from growshell.settings import Settings

if TYPE_CHECKING:
    from growshell.runner.staging.stage import Stage

MB = 1 << 20
PRINTED_KEPT = 20_000
PRINTED_LIMIT = 16 * MB
MAX_DENIALS = 20
START_SECONDS = 120
TICK_SECONDS = 0.1
MOST_VALUES = 5_000_000
MOST_WAITING = 1_000
TEST_REQUESTS = 200
GARBLED = Fault("killed", "The code interfered with the sandbox's channel.")


class Limits(NamedTuple):
    seconds: float | None
    message_bytes: int
    testing: bool = False
    """A test's clock stops while the app makes its requests, so their number is limited instead."""


class Transcript(NamedTuple):
    messages: list[list[Any]]
    """What the task reported, in order. It is untrusted: match its shape before use."""
    printed: str
    denials: tuple[str, ...]
    fault: Fault | None
    values: list[object] | None = None
    """What it yielded, if it is a stream."""


def code_of(program: Program) -> Code:
    packages = str(program.packages.resolve()) if program.packages else None
    return Code(
        program.name,
        program.sources,
        packages,
        dict(program.environment),
        program.text_data,
        dict(program.programs),
        program.all_folders,
    )


def confinement(home: Home, settings: Settings, folder: Path, stage: "Stage | None" = None) -> Confinement:
    readable, writable = (tuple(map(str, stage.readable)), (str(stage.root),)) if stage else ((), ())
    # A staged file is copied before it is changed, and may be of any size.
    file_bytes = _free_bytes(str(stage.root)) if stage else settings.output_mb * MB
    return Confinement(
        str(folder),
        readable,
        writable,
        str(home.root),
        settings.memory_mb * MB,
        file_bytes,
        settings.program_seconds,
        stage.uncopied if stage else (),
    )


def for_tests(settings: Settings) -> Settings:
    """A test's clock stops while a program runs, so the program gets no longer than an unattended run."""
    return replace(settings, program_seconds=min(settings.program_seconds, settings.timeout_seconds))


def run_job(
    sandbox: Sandbox,
    order: Order,
    job: Job,
    limits: Limits,
    web: Web | None,
    cancel: Cancel,
    rewrite: Callable[[bytes], bytes] = bytes,
    audience: Audience | None = None,
) -> Transcript:
    """The guest is gone when this returns. `rewrite` sees each message before it is decoded."""
    ours, theirs = _socket.socketpair()
    printed, printing = os.pipe()
    services = Services(job, web, audience)
    try:
        with cancel.calling(sandbox.kill):
            try:
                sandbox.fork(order, theirs.fileno(), printing)
            finally:
                theirs.close()
                os.close(printing)
            return _Exchange(sandbox, job, limits, services, audience, rewrite, ours.fileno(), printed).run()
    except BaseException as error:
        sandbox.kill()
        if isinstance(error, KeyboardInterrupt) and services.waiting:
            cancel.set()  # only this thread heard of it
        raise
    finally:
        services.close()
        ours.close()
        os.close(printed)


def _free_bytes(folder: str) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize


class _Stop(Exception):
    def __init__(self, fault: Fault | None) -> None:
        self.fault = fault


class _Exchange:
    def __init__(
        self,
        sandbox: Sandbox,
        job: Job,
        limits: Limits,
        services: Services,
        audience: Audience | None,
        rewrite: Callable[[bytes], bytes],
        channel: int,
        output: int,
    ) -> None:
        self.sandbox, self.limits, self.rewrite = sandbox, limits, rewrite
        self.services, self.audience = services, audience
        self.channel, self.output = channel, output
        self.outbox = bytearray(framed(pickle.dumps(job)))
        self.inbox = bytearray()
        self.received = self.requests = self.printed_bytes = 0
        self.printed = b""
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.values: list[object] | None = None
        self.messages: list[list[Any]] = []
        self.denials: dict[str, None] = {}
        self.confined = False
        self.laps = -1
        self.deadline = time.monotonic() + START_SECONDS
        self.floors = {place: _free_bytes(place) // 10 for place in (job.confinement.folder, *job.confinement.writable)}

    def run(self) -> Transcript:
        fault: Fault | None
        try:
            self._pump()
            fault = _death(self.sandbox.end())
        except _Stop as stop:
            self.sandbox.end()
            fault = stop.fault
        if not self.confined:
            raise self.sandbox.unavailable(fault.message if fault and fault.kind != "killed" else "")
        self._read_printed()
        printed = self.printed.decode(errors="replace")
        if self.printed_bytes > PRINTED_KEPT:
            printed += f"\n[{self.printed_bytes - PRINTED_KEPT:,} more bytes were printed]"
        return Transcript(self.messages, printed, tuple(self.denials), fault, self.values)

    def _pump(self) -> None:
        """Returns if the guest hangs up, and raises _Stop for every other ending."""
        os.set_blocking(self.channel, False)
        os.set_blocking(self.output, False)
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        poll.register(self.services.wakeup, select.POLLIN)
        while True:
            poll.register(self.channel, select.POLLIN | (select.POLLOUT if self.outbox else 0))
            began = time.monotonic()
            ready = dict(poll.poll(1000 * max(0, min(TICK_SECONDS, self.deadline - began))))
            if self.services.waiting and (self.limits.testing or not self.services.runs_a_program):
                self.deadline += time.monotonic() - began
            if self.services.wakeup in ready:
                os.read(self.services.wakeup, MOST_WAITING)
            if self.output in ready and not self._read_printed():
                poll.unregister(self.output)
            try:
                if ready.get(self.channel, 0) & ~select.POLLOUT:
                    if not (chunk := os.read(self.channel, MB)):
                        return
                    self._receive(chunk)
                elif self.channel in ready:
                    del self.outbox[: os.write(self.channel, self.outbox)]
            except ConnectionError:
                return
            for answered in self.services.answers():
                self._reply(answered)
            if self.audience:
                self.audience.tick()
            self._enforce()

    def _enforce(self) -> None:
        if time.monotonic() >= self.deadline:
            seconds = self.limits.seconds if self.confined else START_SECONDS
            raise _Stop(Fault("timeout", f"It was stopped at the time limit of {seconds:g} s."))
        if self.printed_bytes > PRINTED_LIMIT:
            raise _Stop(Fault("output", f"It was stopped after printing more than {PRINTED_LIMIT // MB} MB."))
        if any(_free_bytes(place) < floor for place, floor in self.floors.items()):
            raise _Stop(Fault("output", "It was stopped because the disk was filling up."))

    def _read_printed(self) -> bool:
        """Take all that has been printed. False once no more can be."""
        try:
            chunk = os.read(self.output, MB)
        except BlockingIOError:
            return True
        self.printed += chunk[: PRINTED_KEPT - len(self.printed)]
        self.printed_bytes += len(chunk)
        if chunk and self.audience:
            self.audience.printed(self.decoder.decode(chunk))
        return bool(chunk)

    def _receive(self, chunk: bytes) -> None:
        self.inbox += chunk
        while len(self.inbox) >= HEADER:
            end = HEADER + int.from_bytes(self.inbox[:HEADER])
            if self.received + end > self.limits.message_bytes:
                raise _Stop(Fault("output", f"Its result is over the limit of {self.limits.message_bytes // MB} MB."))
            if len(self.inbox) < end:
                return
            body = self.rewrite(bytes(memoryview(self.inbox)[HEADER:end]))
            del self.inbox[:end]
            self.received += end
            try:
                message = decode(body)
            except BadValue:
                raise _Stop(GARBLED) from None
            self._handle(message)

    def _handle(self, message: object) -> None:
        match message:
            case ["confined"] if not self.confined:
                self.confined = True
                self._restart_clock()
            case ["done"]:
                raise _Stop(None)
            case ["fault", "exception" | "memory" | "output" as kind, str(text), str(exception), str(trace)]:
                raise _Stop(Fault(kind, text, exception, trace))
            case ["denied", str(text)]:
                self._deny(text)
            case ["ask", int(number), *question]:
                self._ask(number, question)
            case ["yielded", list(values)]:
                self._take_values(values)
            case ["sleeping"]:
                if self.audience:
                    self.audience.sleeps()
            case ["laps", int(count)] if self.laps < 0:
                self.laps = max(count, 0)
            case ["lap"] if self.laps > 0:
                self.laps -= 1
                self._restart_clock()
            case ["report", *report]:
                self.messages.append(report)
            case _:
                raise _Stop(GARBLED)

    def _restart_clock(self) -> None:
        self.requests = 0
        self.deadline = math.inf if self.limits.seconds is None else time.monotonic() + self.limits.seconds

    def _deny(self, text: str) -> None:
        if len(self.denials) < MAX_DENIALS:
            self.denials[text[:500]] = None

    def _take_values(self, values: list[object]) -> None:
        self._read_printed()
        self.values = self.values or []
        self.values += values
        if len(self.values) > MOST_VALUES:
            raise _Stop(Fault("output", f"It was stopped after {MOST_VALUES:,} values."))
        if self.audience:
            self.audience.yielded(values)

    def _ask(self, number: int, question: list[object]) -> None:
        self._read_printed()
        self.requests += 1
        if self.limits.testing and self.requests > TEST_REQUESTS:
            raise _Stop(Fault("output", f"It was stopped after {TEST_REQUESTS} requests in one test."))
        began = time.monotonic()
        is_flooding = self.services.waiting > MOST_WAITING or len(self.outbox) > self.limits.message_bytes
        if is_flooding or not self.services.take(number, question):
            raise _Stop(GARBLED)
        if self.limits.testing or question[0] != "request":
            self.deadline += time.monotonic() - began
        for answered in self.services.answers():
            self._reply(answered)

    def _reply(self, answered: Answered) -> None:
        number, what, answer = answered
        if isinstance(answer, HttpFailure):
            if answer.kind == "stopped":
                raise _Stop(Fault("killed", answer.message))
            self.messages.append(["service failure", *answer])
            if answer.kind == "refused":
                self._deny(f"{what}: {answer.message}")
        outcome = "failure" if isinstance(answer, HttpFailure) else "reply"
        self.outbox += framed(pickle.dumps((number, (outcome, *answer))))


def _death(code: int) -> Fault:
    if code < 0:
        return Fault("killed", f"Its process died ({signal.strsignal(-code)}).")
    return Fault("killed", f"It ended its own process, with status {code}, instead of returning.")
