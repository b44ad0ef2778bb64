"""MBPP tasks on the real model: a build, against one sample. The first assertion is the user's example."""

import ast
import gzip
import json
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.real_model import shell_on_real_model
from growshell.home import open_home
from growshell.leader.requests import ask
from growshell.models.interface import Message, Prompt
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.shell import Shell
from growshell_validators.matrix import Test
from growshell_validators.mending import code_in, mend_imports

SEED = 0
TASKS = 40


class Task(NamedTuple):
    number: int
    request: str
    function: str
    judges: tuple[str, ...]


class Result(NamedTuple):
    sample_is_right: bool
    accepted: bool
    build_is_right: bool


def drawn(data: Path) -> list[Task]:
    with gzip.open(data / "mbpp_sanitized.jsonl.gz", "rt") as file:
        rows = random.Random(SEED).sample([json.loads(line) for line in file], TASKS)
    tasks = []
    for row in rows:
        example, *others = row["test_list"]
        defined = [node.name for node in ast.parse(row["code"]).body if isinstance(node, ast.FunctionDef)]
        function = next(name for name in reversed(defined) if name in example)
        judges = tuple("\n".join([*row["test_imports"], other]) for other in others)
        tasks.append(Task(row["task_id"], f"{row['prompt']}\n{example}", function, judges))
    return tasks


def passes(shell: Shell, source: str, task: Task) -> bool:
    with Trials(shell.home, shell.settings, Program("solution", ""), shell.front.cancel) as run:
        return all(cell.passed for cell in run([source], [Test(judge) for judge in task.judges])[0])


def attempt(task: Task) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        shell, model = shell_on_real_model(open_home(folder))
        asked = Message("user", f"{task.request}\nReply with one Python code block that holds the function alone.")
        opening, stop = f"```python\ndef {task.function}(", ("\n```", "\nassert ", "\nprint(", "\n# ")
        (reply,) = model.replies([Prompt("sample", (asked,), 500, 0.6, opening=opening, stop=stop)])
        # The sample gets its imports mended too, so that the gain is that of selection and repair alone.
        sample_is_right = passes(shell, mend_imports(code_in(reply.text)), task)
        outcome = ask(shell, task.request)
        entry = shell.index.get(outcome.capability) if outcome.capability else None
        alias = f"\n{task.function} = {entry.public[0].signature.name}\n" if entry else ""
        result = Result(
            sample_is_right, entry is not None, entry is not None and passes(shell, shell.source(entry) + alias, task)
        )
    click.echo(
        f"{task.number:4} {result} {outcome.confidence} {outcome.seconds:.0f} s {str(outcome.error or '')[:200]}"
    )
    return result


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True, help="The folder of the data.")
@click.option("--tasks", default=TASKS, help="Take only the first so many of the draw.")
def main(data: Path, tasks: int) -> None:
    results = [attempt(task) for task in drawn(data)[:tasks]]
    sampled, accepted, built = (sum(column) for column in zip(*results, strict=True))
    click.echo(f"of {len(results)}: one sample right {sampled}; growshell accepted {accepted}, of which right {built}")
    click.echo(
        f"times as many right: {built / max(sampled, 1):.2f}; right among accepted: {built / max(accepted, 1):.0%}"
    )


if __name__ == "__main__":
    main()
