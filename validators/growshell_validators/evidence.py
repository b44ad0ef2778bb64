"""What a matrix says about each candidate, as a few numbers."""

import ast
import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from growshell_validators.agreement import ran, same_behaviour, varies
from growshell_validators.excuses import is_excused
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.syntax import called_name, parsed, undefined_names

NO_BEHAVIOUR = -1
_FEW = 0.25
_FAILURES_PER_PASS = 3
_GUESSABLE: tuple[object, ...] = (None, -1, 0, 1, 2, "", [], (), {}, "Yes", "No")
_INPUTS_THAT_SHOULD_VARY = 3
_TYPE_CHECK = re.compile(r"assert (isinstance\(.*\)|type\(.*\) (is|==) \w+)")


class Example(IntEnum):
    """The best of the user's examples and answers that a candidate passes."""

    NONE = 0
    GUESSABLE = 1
    """Its result is one that wrong code often hits, such as True, 0 or an empty list."""
    TELLING = 2


class Evidence(NamedTuple):
    """Shares are from 0 to 1. Two candidates agree on an input if they return the same and leave the same behind."""

    fault: str
    """The hard constraint that it breaks, if any."""
    failures: float
    """The share of generated tests that it fails. One that nobody passes counts half if it has an excuse."""
    passes_possible: float
    """The share that it passes of the generated tests that some candidate passes."""
    lone_failures: float
    """The share of generated tests that it fails while hardly any other candidate agrees with it."""
    agreement: float
    """How like the others it is, on average. A likeness is the cube of the share of inputs on which two agree."""
    voters: int
    """How many others meet the hard constraints and have a result for the request's own input."""
    backers: int
    """How many of the voters agree with it there."""
    example: Example
    refuted: bool
    """Whether it fails the generated tests nearly throughout, mostly with no excuse."""
    checked: bool
    """Whether it passes, or is excused from, a test of more than its type."""
    constant: bool
    """Whether it gives one and the same result for varied inputs."""


def behaviours(column: Sequence[Cell]) -> list[int]:
    """For each cell of one test, the first candidate that behaved like it."""
    firsts: list[int] = []
    labels: list[int] = []
    for index, cell in enumerate(column):
        alike = (first for first in firsts if same_behaviour(column[first], cell))
        labels.append(next(alike, index) if ran(cell) else NO_BEHAVIOUR)
        if labels[-1] == index:
            firsts.append(index)
    return labels


def fault_of(tests: Sequence[Test], row: Sequence[Cell]) -> str:
    """The hard constraint that a candidate breaks, or nothing."""
    pairs = list(zip(tests, row, strict=True))
    asked = [cell for test, cell in pairs if test.origin is Origin.REQUEST]
    if any(cell.crashed for cell in asked):
        return "crashed on your input"
    if any(test.origin is Origin.USER and not cell.passed for test, cell in pairs):
        return "failed your example"
    if any(not cell.effects and all(value is None for value in cell.returned) for cell in asked):
        return "returned nothing for your input"
    return "crashed on every test" if row and all(cell.crashed for cell in row) else ""


def weigh(tests: Sequence[Test], cells: Sequence[Sequence[Cell]], kind: ResultKind) -> list[Evidence]:
    """One for each candidate. Where right candidates differ, passing the same properties stands for agreeing."""
    exact = kind in (ResultKind.EXACT, ResultKind.CLOCK)
    columns = list(zip(*cells, strict=True))
    labels = [behaviours(column) if exact else _outcomes(column) for column in columns]
    live = [j for j, column in enumerate(labels) if max(column) != NO_BEHAVIOUR and (exact or tests[j].asserts)]
    generated = [j for j, test in enumerate(tests) if test.origin is Origin.GENERATED]
    possible = [j for j in generated if any(cell.passed for cell in columns[j])]
    # All that pass an example agree on its input, so agreeing there says nothing more.
    settled = {_input_of(test.source) for test in tests if test.origin is Origin.USER}
    asked = [j for j in live if tests[j].origin is Origin.REQUEST and _input_of(tests[j].source) not in settled]
    telling = [j for j, test in enumerate(tests) if test.asserts and _checks_a_value(test.source)]
    faults = [fault_of(tests, row) for row in cells]

    def is_lone(i: int, j: int) -> bool:
        return labels[j][i] == NO_BEHAVIOUR or labels[j].count(labels[j][i]) - 1 < _FEW * max(len(cells) - 1, 1)

    def likeness(i: int, k: int) -> float:
        # Wrong programs often match on the easy inputs, so only near-complete agreement counts for much.
        return _mean(labels[j][i] == labels[j][k] != NO_BEHAVIOUR for j in live) ** 3

    def evidence(i: int, row: Sequence[Cell]) -> Evidence:
        failed = [j for j in generated if not row[j].passed]
        excused = sum(is_excused(tests[j], row[j]) for j in failed if j not in possible)
        confirmed = sum(row[j].passed for j in telling)
        others = [k for k in range(len(cells)) if k != i]
        voters = [k for k in others if asked and not faults[k]]
        return Evidence(
            fault=faults[i],
            failures=(len(failed) - excused / 2) / len(generated) if generated else 1,
            passes_possible=_mean(row[j].passed for j in possible),
            lone_failures=_mean(j in failed and is_lone(i, j) for j in generated),
            agreement=_mean(likeness(i, k) for k in others),
            voters=len(voters),
            backers=sum(all(labels[j][k] == labels[j][i] for j in asked) for k in voters),
            example=max((_example(row[j]) for j in telling if tests[j].origin is Origin.USER), default=Example.NONE),
            refuted=len(failed) - excused > max(_FAILURES_PER_PASS * confirmed, excused),
            checked=confirmed + excused > 0,
            constant=exact and not varies(row) and _varied_inputs(tests, row),
        )

    return [evidence(i, row) for i, row in enumerate(cells)]


def _example(cell: Cell) -> Example:
    if not cell.passed:
        return Example.NONE
    return Example.GUESSABLE if all(value in _GUESSABLE for value in cell.returned) else Example.TELLING


def _outcomes(column: Sequence[Cell]) -> list[int]:
    return [int(cell.passed) if ran(cell) else NO_BEHAVIOUR for cell in column]


@lru_cache(maxsize=1024)
def _checks_a_value(source: str) -> bool:
    checks = [line.strip() for line in source.split("\n") if line.lstrip().startswith("assert ")]
    return not checks or not all(_TYPE_CHECK.fullmatch(line) and " and " not in line for line in checks)


def _varied_inputs(tests: Sequence[Test], row: Sequence[Cell]) -> bool:
    inputs = {_input_of(test.source) for test, cell in zip(tests, row, strict=True) if ran(cell)}
    return len(inputs - {""}) >= _INPUTS_THAT_SHOULD_VARY


@lru_cache(maxsize=1024)
def _input_of(source: str) -> str:
    """A test without its expectations. Empty if it gives the module nothing, as with a function of the clock."""
    tree = parsed(source)
    if tree is None:
        return ""
    own = undefined_names(source)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and called_name(node) in own]
    if not any(call.args or call.keywords for call in calls):
        return ""
    setup = [node for node in tree.body[:-1] if isinstance(node, ast.Assign | ast.Expr | ast.With)]
    return "\n".join(map(ast.unparse, [*setup, *calls]))


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0.0
