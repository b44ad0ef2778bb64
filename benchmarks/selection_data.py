"""The public selection sets as the product's own tests and cells."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from growshell_validators.matrix import Cell, Test

TESTS_PER_DRAW = {"codegen": 20, "gpt35": 20, "mixed": 10}
CANDIDATES_PER_DRAW = 5
DRAWS = {"codegen": 20, "gpt35": 3, "mixed": 3}
"""The last two have only five candidates, so their draws differ in little but order."""
_IN_THE_PROMPT = {("gpt35", "HumanEval/0"), ("gpt35", "HumanEval/1")}


class Task(NamedTuple):
    number: int
    function: str
    candidates: Sequence[str]
    tests: Sequence[Test]
    cells: Sequence[Sequence[Cell]]
    correct: Sequence[bool]
    truth: Sequence[Cell]
    """What the reference solution does on each test. Only the simulated user sees it."""

    def only(self, candidates: Sequence[int], tests: Sequence[int]) -> "Task":
        return self._replace(
            candidates=[self.candidates[i] for i in candidates],
            tests=[self.tests[j] for j in tests],
            cells=[[self.cells[i][j] for j in tests] for i in candidates],
            correct=[self.correct[i] for i in candidates],
            truth=[self.truth[j] for j in tests],
        )


def rows_of(path: Path) -> Iterator[Mapping[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def load(folder: Path, name: str) -> list[Task]:
    rows = rows_of(folder / f"select_{name}.jsonl.gz")
    return [_task(row) for row in rows if (name, row["task_id"]) not in _IN_THE_PROMPT]


def _task(row: Mapping[str, Any]) -> Task:
    shared: dict[tuple[int, int, bool], Cell] = {}

    def cell(test: int, output: int, passed: bool) -> Cell:
        # Outputs are ids that mean something only within their column.
        if (key := (test, output, passed)) not in shared:
            crashed = output < 0 and bool(row["calls"][test]) and not passed
            shared[key] = Cell(passed, (f"{test}:{output}",) if output >= 0 else (), crashed=crashed)
        return shared[key]

    return Task(
        number=int(row["task_id"].partition("/")[2]),
        function=row["entry_point"],
        candidates=[row["prefix"] + candidate for candidate in row["candidates"]],
        tests=[Test(source, sample=sample) for source, sample in zip(row["tests"], row["test_sample"], strict=True)],
        cells=[
            [cell(j, output, passes[j] == "1") for j, output in enumerate(outputs)]
            for passes, outputs in zip(row["passes"], row["outputs"], strict=True)
        ],
        correct=list(map(bool, row["correct"])),
        truth=[cell(j, output, True) for j, output in enumerate(row["ref_outputs"])],
    )


def draws(task: Task, tests: int, count: int) -> Iterator[Task]:
    """Random subsets of a task's candidates and generated tests, in random order, each with all its derived inputs."""
    random = Random(task.number)
    generated = [j for j, test in enumerate(task.tests) if test.asserts]
    derived = [j for j, test in enumerate(task.tests) if not test.asserts]
    for _ in range(count):
        candidates = random.sample(range(len(task.candidates)), CANDIDATES_PER_DRAW)
        yield task.only(candidates, random.sample(generated, min(tests, len(generated))) + derived)
