"""What the sandbox costs: a matrix and a call against bare Python starts, and a large result against plain JSON."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from growshell.cancel import Cancel
from growshell.home import Home, open_home
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.runner.values import decode, encode
from growshell.settings import load_settings
from growshell_validators.matrix import Test

CANDIDATES = (
    "def total(n: int) -> int:\n    return sum(range(n + 1))",
    "def total(n: int) -> int:\n    return n * (n + 1) // 2",
    "import math\ndef total(n: int) -> int:\n    return math.comb(n + 1, 2)",
    "def total(n: int) -> int:\n    return n * n",
)
TESTS = tuple(Test(f"assert total({n}) == {sum(range(n + 1))}") for n in range(10))
PROGRAM = Program("triangle", CANDIDATES[0])
CELLS = len(CANDIDATES) * len(TESTS)


def bare_starts() -> None:
    for _ in range(CELLS):
        subprocess.run([sys.executable, "-c", "pass"], check=True)


def matrix(home: Home) -> None:
    with Trials(home, load_settings(home), PROGRAM, Cancel()) as trials:
        passes = [sum(cell.passed for cell in row) for row in trials(CANDIDATES, TESTS)]
    if passes != [10, 10, 10, 2]:
        raise SystemExit(f"The matrix is wrong: {passes}")


def calls(home: Home) -> None:
    settings = load_settings(home)
    for _ in range(CELLS):
        if call(home, settings, PROGRAM, "total", {"n": 4}, seconds=30, cancel=Cancel()).value != 10:
            raise SystemExit("The call is wrong.")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def report(name: str, times: list[float], baselines: list[float], target: str) -> None:
    ratios = [taken / baseline for taken, baseline in zip(times, baselines, strict=True)]
    print(
        f"{name}: {statistics.median(times):.3f} s against {statistics.median(baselines):.3f} s, "
        f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); {target}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        matrix(home)  # a home's first use includes the self-test
        rounds = [
            (seconds(bare_starts), seconds(lambda: matrix(home)), seconds(lambda: calls(home)))
            for _ in range(options.rounds)
        ]
    bare, matrices, called = map(list, zip(*rounds, strict=True))
    report(f"Matrix of 4 by 10 / {CELLS} bare starts", matrices, bare, "target 0.5")
    report(f"{CELLS} calls / {CELLS} bare starts", called, bare, "target 4")
    rows = [{"id": n, "name": f"item {n}", "amount": n / 4} for n in range(options.rows)]
    coded = [(seconds(lambda: decode(encode(rows))), seconds(lambda: json.loads(json.dumps(rows)))) for _ in range(3)]
    ours, plain = map(list, zip(*coded, strict=True))
    report(f"{options.rows:,} rows encoded and decoded / plain JSON", ours, plain, "no target")


if __name__ == "__main__":
    main()
