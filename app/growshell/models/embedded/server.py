"""Starting, sharing and stopping the embedded server. There is one for each weights file, whatever the home."""

import fcntl
import hashlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from growshell.errors import ModelUnavailable
from growshell.events import Status
from growshell.front import Front
from growshell.home import cache_folder
from growshell.models.endpoints.address import Endpoint
from growshell.settings import Settings
from growshell.storage import locked, read_record, write_record

CONTEXT_TOKENS = 16384
"""One pool for all slots: about 10,000 for the prompts that are kept, and the rest for a round's samples."""
SAMPLE_SLOTS = 12
"""The first slots, from which llama.cpp takes one for each sample after a prompt's first."""
PREFIX_SLOTS = 12
"""The last slots. Each is kept for one purpose, so it still holds that purpose's prefix the next time."""
START_SECONDS = 300
SPINS = "1000"
"""How long a thread spins for the others before it sleeps. With OpenMP's own figure, one busy core stalls them all."""


@dataclass(frozen=True)
class Place:
    """The files through which commands and one server find each other."""

    folder: Path

    @property
    def address(self) -> Path:
        return self.folder / "address.json"

    @property
    def lease(self) -> Path:
        """Share-locked by each command that is using the server, and touched when it is done."""
        return self.folder / "lease"

    @property
    def pid(self) -> Path:
        """Locked for exactly as long as the server lives."""
        return self.folder / "pid"

    @property
    def lock(self) -> Path:
        return self.folder / "lock"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def slots(self) -> Path:
        return self.folder / "slots.json"

    @property
    def prefixes(self) -> Path:
        return self.folder / "prefixes"


def place_of(weights: Path) -> Place:
    facts = weights.stat()
    identity = os.fsencode(f"{weights.resolve()} {facts.st_size} {facts.st_mtime_ns}")
    folder = cache_folder() / "servers" / hashlib.sha256(identity).hexdigest()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Place(folder)


@contextmanager
def serving(weights: Path, settings: Settings, front: Front) -> Iterator[Endpoint]:
    """The server for `weights`, started if need be. It does not exit as idle during the block."""
    place = place_of(weights)
    with place.lease.open("a") as lease:
        fcntl.flock(lease, fcntl.LOCK_SH)
        os.utime(lease.fileno())
        try:
            yield _reach(place, weights, settings, front)
        finally:
            os.utime(lease.fileno())


def wake(weights: Path, settings: Settings) -> None:
    """Have the server start, and do not wait for it."""
    place = place_of(weights)
    place.lease.touch()
    with locked(place.lock):
        if not _alive(place):
            _start(place, weights, settings)


def slot_for(place: Place, purpose: str) -> tuple[int, bool]:
    """The slot kept for `purpose`, and whether it is new to it. If need be, the one used longest ago gives way."""
    with locked(place.lock):
        slots: dict[str, int] = (read_record(place.slots) or {}).get("slots", {})
        is_new = purpose not in slots
        if not is_new:
            slot = slots.pop(purpose)
        elif len(slots) < PREFIX_SLOTS:
            slot = SAMPLE_SLOTS + PREFIX_SLOTS - 1 - len(slots)  # when cells run out, low slots are emptied first
        else:
            slot = slots.pop(next(iter(slots)))
        write_record(place.slots, {"slots": slots | {purpose: slot}})
    return slot, is_new


def stop_embedded() -> int:
    """Stop every embedded server, and say how many there were."""
    stopped = 0
    for place in _places():
        with locked(place.lock):
            if _alive(place):
                with suppress(ProcessLookupError):
                    os.kill(int(place.pid.read_text()), signal.SIGKILL)
                with locked(place.pid):
                    stopped += 1
            place.address.unlink(missing_ok=True)
    return stopped


def check_runtime() -> None:
    """Load llama.cpp in another process, where a missing library or instruction does no harm."""
    trial = subprocess.run([sys.executable, "-P", "-c", "import xllamacpp"], capture_output=True, text=True)
    if trial.returncode:
        raise ModelUnavailable(explain_failure(trial.stderr))


def explain_failure(log: str) -> str:
    if "libgomp" in log:
        return (
            "The embedded model needs the OpenMP library libgomp, which is not installed. "
            "Install it (Debian and Ubuntu: apt install libgomp1; Fedora: dnf install libgomp)."
        )
    last = "; ".join(log.strip().splitlines()[-3:])[-400:] or "it gave no reason; it may have run out of memory"
    return f"The embedded model stopped: {last}. Choose another model or an endpoint with `growshell model`."


def thread_count(cores: int, quota: str) -> int:
    """`quota` is a cgroup's cpu.max. Past four, half of the cores are likely to be hyperthreads or slow ones."""
    threads = min(16, max(min(cores, 4), cores // 2))
    allowed, _, period = quota.partition(" ")
    return min(threads, math.ceil(int(allowed) / int(period))) if allowed.isdecimal() else threads


def _places() -> list[Place]:
    return [Place(pid.parent) for pid in (cache_folder() / "servers").glob("*/pid")]


def _reach(place: Place, weights: Path, settings: Settings, front: Front) -> Endpoint:
    started = False
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        front.cancel.check()
        with locked(place.lock):
            if _alive(place):
                if address := read_record(place.address):
                    return Endpoint(address["url"], address["key"])
            elif started:
                raise ModelUnavailable(explain_failure(place.log.read_text(errors="replace")))
            else:
                _start(place, weights, settings)
        if not started:
            front.emit(Status("Starting the embedded model"))
        started = True
        time.sleep(0.02)
    raise ModelUnavailable(f"The embedded model did not start in {START_SECONDS} s. Its log is {place.log}.")


def _alive(place: Place) -> bool:
    with place.pid.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough if another thread has just forked
    return False


def _start(place: Place, weights: Path, settings: Settings) -> None:
    place.address.unlink(missing_ok=True)
    place.slots.unlink(missing_ok=True)
    place.prefixes.mkdir(exist_ok=True)
    quota = Path("/sys/fs/cgroup/cpu.max")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    threads = settings.embedded_threads or thread_count(cores, quota.read_text() if quota.exists() else "")
    arguments = (place.folder, weights.resolve(), threads, settings.embedded_idle_seconds, os.getpid())
    with place.pid.open("w") as pid, place.log.open("w") as log:
        fcntl.flock(pid, fcntl.LOCK_EX)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "growshell.models.embedded.serve", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env={"GOMP_SPINCOUNT": SPINS, **os.environ},
            pass_fds=[pid.fileno()],
            start_new_session=True,
        )
        pid.write(str(process.pid))
    threading.Thread(target=process.wait, name="embedded server", daemon=True).start()
