"""How soon the terminal app can be used, as ratios within one run.

    python -m benchmarks.app [--homes FOLDER] [--rounds N]

Each figure is the median over whole processes on an 80x24 pseudo-terminal, started in turns. The clock stops when the
expected text has been written to that terminal.
"""

import argparse
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.synthetic import synthetic_library
from growshell.data_manager.library.repository import Library
from growshell.home import Home, open_home

GROWSHELL = str(Path(sys.executable).with_name("growshell"))
BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("first frame")

Bare().run()
"""
SIZES = (20, 2000)
TARGET = 2


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._written = b""
        self._since = time.perf_counter()

    def type(self, keys: str) -> None:
        """Wait for the screen to come to rest, then restart the clock and type."""
        while select.select([self._descriptor], [], [], 0.3)[0]:
            os.read(self._descriptor, 1 << 16)
        self._written, self._since = b"", time.perf_counter()
        os.write(self._descriptor, keys.encode())

    def seconds_until(self, text: str) -> float:
        while text.encode() not in self._written:
            if not select.select([self._descriptor], [], [], 60)[0]:
                raise SystemExit(f"{text!r} never appeared.")
            self._written += os.read(self._descriptor, 1 << 16)
        return time.perf_counter() - self._since


@contextmanager
def started(command: list[str], home: Home) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    # Both sides keep their bytecode, as an installed program does.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home.root.parent / "bytecode")}
    environment = os.environ | bytecode | {"GROWSHELL_HOME": str(home.root), "TERM": "xterm-256color"}
    terminal = Terminal(ours)
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            yield terminal
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def one_round(homes: dict[int, Home]) -> Iterator[tuple[str, float]]:
    with started([sys.executable, "-c", BARE], homes[SIZES[0]]) as terminal:
        yield "bare", terminal.seconds_until("first frame")
    for size, home in homes.items():
        with started([GROWSHELL], home) as terminal:
            yield f"frame {size}", terminal.seconds_until("for something")
            yield f"tree {size}", terminal.seconds_until("bakery")
            terminal.type("\x0c")
            terminal.seconds_until("Filter")
            terminal.type("/")
            terminal.type("\x1b[200~price\x1b[201~")
            yield f"filter {size}", terminal.seconds_until(f"of {size:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=Path, help="keep the libraries here, and use them again")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    taken = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        homes = {size: open_home((options.homes or Path(scratch)) / str(size)) for size in SIZES}
        for size, home in homes.items():
            if not Library(home).head():
                synthetic_library(home, size)
        list(one_round(homes))  # fills the caches: bytecode and search
        for _ in range(options.rounds):
            for name, seconds in one_round(homes):
                taken[name].append(seconds)
    small, large = SIZES
    for measure, name, baseline in (
        ("First frame, against a bare Textual app", f"frame {small}", "bare"),
        (f"First frame, {large:,} capabilities against {small}", f"frame {large}", f"frame {small}"),
        (f"Tree shown, {large:,} against {small}", f"tree {large}", f"tree {small}"),
        (f"Filter, {large:,} against {small}", f"filter {large}", f"filter {small}"),
    ):
        ours, theirs = statistics.median(taken[name]), statistics.median(taken[baseline])
        verdict = "met" if ours <= TARGET * theirs else "MISSED"
        print(
            f"{measure}: {ours * 1000:.0f} / {theirs * 1000:.0f} ms = {ours / theirs:.2f} (target {TARGET}, {verdict})"
        )


if __name__ == "__main__":
    main()
