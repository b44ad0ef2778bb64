"""The process that starts one program confined, holds it to its limits, and ends all that it started.

Its standard input comes from the app, so the end of that means stop, however the app died. It prints one verdict: the
program's exit status and its seconds, or why there are none.
"""

import os
import pickle
import select
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

from growshell.runner.sandbox.protocol import Confinement, read_frame

MOST_PROCESSES = 64
MOST_OUTPUT_BYTES = 64 << 20
_LOOK_SECONDS = 0.01


class Launch(NamedTuple):
    words: Sequence[str]
    folder: str
    variables: Mapping[str, str]
    streams: tuple[int, int, int]
    """The descriptors of the files that are its input, output and errors."""
    seconds: float
    software: list[str]
    limits: Confinement


def supervise() -> None:
    from growshell.runner.sandbox.guest.linux import adopt_orphans

    launch: Launch = pickle.loads(read_frame(0))
    adopt_orphans()
    problems, complaining = os.pipe()
    supervisor = os.getpid()
    if not (program := os.fork()):
        _become_program(launch, supervisor, complaining)
    os.close(complaining)
    problem = os.read(problems, 1000).decode(errors="replace")  # nothing, once it has been replaced by the program
    began = time.monotonic()
    try:
        verdict = problem or _watch(launch, program)
        seconds = time.monotonic() - began
    finally:
        with suppress(ProcessLookupError):
            os.killpg(program, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    with suppress(ChildProcessError):
        while True:
            os.wait()
    print(verdict or f"{status} {seconds:f}", flush=True)
    os._exit(0)


def _become_program(launch: Launch, supervisor: int, complaining: int) -> NoReturn:
    from growshell.runner.sandbox.guest.confine import confine_program

    try:
        os.setpgid(0, 0)
        for number, descriptor in enumerate(launch.streams):
            os.dup2(descriptor, number)
        for descriptor in launch.streams:
            os.set_inheritable(descriptor, False)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        confine_program(launch.limits, launch.software, supervisor)
        os.chdir(launch.folder)
        os.execve(launch.words[0], list(launch.words), launch.variables)
    except BaseException as error:
        os.write(complaining, f"error: {error}".encode(errors="replace"))
    finally:
        os._exit(127)


def _watch(launch: Launch, program: int) -> str:
    """Empty if the program ends by itself."""
    ended, deadline = os.pidfd_open(program), time.monotonic() + launch.seconds
    while True:
        ready = select.select([0, ended], [], [], _LOOK_SECONDS)[0]
        if sum(os.fstat(descriptor).st_size for descriptor in set(launch.streams[1:])) > MOST_OUTPUT_BYTES:
            return "output"
        if ready:
            return "" if ended in ready else "it was cancelled"
        if time.monotonic() > deadline:
            return "time"
        if _count_processes(program) > MOST_PROCESSES:
            return "processes"


def _count_processes(group: int) -> int:
    """None of them can leave the group."""
    count = 0
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            count += os.getpgid(int(name)) == group
    return count
