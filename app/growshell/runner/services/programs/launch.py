"""One run of a granted program, from the app's side."""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from growshell.cancel import Cancel
from growshell.runner.sandbox.jobs import HttpFailure
from growshell.runner.sandbox.protocol import Job, write_frame
from growshell.runner.services.programs.finding import SYSTEM_PATH, software_for
from growshell.runner.services.programs.supervisor import MOST_OUTPUT_BYTES, MOST_PROCESSES, Launch
from growshell.runner.staging.protocol import TREE

_BOOT = (
    "import sys; sys.path.append(sys.argv[1]);"
    "from growshell.runner.services.programs.supervisor import supervise; supervise()"
)
_FOR_COPIES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_CONFIG_PARAMETERS": "'core.checkStat=minimal' 'core.trustctime=false' 'gc.auto=0' 'maintenance.auto=false'",
}
"""Or git, finding its files under new inodes, rewrites its index whenever it reads it."""


class Command(NamedTuple):
    """As the guest gave it."""

    words: Sequence[str]
    given: bytes
    """Its standard input."""
    folder: str
    variables: Mapping[str, str]
    seconds: float
    merged: bool
    """Whether standard error goes to standard output."""


class Ended(NamedTuple):
    status: int
    output: bytes
    errors: bytes
    seconds: float


def run_program(command: Command, job: Job, over: Cancel) -> Ended | HttpFailure:
    """When this returns, the program and all that it started are gone. `over` ends them early."""
    granted = job.code.programs
    name = next((name for name, path in granted.items() if command.words[0] in (name, path)), "")
    if not name:
        return HttpFailure("refused", "It is not among the `programs` in the capability's header.")
    if not granted[name]:
        return HttpFailure("unrecorded", f"The program {name} is not installed, or not granted.")
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(command.given)
        given.seek(0)
        streams = (given.fileno(), output.fileno(), (output if command.merged else errors).fileno())
        launch = _launch(command, job, granted[name], streams)
        verdict = _supervised(launch, over)
        status, _, seconds = verdict.partition(" ")
        if not status.lstrip("-").isdecimal():
            return _failure(name, verdict, launch.seconds, is_own_limit=launch.seconds == command.seconds)
        output.seek(0)
        errors.seek(0)
        return Ended(int(status), _outside(output.read(), job), _outside(errors.read(), job), float(seconds))


def _launch(command: Command, job: Job, path: str, streams: tuple[int, int, int]) -> Launch:
    limits = job.confinement
    variables = {
        "PATH": f"{os.path.dirname(path)}:{SYSTEM_PATH}",
        "HOME": f"{limits.folder}/tmp",
        "TMPDIR": f"{limits.folder}/tmp",
        "LANG": "C.UTF-8",
        **_FOR_COPIES,
        **command.variables,
    }
    words = [path, *(_placed(word, job) for word in command.words[1:])]
    seconds = min(limits.program_seconds, command.seconds)
    software = software_for(job.code.programs.values())
    return Launch(words, _placed(command.folder, job), variables, streams, seconds, software, limits)


def _placed(word: str, job: Job) -> str:
    """A path that was too large to be copied into the stage is read where it is."""
    before, tree, real = word.partition(f"{job.staged}/{TREE}")
    is_uncopied = tree and any(Path(real).is_relative_to(path) for path in job.confinement.uncopied)
    return before + real if is_uncopied and os.path.lexists(real) else word


def _outside(content: bytes, job: Job) -> bytes:
    """Text names the user's paths, and not the stage's."""
    if not job.staged or b"\0" in content[:16]:
        return content
    return content.replace(os.fsencode(f"{job.staged}/{TREE}/"), b"/")


def _supervised(launch: Launch, over: Cancel) -> str:
    words = [sys.executable, "-sSP", "-c", _BOOT, str(Path(__file__).parents[4])]
    variables = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "HOME") if name in os.environ}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        words,
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.STDOUT,
        env=variables,
        pass_fds=launch.streams,
        start_new_session=True,
    ) as supervisor:
        assert supervisor.stdin and supervisor.stdout
        write_frame(supervisor.stdin.fileno(), pickle.dumps(launch))
        with over.calling(supervisor.stdin.close):
            return supervisor.stdout.read().decode(errors="replace").strip()


def _failure(name: str, verdict: str, seconds: float, is_own_limit: bool) -> HttpFailure:
    if verdict == "time" and is_own_limit:
        return HttpFailure("timeout", f"{name} did not end in {seconds:g} s.")
    stops = {
        "time": f"after {seconds:g} s. To allow longer: growshell config program_seconds N",
        "output": f"after printing more than {MOST_OUTPUT_BYTES >> 20} MB.",
        "processes": f"for having more than {MOST_PROCESSES} processes at once.",
    }
    if verdict in stops:
        return HttpFailure("stopped", f"The program {name} was stopped {stops[verdict]}")
    return HttpFailure("connection", f"{name} could not be started: {verdict[-300:]}")
