"""Inside the sandbox: plain `subprocess` has the app run the program. Its output arrives when it has ended."""

import io
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

_ERRORS = {"refused": PermissionError, "unrecorded": FileNotFoundError}
_working_folder, _stopwatch = os.getcwd, time.perf_counter


def install(ask: Callable[..., Any], programs: Mapping[str, str]) -> None:
    subprocess.Popen = partial(Process, ask)  # type: ignore[misc, assignment]
    shutil.which = lambda name, *_, **__: programs.get(name) or None  # type: ignore[assignment]


class Process:
    """As much of Popen as `run`, `call` and `check_output` use. The program starts when it is first waited for."""

    overhead = 0.0
    """The seconds that all runs have spent on being confined."""

    def __init__(self, ask: Callable[..., Any], args: Any, **options: Any) -> None:
        if options.get("shell"):
            raise PermissionError("There is no shell. Give the program and its arguments as a list.")
        self.args, self._ask, self._options = args, ask, options
        self.returncode: int | None = None
        self._is_text = any(options.get(key) for key in ("text", "universal_newlines", "encoding", "errors"))
        self._captured: list[Any] = [None, None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if not any(error):
            self.wait()

    @property
    def stdout(self) -> Any:
        self.wait()
        return self._captured[0]

    @property
    def stderr(self) -> Any:
        self.wait()
        return self._captured[1]

    def communicate(self, input: str | bytes | None = None, timeout: float | None = None) -> tuple[Any, ...]:
        if self.returncode is None:
            self._run(input, timeout)
        return tuple(stream and stream.read() for stream in self._captured)

    def wait(self, timeout: float | None = None) -> int | None:
        if self.returncode is None:
            self._run(None, timeout)
        return self.returncode

    poll = wait

    def kill(self) -> None:
        self.returncode = -9 if self.returncode is None else self.returncode

    terminate = kill

    def _run(self, given: str | bytes | None, timeout: float | None) -> None:
        options = self._options
        if hasattr(options.get("stdin"), "read"):
            given = options["stdin"].read()
        if isinstance(given, str):
            given = given.encode(options.get("encoding") or "utf-8")
        words = [self.args] if isinstance(self.args, str | bytes | os.PathLike) else self.args
        began = _stopwatch()
        outcome, *parts = self._ask(
            "program",
            [str(os.fsdecode(word)) for word in words],
            given or b"",
            os.path.join(_working_folder(), os.fsdecode(options.get("cwd") or "")),
            dict(options.get("env") or os.environ),
            float(timeout or math.inf),
            options.get("stderr") == subprocess.STDOUT,
        )
        if outcome == "failure":
            self.kill()
            kind, message = parts
            if kind == "timeout":
                raise subprocess.TimeoutExpired(self.args, timeout or 0)
            raise _ERRORS.get(kind, OSError)(message)
        self.returncode = parts[0]
        Process.overhead += _stopwatch() - began - parts[3]
        self._captured = [
            self._deliver(parts[1], options.get("stdout")),
            self._deliver(parts[2], options.get("stderr")),
        ]

    def _deliver(self, content: bytes, target: Any) -> Any:
        """A file from which the code reads it, if it asked for a pipe."""
        if target == subprocess.PIPE:
            encoding, errors = self._options.get("encoding") or "utf-8", self._options.get("errors")
            return io.TextIOWrapper(io.BytesIO(content), encoding, errors) if self._is_text else io.BytesIO(content)
        if target not in (subprocess.DEVNULL, subprocess.STDOUT):
            target = target or sys.stdout
            with open(target if isinstance(target, int) else target.fileno(), "wb", closefd=False) as file:
                file.write(content)
        return None
