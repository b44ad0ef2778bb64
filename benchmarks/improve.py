"""`growshell improve` on the real model: routing `snips` utterances, and recovering from a poor prompt on MBPP."""

import ast
import gzip
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import click

from benchmarks.real_model import MODEL
from growshell.data_manager.state.inbox import all_held, release
from growshell.data_manager.state.variants import all_variants, delete_variant
from growshell.home import open_home

Row = dict[str, Any]
SLOTS = 1
"""How many of its intent's slots a capability takes, commonest first."""
POOR_PROMPT = """\
=== system
You sketch Python functions. Leave the body for later.
=== user
def initials(name: str) -> str:
Do not write its body yet. Write only: raise NotImplementedError
=== assistant
```python
def initials(name: str) -> str:
    raise NotImplementedError
```
=== user
{% include "_job.txt" %}
Do not write its body yet. Write only: raise NotImplementedError
"""


def growshell(home: Path, *words: object) -> None:
    subprocess.run([sys.executable, "-m", "growshell", *map(str, words), "--home", str(home)], check=False)


def read(file: Path) -> list[Row]:
    with gzip.open(file) as lines:
        return [json.loads(line) for line in lines]


def routing_cases(data: Path, home: Path, skip: int, count: int) -> list[Row]:
    """Each intent becomes a capability."""
    rows = list({row["text"].strip().casefold(): row for row in read(data / "snips.jsonl.gz")}.values())
    random.Random(0).shuffle(rows)
    slots: dict[str, list[str]] = {}
    for intent in sorted({row["intent"] for row in rows}):
        counts = Counter(slot["name"] for row in rows if row["intent"] == intent for slot in row["slots"])
        slots[intent] = [name for name, _ in counts.most_common(SLOTS)]
        name, parameters = _snake(intent), ", ".join(f"{slot}: str = ''" for slot in slots[intent])
        description = f'"""{name.replace("_", " ").capitalize()}."""'
        module = home / f"{name}.py"
        if not module.exists():
            body = f"    {description}\n    return [{', '.join(slots[intent])}]\n"
            module.write_text(f"{description}\n\n\ndef {name}({parameters}) -> list[str]:\n{body}")
            growshell(home, "add", module, "--yes")
    return [
        {
            "request": row["text"],
            "capability": _snake(row["intent"]),
            "arguments": {slot["name"]: slot["value"] for slot in row["slots"] if slot["name"] in slots[row["intent"]]},
        }
        for row in rows[skip : skip + count]
    ]


def _snake(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def result_cases(data: Path, skip: int, count: int) -> list[Row]:
    """A task's first assertion gives the input and the expected result, where those are short and plain JSON."""
    rows, cases = read(data / "mbpp_sanitized.jsonl.gz"), []
    random.Random(0).shuffle(rows)
    for row in rows:
        match ast.parse(row["test_list"][0]).body[0]:
            case ast.Assert(ast.Compare(ast.Call(ast.Name(), arguments, []), [ast.Eq()], [expected])):
                try:
                    values = [ast.literal_eval(node) for node in (expected, *arguments)]
                    is_plain = json.loads(json.dumps(values)) == values and len(repr(values)) < 100
                except (ValueError, TypeError):
                    continue
                request = f"{row['prompt']} Run it on: {', '.join(map(repr, values[1:]))}"
                cases += [{"request": request, "expected": values[0]}] if is_plain else []
    return cases[skip : skip + count]


@click.command()
@click.argument("which", type=click.Choice(["routing", "recovery"]))
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--home", type=click.Path(file_okay=False, path_type=Path), required=True, help="It is kept.")
@click.option("--cases", default=400, help="Half of them are left untouched.")
@click.option("--skip", default=0, help="How many rows of the shuffled data to pass over.")
@click.option("--afresh", is_flag=True, help="Forget the home's variants, but not how its starting point did.")
@click.argument("options", nargs=-1)
def main(which: str, data: Path, home: Path, cases: int, skip: int, afresh: bool, options: tuple[str, ...]) -> None:
    """OPTIONS, after `--`, go to `growshell improve`."""
    opened = open_home(home)
    growshell(home, "config", "model", MODEL)
    for id, variant in all_variants(opened).items():
        if afresh and variant.parent:
            delete_variant(opened, id)
    for held in all_held(opened) if afresh else ():
        release(opened, held)
    if which == "routing":
        rows = routing_cases(data, home, skip, cases)
    else:
        rows = result_cases(data, skip, cases)
        growshell(home, "config", "rounds", 1)  # or repairs, which have a prompt of their own, would hide its harm
        (home / "poor.txt").write_text(POOR_PROMPT)
        growshell(home, "harness", "set", "candidate", home / "poor.txt")
    if len(rows) < cases:
        raise click.UsageError(f"The data has only {len(rows)} cases after the first {skip}.")
    (home / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    started = time.monotonic()
    growshell(home, "improve", "--cases", home / "cases.jsonl", *options)
    click.echo(f"It took {(time.monotonic() - started) / 60:.0f} minutes.")
    growshell(home, "harness", "archive")


if __name__ == "__main__":
    main()
