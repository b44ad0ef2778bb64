"""The life of a guest: read its job, confine itself, and only then run the code."""

import os
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

from growshell.runner.sandbox.guest.channel import Channel
from growshell.runner.sandbox.guest.confine import confine
from growshell.runner.sandbox.guest.denials import Watch
from growshell.runner.sandbox.guest.modules import fault_of, install
from growshell.runner.sandbox.protocol import CallTask, CellTask, Job, read_frame
from growshell.runner.services.web import shim as web_shim
from growshell.runner.staging.guest import shim as staging_shim


def run_guest(warden: int, descriptor: int, output: int, system: list[str], kept: Mapping[int, object]) -> NoReturn:
    try:
        channel = Channel(descriptor)
        sources: Mapping[str, str] = {}
        try:
            job: Job = pickle.loads(read_frame(descriptor))
            sources = job.code.sources
            _enter(job, warden, channel, output, system)
            with staging_shim.installed(job.staged, job.confinement.folder, system, job.code.packages, job.watches):
                _perform(job, channel, kept)
            ending: tuple[str, ...] = ("done",)
        except BaseException as error:
            ending = ("fault", *fault_of(error, sources))
        with suppress(Exception):
            sys.stdout.flush()
        channel.tell(*ending)
    finally:
        os._exit(1)


def _enter(job: Job, warden: int, channel: Channel, output: int, system: list[str]) -> None:
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)
    sys.stdout = sys.stderr = open(1, "w", errors="backslashreplace", closefd=False)  # noqa: SIM115
    if job.code.programs:
        from growshell.runner.services.programs import shim as programs_shim
    limits = job.confinement
    temporary = f"{limits.folder}/tmp"
    os.chdir(f"{limits.folder}/work")
    os.environ.update(job.code.environment, HOME=temporary, TMPDIR=temporary)
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    sys.dont_write_bytecode = True
    readable = [*system, *limits.readable, *filter(None, [job.code.packages])]
    writable = [limits.folder, *limits.writable, os.devnull]
    confine(limits, readable, writable, warden)
    channel.tell("confined")
    install(job.code)
    sys.addaudithook(Watch(writable, job.code.sources, channel).hook())
    web_shim.install(channel.send)
    if job.code.programs:
        programs_shim.install(channel.ask, job.code.programs)


def _perform(job: Job, channel: Channel, kept: Mapping[int, object]) -> None:
    # The warden has preloaded whichever of these the task needs.
    if isinstance(job.task, CallTask):
        from growshell.runner.sandbox.guest.call import run_call

        run_call(job.code, job.task, channel)
    elif isinstance(job.task, CellTask):
        from growshell.runner.sandbox.guest.cell import run_cell

        run_cell(job.code, job.task, kept, channel)
    else:
        from growshell.runner.sandbox.guest.suite import run_pytest

        run_pytest(job.code, job.task, channel)
