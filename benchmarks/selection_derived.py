"""Derived inputs for the selection sets. The programs run in the product's sandbox, and the cells are cached."""

import ast
import hashlib
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from textwrap import indent

from benchmarks.selection_data import Task, rows_of
from growshell.cancel import Cancel
from growshell.home import open_home
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.settings import load_settings
from growshell.storage import write_atomic
from growshell_validators.assertions import call_test, inputs_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Cell, Executor, Origin, Test
from growshell_validators.signature import Parameter, Signature
from growshell_validators.syntax import parse, parsed

CACHE = Path(__file__).parent / ".runs" / "selection"
INPUTS = 12
MOST_CANDIDATES = 25
SECONDS_PER_PROGRAM = 0.5
_CRASHED = "<crashed>"


def references(folder: Path) -> dict[int, str]:
    rows = rows_of(folder / "humaneval_plus.jsonl.gz")
    return {int(row["task_id"].partition("/")[2]): row["prompt"] + row["canonical_solution"] for row in rows}


@contextmanager
def sandbox() -> Iterator[Executor]:
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        settings = replace(load_settings(home), test_timeout_seconds=SECONDS_PER_PROGRAM, memory_mb=512)
        with Trials(home, settings, Program("candidate", ""), Cancel()) as run:
            yield run


def with_derived_inputs(run: Executor, task: Task, reference: str) -> Task:
    """The task with at most MOST_CANDIDATES of its candidates, and columns for the derived inputs."""
    kept = Random(task.number).sample(range(len(task.candidates)), min(MOST_CANDIDATES, len(task.candidates)))
    task = task.only(sorted(kept), range(len(task.tests)))
    signature = _signature(reference, task.function)
    inputs = derive_inputs(signature, inputs_of(task.tests, signature), INPUTS)
    tests = [call_test(signature, arguments, Origin.DERIVED) for arguments in inputs]
    *rows, truth = _cached(run, [*task.candidates, reference], tests)
    return task._replace(
        tests=[*task.tests, *tests],
        cells=[[*old, *new] for old, new in zip(task.cells, rows, strict=True)],
        truth=[*task.truth, *truth],
    )


def _signature(source: str, name: str) -> Signature:
    """Only the header is read, and the candidates were given that too."""
    function = next(node for node in parse(source).body if isinstance(node, ast.FunctionDef) and node.name == name)
    parameters = [
        Parameter(one.arg, ast.unparse(one.annotation) if one.annotation else "") for one in function.args.args
    ]
    return Signature(name, tuple(parameters), "")


def _cached(run: Executor, sources: Sequence[str], tests: Sequence[Test]) -> list[list[Cell]]:
    path = CACHE / hashlib.sha256(repr((sources, [test.source for test in tests])).encode()).hexdigest()
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        write_atomic(path, pickle.dumps(_rows(run, sources, tests)))
    rows: list[list[Cell]] = pickle.loads(path.read_bytes())
    return rows


def _rows(run: Executor, sources: Sequence[str], tests: Sequence[Test]) -> list[list[Cell]]:
    """All of a program's calls share one sandboxed process, which is ten times cheaper. A hang loses those after it."""
    calls = "".join(f"try:\n{indent(test.source, '    ')}\nexcept Exception:\n    mark_crash()\n" for test in tests)
    distinct = [source for source in dict.fromkeys(sources) if tests and parsed(source)]
    marked = [f"{source}\n\ndef mark_crash():\n    return {_CRASHED!r}\n" for source in distinct]
    returned = {source: cell.returned for source, [cell] in zip(distinct, run(marked, [Test(calls)]), strict=True)}
    values = [[*returned.get(source, ()), *[_CRASHED] * len(tests)][: len(tests)] for source in sources]
    return [[Cell(False, crashed=True) if one == _CRASHED else Cell(True, (one,)) for one in row] for row in values]
