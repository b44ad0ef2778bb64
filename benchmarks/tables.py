"""How the time and memory of reading a table grow with its rows.

python -m benchmarks.tables [--folder FOLDER] [--format csv|json]
"""

import argparse
import csv
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path

from growshell.runner.tables import read_table

SIZES = (100_000, 1_000_000)
TARGET_RATIO = 12
HEADER = ("id", "day", "customer", "category", "amount")


def records(count: int) -> Iterator[tuple[object, ...]]:
    chance = random.Random(0)
    for number in range(count):
        day = date(2020, 1, 1) + timedelta(chance.randrange(1500))
        category = chance.choice(("food", "rent", "travel"))
        yield f"{number:08}", day.isoformat(), f"Zoë {chance.randrange(count)}", category, chance.randrange(10**7) / 100


def write(path: Path, count: int) -> None:
    if path.suffix == ".json":
        path.write_text(json.dumps([dict(zip(HEADER, record, strict=True)) for record in records(count)]))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADER, *records(count)])


def measure(path: Path, count: int) -> tuple[float, float]:
    """Seconds, and megabytes above the process's start. Imports are paid for first, so that they flatter no ratio."""
    read_table("a,b\né,1.5\n".encode())
    start, resident = time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rows = read_table(path)
    seconds = time.perf_counter() - start
    if len(rows) != count or not isinstance(rows[-1]["amount"], float):
        raise SystemExit(f"{path} was misread")
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - resident
    return seconds, grown / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="where the tables are made; the temporary folder by default")
    parser.add_argument("--format", choices=("csv", "json"), default="csv")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    medians = []
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch, fresh:
        for count in SIZES:
            path = Path(scratch, f"{count}.{options.format}")
            fresh.submit(write, path, count).result()
            runs = [fresh.submit(measure, path, count).result() for _ in range(options.repeats)]
            seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
            medians.append((seconds, megabytes))
            print(f"{count:>9,} rows of {options.format}: {seconds:6.2f} s {megabytes:6.0f} MB")
    time_ratio, memory_ratio = (large / small for small, large in zip(*medians, strict=True))
    print(f"Time {time_ratio:.1f}x, memory {memory_ratio:.1f}x; medians of {options.repeats}; target {TARGET_RATIO}x")


if __name__ == "__main__":
    main()
