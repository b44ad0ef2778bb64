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
from growshell.runner.sandbox.process import Sandbox
from growshell.runner.sandbox.protocol import CallTask, Code, Confinement, Job, Order
from growshell.storage import read_record, write_record

_MEMORY = 1024 * MB


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str


def self_test(home: Home) -> tuple[Finding, ...]:
    """Probe a real guest now, and remember the outcome."""
    try:
        with Sandbox() as sandbox:
            return _probe(home, sandbox, Cancel())
    except SandboxUnavailable as error:
        _remember(home, passed=False)
        return (Finding("start", False, str(error).removesuffix(" Run: growshell doctor")),)


def proven_sandbox(home: Home, cancel: Cancel) -> Sandbox:
    """A sandbox that has passed the self-test on this kernel and Python, now or before. The caller closes it."""
    cancel.check()
    with ExitStack() as on_failure:
        sandbox = on_failure.enter_context(Sandbox())
        if not _passed_before(home) and (failed := [each for each in _probe(home, sandbox, cancel) if not each.ok]):
            raise SandboxUnavailable(
                f"The sandbox failed its self-test ({failed[0].name}: {failed[0].detail}), so nothing was run. "
                "Run: growshell doctor"
            )
        on_failure.pop_all()
    return sandbox


def _probe(home: Home, sandbox: Sandbox, cancel: Cancel) -> tuple[Finding, ...]:
    code = Code("probes", {"probes": Path(__file__).with_name("probes.py").read_text()}, None, {})
    with sandbox.folder() as folder, sandbox.folder() as closed, sandbox.folder() as given:
        for place in (closed, given):
            (place / "file").write_text("probe")
        task = CallTask("probe", {"closed": closed, "given": given, "memory_bytes": _MEMORY}, {})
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


def _passed_before(home: Home) -> bool:
    try:
        return read_record(home.state / "sandbox.json") == {"passed": _fingerprint()}
    except (StorageFailed, OSError):
        return False


def _remember(home: Home, passed: bool) -> None:
    with suppress(OSError):  # it is only a cache
        write_record(home.state / "sandbox.json", {"passed": passed and _fingerprint()})
