"""The sandbox proves itself before anything runs in it."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from growshell.cancel import Cancel
from growshell.errors import SandboxUnavailable, StorageFailed
from growshell.home import Home
from growshell.runner.sandbox.exchange import MB, Limits, run_job
from growshell.runner.sandbox.preload import GUEST
from growshell.runner.sandbox.process import Sandbox, new_sandbox
from growshell.runner.sandbox.protocol import CallTask, Code, Confinement, Job, Order
from growshell.storage import read_record, write_record

_MEMORY = 1024 * MB
_OF_GUESTS, _OF_PROGRAMS = "sandbox.json", "sandbox-programs.json"


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str


def self_test(home: Home) -> tuple[Finding, ...]:
    """Probe a real guest now, and remember the outcome."""
    try:
        with Sandbox() as sandbox:
            findings = _probe(home, sandbox, Cancel())
            return (*findings, _probe_programs(home, sandbox)) if sys.platform == "linux" else findings
    except SandboxUnavailable as error:
        _remember(home, passed=False)
        return (Finding("start", False, str(error).removesuffix(" Run: growshell doctor")),)


def proven_sandbox(home: Home, cancel: Cancel) -> Sandbox:
    """A sandbox that has passed the self-test on this kernel and Python, now or before. The caller closes it."""
    cancel.check()
    with ExitStack() as on_failure:
        sandbox = on_failure.enter_context(new_sandbox())
        if not _passed_before(home) and (failed := [each for each in _probe(home, sandbox, cancel) if not each.ok]):
            raise SandboxUnavailable(
                f"The sandbox failed its self-test ({failed[0].name}: {failed[0].detail}), so nothing was run. "
                "Run: growshell doctor"
            )
        on_failure.pop_all()
    return sandbox


def prove_programs(home: Home) -> None:
    """Raises unless another program is confined here as it should be."""
    if not _passed_before(home, _OF_PROGRAMS):
        with Sandbox() as sandbox:
            finding = _probe_programs(home, sandbox)
        if not finding.ok:
            raise SandboxUnavailable(f"Other programs cannot be confined ({finding.detail}). Run: growshell doctor")


def _probe_programs(home: Home, sandbox: Sandbox) -> Finding:
    """The program is Python."""
    from growshell.runner.services.programs.launch import Command, Ended, run_program

    source = Path(__file__).with_name("probes.py").read_text() + "\nprint(probe_as_program(*map(Path, sys.argv[1:])))"
    code = Code("", {}, None, {}, programs={"python": os.path.realpath(sys.executable)})
    variables = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
    with sandbox.folder() as folder, sandbox.folder() as closed, sandbox.folder() as given:
        for place in (closed, given):
            (place / "file").write_text("probe")
        limits = Confinement(str(folder), (str(given),), (), str(home.root), _MEMORY, MB)
        words = ["python", "-IS", "-", str(closed), str(given)]
        command = Command(words, source.encode(), f"{folder}/work", variables, 60, merged=True)
        ended = run_program(command, Job(limits, code, CallTask("", {})), Cancel())
    problem = ended.output.decode(errors="replace").strip()[-300:] if isinstance(ended, Ended) else ended.message
    passed = isinstance(ended, Ended) and not (problem or ended.status)
    _remember(home, passed, _OF_PROGRAMS)
    return Finding("other programs", passed, "as it should be" if passed else problem or "the probe died")


def _probe(home: Home, sandbox: Sandbox, cancel: Cancel) -> tuple[Finding, ...]:
    code = Code("probes", {"probes": Path(__file__).with_name("probes.py").read_text()}, None, {})
    with sandbox.folder() as folder, sandbox.folder() as closed, sandbox.folder() as given:
        for place in (closed, given):
            (place / "file").write_text("probe")
        task = CallTask("probe", {"closed": closed, "given": given, "memory_bytes": _MEMORY})
        job = Job(Confinement(str(folder), (str(given),), (), str(home.root), _MEMORY, MB), code, task)
        transcript = run_job(sandbox, Order((f"{GUEST}.call",)), job, Limits(60, MB), None, cancel)
    match transcript.messages:
        case [["returned", dict(problems)]] if not transcript.fault:
            findings = tuple(Finding(name, not text, text or "as it should be") for name, text in problems.items())
        case _:
            findings = (Finding("ordinary work", False, transcript.fault.message if transcript.fault else "no reply"),)
    _remember(home, passed=all(finding.ok for finding in findings))
    return findings


def _fingerprint() -> str:
    here = os.path.dirname(__file__)
    files = (entry for folder in (here, f"{here}/guest") for entry in os.scandir(folder) if entry.name.endswith(".py"))
    stamps = sorted(f"{entry.name}:{entry.stat().st_size}:{entry.stat().st_mtime_ns}" for entry in files)
    return " ".join((*os.uname(), sys.executable, sys.version, *stamps))


def _passed_before(home: Home, record: str = _OF_GUESTS) -> bool:
    try:
        return read_record(home.state / record) == {"passed": _fingerprint()}
    except (StorageFailed, OSError):
        return False


def _remember(home: Home, passed: bool, record: str = _OF_GUESTS) -> None:
    with suppress(OSError):  # it is only a cache
        write_record(home.state / record, {"passed": passed and _fingerprint()})
