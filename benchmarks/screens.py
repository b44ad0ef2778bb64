"""From an action's key to the redrawn panel, in the open app, against `python -c pass`.

    python -m benchmarks.screens [--rounds N] [--rows N ...]

The app runs on an 80x24 pseudo-terminal. Its screen has a table of every stored row, figures and bars, and the key adds
a row. The clock stops when the table's new row has been written to the terminal, and again for the last panel.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.app import GROWSHELL, started
from growshell.home import Home, open_home
from growshell.runner.data import write_data
from growshell.runner.values import to_stored
from growshell.settings import save_settings

TARGET = 3
SOURCE = '''# /// script
# [tool.growshell.screen]
# panels = [{ show = "entries" }, { show = "summary" }, { show = "by_kind", as = "bars" }]
# actions = [{ key = "a", call = "add" }]
# ///
"""Keep a tally."""

from datetime import date

from tinydb import TinyDB


def add(db: TinyDB) -> None:
    db.insert({"day": date.today(), "item": f"item{len(db)}x", "kind": "new", "amount": 2.5})


def entries(db: TinyDB) -> list[dict]:
    return db.all()[::-1]


def summary(db: TinyDB) -> dict:
    return {"rows": len(db), "total": sum(row["amount"] for row in db)}


def by_kind(db: TinyDB) -> dict[str, float]:
    totals = {f"of{len(db)}x": 0.0}
    for row in db:
        totals[row["kind"]] = totals.get(row["kind"], 0) + row["amount"]
    return totals
'''


def tally_home(folder: Path, count: int) -> Home:
    home = open_home(folder / str(count))
    save_settings(home, {"search_model": None})
    add_tally(home, count)
    return home


def add_tally(home: Home, count: int) -> None:
    file = home.root.with_name("tally.py")
    file.write_text(SOURCE)
    subprocess.run([GROWSHELL, "add", file, "--yes", "--home", home.root], check=True, capture_output=True)
    rows = {}
    for number in range(count):
        day = date(2025, 1, 1) + timedelta(number % 700)
        rows[str(number + 1)] = {
            "day": day,
            "item": f"item{number}x",
            "kind": f"kind {number % 5}",
            "amount": number / 4,
        }
    write_data(home, "tally", {"_default": to_stored(rows)})


def bare_start() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return time.perf_counter() - began


def measure(home: Home, count: int, rounds: int) -> list[float]:
    """The medians of a bare start, of the table, and of the last panel."""
    taken = []
    with started([GROWSHELL, "open", "tally"], home) as terminal:
        terminal.seconds_until(f"of{count}x")
        for added in range(rounds + 1):
            terminal.type("a")
            table, last = (
                terminal.seconds_until(f"item{count + added}x"),
                terminal.seconds_until(f"of{count + added + 1}x"),
            )
            terminal.type("")
            taken.append((bare_start(), table, last))
    return [statistics.median(column) for column in zip(*taken[1:], strict=True)]  # the first fills the caches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 10_000, 50_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        taken = {count: measure(tally_home(Path(scratch), count), count, options.rounds) for count in options.rows}
    fewest = min(taken)
    for count, (bare, table, last) in taken.items():
        if count == fewest:
            ratio, target, against = table / bare, TARGET * 1.0, f"python -c pass, {bare * 1000:.1f} ms"
        else:
            ratio, target, against = table / taken[fewest][1], count / fewest, f"{fewest:,} rows"
        verdict = "met" if ratio <= target else "MISSED"
        print(
            f"{count:,} rows: the table in {table * 1000:.0f} ms, all panels in {last * 1000:.0f} ms. "
            f"The table against {against}: {ratio:.1f} (target {target:g}, {verdict})"
        )


if __name__ == "__main__":
    main()
