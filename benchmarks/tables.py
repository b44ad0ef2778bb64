"""A column total as a whole process, against a plain script that lists the rows of `csv.DictReader` and sums them."""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import click

from benchmarks.app import GROWSHELL
from growshell.home import Home, open_home

SIZES = (100_000, 1_000_000)
TOTAL = '''"""Total a column."""


def total(rows: list[dict], column: str) -> float:
    return sum(row[column] for row in rows)
'''
PLAIN = """
import csv, sys
rows = list(csv.DictReader(open(sys.argv[1], newline="", encoding="utf-8")))
print(sum(float(row["amount"]) for row in rows))
"""
HEADER = ("id", "day", "customer", "category", "amount")


def records(count: int) -> Iterator[tuple[object, ...]]:
    chance = random.Random(0)
    for number in range(count):
        day = date(2020, 1, 1) + timedelta(chance.randrange(1500))
        category = chance.choice(("food", "rent", "travel"))
        yield f"{number:08}", day.isoformat(), f"Zoë {chance.randrange(count)}", category, chance.randrange(10**7) / 100


def write(path: Path, count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        writer.writerows(records(count))


def add_total(home: Home) -> None:
    file = home.root.with_name("total.py")
    file.write_text(TOTAL)
    subprocess.run([GROWSHELL, "add", file, "--yes", "--home", home.root], check=True, capture_output=True)


def resident_bytes(process: int) -> int:
    """Of a process and all below it. This needs Linux."""
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        total += sum(
            map(resident_bytes, map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()))
        )
    return total


def measure(*command: str | Path) -> tuple[float, float, str]:
    """Seconds, the peak of megabytes, and what it printed."""
    began, peak = time.perf_counter(), 0
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.005)
        return time.perf_counter() - began, peak / 1e6, process.communicate()[0].decode()


@click.command()
@click.option("--repeats", default=3)
def main(repeats: int) -> None:
    """Each figure is the median of runs that are started in turns."""
    with tempfile.TemporaryDirectory() as folder:
        home, table = open_home(Path(folder, "home")), Path(folder, "table.csv")
        add_total(home)
        ours = (GROWSHELL, "--home", home.root, "run", "total", "--rows", table, "--column", "amount")
        for count in SIZES:
            write(table, count)
            rounds = [(measure(*ours), measure(sys.executable, "-c", PLAIN, table)) for _ in range(repeats)]
            if len({printed for pair in rounds for *_, printed in pair}) > 1:
                raise SystemExit(f"The totals differ: {rounds}")
            for place, unit in enumerate(("s", "MB")):
                own, plain = (
                    statistics.median(float(run[place]) for run in side) for side in zip(*rounds, strict=True)
                )
                click.echo(f"{count:,} rows: {own:.2f} {unit} against {plain:.2f}, ratio {own / plain:.2f}")


if __name__ == "__main__":
    main()
