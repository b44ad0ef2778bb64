"""How time and memory grow with the library, as ratios within one run.

    python -m benchmarks.scale [--homes FOLDER]

Every figure is the median over whole processes, started in turns so that a busy machine weighs on all alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.synthetic import synthetic_capability, synthetic_library
from growshell.data_manager.index.cache import Index
from growshell.data_manager.library.repository import Library
from growshell.data_manager.phrasings.store import Phrasings
from growshell.front import Unattended
from growshell.home import Home, open_home
from growshell.leader import requests
from growshell.models.interface import Prompt, Reply
from growshell.settings import load_settings
from growshell.shell import Shell

GROWSHELL = str(Path(sys.executable).with_name("growshell"))
NAME = synthetic_capability(0)[0].name
# Opens a home as the terminal app does, filters and fetches from it, and prints the memory that is then resident.
AT_REST = f"""
import os, subprocess, sys
from growshell.front import Unattended
from growshell.home import open_home
from growshell.shell import Shell
shell = Shell(open_home(), Unattended())
assert shell.index.count() and shell.search.filter("invoice", 50) and shell.index.get({NAME!r})
shell.index.entries()
subprocess.run(["ps", "-o", "rss=", "-p", str(os.getpid())], check=True)
"""


def grown(folder: Path, size: int) -> Home:
    """A home with `size` capabilities and a remembered phrasing for each. One that is already there is used again."""
    home = open_home(folder / str(size))
    if not Library(home).head():
        for name in synthetic_library(home, size):
            Phrasings(home).remember(f"{name.replace('_', ' ')} for 1.5", name, name, {"amount": 1.5}, replayable=True)
    return home


def output_of(home: Home, *command: str) -> str:
    # A model file that isn't there, so that a request which wants a model fails.
    model = {"OPENAI_BASE_URL": "", "GROWSHELL_MODEL": str(home.root / "missing.gguf")}
    environment = os.environ | model | {"GROWSHELL_HOME": str(home.root)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed growshell has its bytecode
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed: {done.stderr}")
    return done.stdout


def seconds(home: Home, *command: str, prints: str = "") -> float:
    start = time.perf_counter()
    printed = output_of(home, *command)
    elapsed = time.perf_counter() - start
    if not printed.startswith(prints):
        raise SystemExit(f"{' '.join(command)} printed {printed!r}, not {prints!r}")
    return elapsed


def bare(home: Home) -> float:
    return seconds(home, sys.executable, "-c", "pass")


def run(home: Home) -> float:
    return seconds(home, GROWSHELL, "run", NAME, "--amount", "21", prints="42")


def ask(home: Home) -> float:
    return seconds(home, GROWSHELL, "ask", f"{NAME.replace('_', ' ')} for 21", prints="42")


def accept(home: Home) -> float:
    """`add` of a new capability with its test: static checks, sandboxed tests, commit and index."""
    entry, files = synthetic_capability(Index(home, Library(home)).count())
    with tempfile.TemporaryDirectory() as folder:
        source, tests = (Path(folder, Path(path).name) for path in (entry.path, entry.tests_path))
        source.write_bytes(files[entry.path])
        tests.write_bytes(files[entry.tests_path])
        return seconds(home, GROWSHELL, "add", str(source), "--tests", str(tests))


def memory(home: Home) -> float:
    return float(output_of(home, sys.executable, "-c", AT_REST)) / 1024


class Listening:
    """A stand-in for the model, which picks the first function that it is shown and counts what it is sent."""

    name, remote = "listening", False
    characters = 0

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        for prompt in prompts:
            self.characters += sum(len(each.content) for each in prompt.messages) + len(json.dumps(prompt.schema))
            first = prompt.messages[-1].content.partition("Function: ")[2].partition("(")[0]
            yield Reply(prompt, json.dumps({"action": "call", "function": first, "arguments": {"amount": 21}}))


def prompt_characters(home: Home) -> int:
    """For a paraphrase, with the schema of its reply. Search goes by words, which spares embedding the library."""
    shell = Shell(home, Unattended(), replace(load_settings(home), search_model=None, model_profile="strong"))
    shell.model = model = Listening()
    request = f"please {NAME.replace('_', ' ')} for 21"
    outcome = requests.ask(shell, request)
    shell.phrasings.forget(request)
    if (outcome.route, outcome.result) != ("reused", 42):
        raise SystemExit(f"{request} gave {outcome}")
    return model.characters


def medians(repeats: int, *cases: tuple[Callable[[Home], float], Home]) -> list[float]:
    rounds = [[measure(home) for measure, home in cases] for _ in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]  # the first round warms the caches


def report(label: str, value: float, baseline: float, unit: str, target: float) -> None:
    print(f"| {label} | {value:.3g} {unit} | {baseline:.3g} {unit} | {value / baseline:.2f} | {target} |", flush=True)


def compare(folder: Path, size: int, repeats: int) -> None:
    ten, hundred, large = (grown(folder, count) for count in (10, 100, size))
    print("| Measure | Figure | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for label, measure, target in (("`run`", run, 7), ("`ask`, known phrasing", ask, 16)):
        python, small, big = medians(repeats, (bare, ten), (measure, ten), (measure, large))
        report(f"{label}, against `python -c pass`", small, python, "s", target)
        report(f"{label} at {size:,}, against 10", big, small, "s", 2)
    for label, measure, unit in (("Accepting one", accept, "s"), ("Memory at rest", memory, "MB")):
        small, big = medians(max(repeats // 4, 1), (measure, hundred), (measure, large))
        report(f"{label} at {size:,}, against 100", big, small, unit, 3)
    print(f"Prompt characters for a reuse: {prompt_characters(large)} at {size:,}, {prompt_characters(ten)} at 10")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--homes", type=Path, help="keep the synthetic homes here, to use them again")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(options.homes or Path(scratch), options.size, options.repeats)


if __name__ == "__main__":
    main()
