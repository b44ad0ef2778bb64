"""Parsing documents in the sandbox, since a parser may be made to hang, fill the memory or worse."""

import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from threading import Lock
from typing import Any, Self

import growshell
from growshell.cancel import Cancel
from growshell.errors import SandboxUnavailable
from growshell.home import Home
from growshell.runner.looking.description import Description, Focus
from growshell.runner.looking.kinds import Kind
from growshell.runner.sandbox.exchange import MB, Limits, confinement, run_job
from growshell.runner.sandbox.jobs import Fault
from growshell.runner.sandbox.preload import GUEST
from growshell.runner.sandbox.process import Sandbox
from growshell.runner.sandbox.protocol import CallTask, Code, Job, Order
from growshell.runner.sandbox.selftest import proven_sandbox
from growshell.settings import Settings

SECONDS = 20
_TOO_LARGE = "it is too large or too damaged to be read within the limits of time and memory"
_DOCUMENTS = "growshell.runner.looking.documents"
_CODE = Code("parsing", {"parsing": f"from {_DOCUMENTS}.tasks import describe, digests, first_lines"}, None, {})


class Unreadable(Exception):
    """The message holds nothing from the file. The detail may."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class Parser:
    """Its sandbox starts with the first document, and stays warm for the rest. Threads may share it.

    It is not a candidate's sandbox, where these libraries would take the place of the candidate's own packages.
    """

    def __init__(self, home: Home, settings: Settings, cancel: Cancel, seconds_in_all: float = 2 * SECONDS) -> None:
        self._home, self._settings, self._cancel = home, settings, cancel
        self._sandbox: Sandbox | None = None
        self._stack = ExitStack()
        self._lock = Lock()
        self._deadline = time.monotonic() + seconds_in_all

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def describe(self, kind: Kind, file: Path, focus: Focus) -> Description:
        logs = [f"{file}-wal"] if kind is Kind.DATABASE else []
        readable = [str(file), *(log for log in logs if Path(log).is_file() and not Path(log).is_symlink())]
        shape, content = self._call("describe", [kind], readable, kind=kind, file=file, focus=focus)
        return Description(str(shape), str(content))

    def first_lines(self, kind: Kind, file: Path, most: int) -> list[str]:
        """What it holds, in a form that can be compared."""
        return list(map(str, self._call("first_lines", [kind], [str(file)], kind=kind, file=file, most=most)))

    def digests(self, files: Mapping[str, Kind]) -> dict[str, str]:
        """Of what each holds. One that cannot be parsed is left out."""
        return dict(self._call("digests", files.values(), files, files=dict(files)))

    def _call(self, function: str, kinds: Iterable[Kind], readable: Iterable[str], /, **arguments: object) -> Any:
        modules = [f"{_DOCUMENTS}.{name}" for name in ("tasks", *sorted(set(kinds)))]
        order = Order((f"{GUEST}.call", *modules))
        seconds = min(SECONDS, self._settings.timeout_seconds, self._deadline - time.monotonic())
        if seconds <= 0:
            raise Unreadable("it was not opened, since the files before it took too long")
        limits = Limits(seconds, self._settings.output_mb * MB)
        try:
            with self._lock, self._started().folder() as folder:
                # It may read growshell's own code, parts of which are imported late.
                confined = confinement(self._home, self._settings, folder)
                confined = confined._replace(readable=(*readable, *growshell.__path__))
                job = Job(confined, _CODE, CallTask(function, arguments))
                transcript = run_job(self._started(), order, job, limits, None, self._cancel)
        except SandboxUnavailable as error:
            raise Unreadable("it was not opened, since the sandbox did not start", str(error)) from error
        match transcript.messages:
            case [["returned", value]] if not transcript.fault:
                return value
        raise _unreadable(transcript.fault or Fault("killed", ""))

    def _started(self) -> Sandbox:
        if self._sandbox is None:
            self._sandbox = self._stack.enter_context(proven_sandbox(self._home, self._cancel))
        return self._sandbox


def _unreadable(fault: Fault) -> Unreadable:
    if fault.kind == "exception":
        return Unreadable("it is damaged, or not what its name says, and cannot be read", fault.message)
    return Unreadable(_TOO_LARGE, fault.message)
