"""The time of features that need no model, through the command line, the app and MCP, on small and large inputs."""

import asyncio
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import click
from mcp import Client, StdioServerParameters

from benchmarks.app import GROWSHELL, started
from benchmarks.scale import NAME, grown, output_of
from benchmarks.screens import add_tally
from benchmarks.tables import add_total, write
from growshell.home import Home
from growshell.settings import save_settings

SWAP = '''"""Swap the letter case of the names in a folder."""

from pathlib import Path


def swap(folder: Path) -> int:
    return len([file.rename(file.with_name(file.name.swapcase())) for file in list(folder.iterdir())])
'''


class Size(NamedTuple):
    capabilities: int
    stored_rows: int
    table_rows: int
    files: int


class Feature(NamedTuple):
    label: str
    line: str
    """As on the command line. `{n}` is the number of the run."""
    shown: str = ""
    """What the app shows at the end. Empty for a feature that it asks about first, or that it lacks."""
    tool: tuple[str, Mapping[str, object]] | None = None
    before: str = ""
    """A line that is run first, and not timed."""


SIZES = (Size(10, 500, 500, 10), Size(2_000, 50_000, 100_000, 2_000))
KNOWN = f"{NAME.replace('_', ' ')} for 21.25"
FEATURES = (
    Feature("Run a function", f"run {NAME} --amount 21.25", "42.5", (NAME, {"amount": 21.25})),
    Feature("Ask with a known phrasing", f"ask '{KNOWN}'", "42.5", ("growshell-ask", {"request": KNOWN})),
    Feature(
        "Total a column",
        "run total --rows t.csv --column amount",
        "as numbers",
        ("total", {"rows": "t.csv", "column": "amount"}),
    ),
    Feature("Add a row", "run tally.add", "Added 1 row", ("tally__add", {})),
    Feature("Sum up the stored rows", "run tally.summary", "total", ("tally__summary", {})),
    Feature("Change a stored row", "data tally --row 3 --set amount={n}.5", "Changed"),
    Feature("Undo an added row", "undo --yes", before="run tally.add"),
    Feature("Print an app's screen", "open tally"),
    Feature("Look at a table", "look t.csv", "more lines"),
    Feature("Rename every file of a folder", "run --yes swap --folder files"),
    Feature("Undo that", "undo --yes", before="run --yes swap --folder files"),
    Feature("List the library", "tree", "amount: float"),
    Feature("Show a capability", f"show {NAME}", "test_two"),
    Feature("List its versions", f"log {NAME}", "synthetic"),
    Feature("Rerun its tests", f"check {NAME}", "passed"),
    Feature("Rename a capability", "rename --yes swap swap{n}", before="rename --yes swap{m} swap"),
    Feature("Export a capability", f"export {NAME} out{{n}}"),
    Feature("Share the library", "share shared{n}"),
    Feature("Show the help", "--help"),
)


def prepare(folder: Path, size: Size) -> Home:
    """The working folder is `folder`."""
    home = grown(folder, size.capabilities)
    save_settings(home, {"search_model": None, "model": str(folder / "missing.gguf")})
    add_tally(home, size.stored_rows)
    add_total(home)
    write(Path("t.csv"), size.table_rows)
    Path("swap.py").write_text(SWAP)
    output_of(home, GROWSHELL, "add", "swap.py", "--yes")
    Path("files").mkdir()
    for number in range(size.files):
        Path("files", f"note{number}.txt").write_text("text")
    return home


def on_command_line(home: Home, feature: Feature, number: int) -> float:
    if feature.before:
        words = shlex.split(feature.before.format(m=number - 1))
        subprocess.run([GROWSHELL, "--home", home.root, *words], capture_output=True, stdin=subprocess.DEVNULL)
    began = time.perf_counter()
    output_of(home, GROWSHELL, *shlex.split(feature.line.format(n=number)))
    return time.perf_counter() - began


def in_app(home: Home, rounds: int) -> dict[str, list[float]]:
    taken: dict[str, list[float]] = {}
    with started([GROWSHELL], home) as terminal:
        terminal.seconds_until("for something")
        terminal.type("\x1b[20~")  # f9 hides the tree
        for feature in (each for each in FEATURES if each.shown):
            for number in range(rounds + 1):
                line = KNOWN if feature.line.startswith("ask") else "/" + feature.line.format(n=number + 100)
                terminal.type("\x0e")  # a new conversation
                terminal.type(f"\x1b[200~{line} \x1b[201~")
                terminal.type("\r")
                taken.setdefault(feature.label, []).append(terminal.seconds_until(feature.shown))
                terminal.type("")
    return taken


async def through_mcp(home: Home, rounds: int) -> dict[str, list[float]]:
    taken: dict[str, list[float]] = {}
    server = StdioServerParameters(command=GROWSHELL, args=["mcp", "--home", str(home.root)], cwd=os.getcwd())
    async with Client(server) as client:
        for feature in FEATURES:
            for _ in range(rounds + 1) if feature.tool else ():
                assert feature.tool
                name, arguments = feature.tool
                if name != "growshell-ask":
                    name, arguments = "growshell-call", {"name": name, "arguments": arguments}
                began = time.perf_counter()
                result = await client.call_tool(name, dict(arguments))
                taken.setdefault(feature.label, []).append(time.perf_counter() - began)
                if result.is_error:
                    raise SystemExit(f"{feature.label} failed: {result.content}")
    return taken


@click.command()
@click.option("--rounds", default=5)
def main(rounds: int) -> None:
    """Each figure is the median of the rounds, in milliseconds, after one that is not counted."""
    by_size = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            home = prepare(Path(folder, "homes"), size)
            others = in_app(home, rounds), asyncio.run(through_mcp(home, rounds))
            whole = {each.label: [on_command_line(home, each, n) for n in range(rounds + 1)] for each in FEATURES}
            by_size.append((whole, *others))
    click.echo("| Feature | Command line | App | MCP |\n|---|---|---|---|")
    for label, *_ in FEATURES:
        cells = [
            " / ".join(f"{statistics.median(taken[label][1:]) * 1000:,.0f}" for taken in front if label in taken)
            for front in zip(*by_size, strict=True)
        ]
        click.echo(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
