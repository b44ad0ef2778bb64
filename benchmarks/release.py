"""Small builds and paraphrases, against an earlier checkout of growshell, as ratios within one run."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.everyday import matches
from benchmarks.real_model import MODEL

EARLIER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CASES = [json.loads(line) for line in Path(__file__).with_name("speed-cases.jsonl").read_text().splitlines()]
# `growshell ask --json`, which also tells how long the embedded server worked, and how many round trips were made.
_ASK = """
import sys
from growshell.__main__ import main
from growshell.shell import Shell

opened, trips, open_model = [], [], Shell.model.func

def watched(shell):
    model = open_model(shell)
    replies = model.replies
    model.replies = lambda prompts: trips.append(prompts) or replies(prompts)
    opened.append(getattr(model, "_model", model))
    return model

Shell.model.func = watched
main()
print(sum(getattr(model, "server_seconds", 0) for model in opened), len(trips))
"""


class Asked(NamedTuple):
    seconds: float
    own_seconds: float
    tokens: int
    trips: int
    is_right: bool


class Side(NamedTuple):
    checkout: Path
    environment: dict[str, str]

    def python(self, *words: str) -> str:
        folders = {"PYTHONPATH": f"{self.checkout}/app:{self.checkout}/validators", "PYTHONDONTWRITEBYTECODE": ""}
        environment = os.environ | self.environment | folders
        command = [sys.executable, "-P", *words]
        return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout

    def growshell(self, *words: str) -> None:
        self.python("-m", "growshell", *words)

    def ask(self, request: str, expected: object) -> Asked:
        started = time.monotonic()
        printed, _, counts = self.python("-c", _ASK, "ask", "--json", request).rstrip().rpartition("\n")
        seconds, outcome, (serving, trips) = time.monotonic() - started, json.loads(printed), counts.split()
        tokens = (outcome["usage"]["prompt_tokens"] or 0) + (outcome["usage"]["completion_tokens"] or 0)
        asked = Asked(seconds, seconds - float(serving), tokens, int(trips), matches(outcome["result"], expected))
        click.echo(f"{self.checkout.name}: {request} -> {outcome['route']} {outcome['result']!r} {asked}", err=True)
        return asked


def embedded(side: Side) -> dict[str, list[Asked]]:
    """Half of the builds start the server. One build and one paraphrase are not counted, and fill the caches."""
    side.ask("What is 17 squared?", 289)
    cold = []
    for case in CASES[::2]:
        side.growshell("model", "--stop")
        cold.append(side.ask(case["request"], case["expected"]))
    warm = [side.ask(case["request"], case["expected"]) for case in CASES[1::2]]
    side.ask("give me the square of 12", 144)
    paraphrases = [side.ask(case["paraphrase"], case["paraphrase_expected"]) for case in CASES]
    side.growshell("model", "--stop")
    return {"cold": cold, "warm": warm, "paraphrases": paraphrases}


def at_endpoint(side: Side) -> dict[str, list[Asked]]:
    side.growshell("config", "model_profile", "strong")
    return {"builds": [side.ask(case["request"], case["expected"]) for case in CASES[::2]]}


def report(label: str, field: str, ours: list[Asked], theirs: list[Asked]) -> None:
    now, before = (statistics.fmean(getattr(each, field) for each in side) for side in (ours, theirs))
    right = " against ".join(f"{sum(each.is_right for each in side)} of {len(side)}" for side in (ours, theirs))
    click.echo(f"{label}: {now:.1f} against {before:.1f}, ratio {now / before:.2f}; right: {right}")


@click.command()
@click.argument("earlier", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--endpoint", nargs=2, metavar="NAME URL", help="Count the tokens of builds at this endpoint instead.")
def main(earlier: Path, endpoint: tuple[str, str] | None) -> None:
    """EARLIER is the other checkout. Each request is a whole process, and each figure a mean."""
    results = []
    for checkout, model in ((Path(__file__).parents[1], MODEL), (earlier, EARLIER_MODEL)):
        name, url = endpoint or (model, "")
        with tempfile.TemporaryDirectory() as home:
            side = Side(checkout, {"GROWSHELL_HOME": home, "GROWSHELL_MODEL": name, "OPENAI_BASE_URL": url})
            results.append(at_endpoint(side) if endpoint else embedded(side))
    ours, theirs = results
    if endpoint:
        report("Tokens of a build", "tokens", ours["builds"], theirs["builds"])
        report("Its round trips", "trips", ours["builds"], theirs["builds"])
    else:
        report("A build from a stopped server, seconds", "seconds", ours["cold"], theirs["cold"])
        report("A paraphrase, seconds", "seconds", ours["paraphrases"], theirs["paraphrases"])
        report("A build's own time, seconds", "own_seconds", ours["warm"], theirs["warm"])


if __name__ == "__main__":
    main()
