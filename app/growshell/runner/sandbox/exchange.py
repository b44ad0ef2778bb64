"""One job in one guest: send it, serve its requests, hold it to its limits, and collect what it says."""

import _socket
import math
import os
import pickle
import select
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.cancel import Cancel
from growshell.home import Home
from growshell.runner.sandbox.jobs import Fault, HttpFailure, HttpReply, HttpRequest, Program, Web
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
TICK_SECONDS = 0.25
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


def code_of(program: Program) -> Code:
    packages = str(program.packages.resolve()) if program.packages else None
    sources = {**program.imports, program.name: program.source}
    return Code(program.name, sources, packages, dict(program.environment), program.text_data)


def confinement(home: Home, settings: Settings, folder: Path, stage: "Stage | None" = None) -> Confinement:
    readable, writable = (tuple(map(str, stage.readable)), (str(stage.root),)) if stage else ((), ())
    # A staged file is copied before it is changed, and may be of any size.
    file_bytes = _free_bytes(str(stage.root)) if stage else settings.output_mb * MB
    return Confinement(str(folder), readable, writable, str(home.root), settings.memory_mb * MB, file_bytes)


def run_job(
    sandbox: Sandbox,
    order: Order,
    job: Job,
    limits: Limits,
    web: Web | None,
    cancel: Cancel,
    rewrite: Callable[[bytes], bytes] = bytes,
) -> Transcript:
    """The guest is gone when this returns. `rewrite` sees each message before it is decoded."""
    ours, theirs = _socket.socketpair()
    printed, printing = os.pipe()
    try:
        with cancel.calling(sandbox.kill):
            try:
                sandbox.fork(order, theirs.fileno(), printing)
            finally:
                theirs.close()
                os.close(printing)
            return _Exchange(sandbox, job, limits, web, rewrite, ours.fileno(), printed).run()
    except BaseException:
        sandbox.kill()
        raise
    finally:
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
        web: Web | None,
        rewrite: Callable[[bytes], bytes],
        channel: int,
        output: int,
    ) -> None:
        self.sandbox, self.limits, self.web, self.rewrite = sandbox, limits, web, rewrite
        self.channel, self.output = channel, output
        self.outbox = memoryview(framed(pickle.dumps(job)))
        self.inbox = bytearray()
        self.received = self.requests = self.printed_bytes = 0
        self.printed = b""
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
        while self._read_printed():
            pass
        printed = self.printed.decode(errors="replace")
        if self.printed_bytes > PRINTED_KEPT:
            printed += f"\n[{self.printed_bytes - PRINTED_KEPT:,} more bytes were printed]"
        return Transcript(self.messages, printed, tuple(self.denials), fault)

    def _pump(self) -> None:
        """Returns if the guest hangs up, and raises _Stop for every other ending."""
        os.set_blocking(self.channel, False)
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        while True:
            poll.register(self.channel, select.POLLIN | (select.POLLOUT if self.outbox else 0))
            ready = dict(poll.poll(1000 * max(0, min(TICK_SECONDS, self.deadline - time.monotonic()))))
            if self.output in ready and not self._read_printed():
                poll.unregister(self.output)
            try:
                if ready.get(self.channel, 0) & ~select.POLLOUT:
                    if not (chunk := os.read(self.channel, MB)):
                        return
                    self._receive(chunk)
                elif self.channel in ready:
                    self.outbox = self.outbox[os.write(self.channel, self.outbox) :]
            except ConnectionError:
                return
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
        chunk = os.read(self.output, 1 << 16)
        self.printed += chunk[: PRINTED_KEPT - len(self.printed)]
        self.printed_bytes += len(chunk)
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
            case ["request", str(method), str(url), list(headers), bytes(body)] if all(map(_is_header, headers)):
                self._request(HttpRequest(method, url, tuple(headers), body))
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

    def _request(self, request: HttpRequest) -> None:
        self.requests += 1
        if self.outbox:
            raise _Stop(GARBLED)
        if self.limits.testing and self.requests > TEST_REQUESTS:
            raise _Stop(Fault("output", f"It was stopped after {TEST_REQUESTS} requests in one test."))
        began = time.monotonic()
        answer = self.web.send(request) if self.web else HttpFailure("refused", "This code has no access to the web.")
        if self.limits.testing:
            self.deadline += time.monotonic() - began
        if isinstance(answer, HttpFailure):
            self.messages.append(["web failure", *answer])
            if answer.kind == "refused":
                self._deny(f"{request.method} {request.url.partition('?')[0]}: {answer.message}")
        reply = ("reply" if isinstance(answer, HttpReply) else "failure", *answer)
        self.outbox = memoryview(framed(pickle.dumps(reply)))


def _is_header(header: object) -> bool:
    return type(header) is tuple and list(map(type, header)) == [str, str]


def _death(code: int) -> Fault:
    if code < 0:
        return Fault("killed", f"Its process died ({signal.strsignal(-code)}).")
    return Fault("killed", f"It ended its own process, with status {code}, instead of returning.")
