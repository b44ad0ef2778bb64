"""What a matrix says about each candidate, as a few numbers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from growshell_validators.agreement import ran, same_behaviour, varies
from growshell_validators.matrix import Cell, Origin, ResultKind, Test

_TYPE_CHECK = re.compile(r"assert (isinstance\(.*\)|type\(.*\) (is|==) \w+)")


class Evidence(NamedTuple):
    """Shares are from 0 to 1."""

    passes: float
    """The share of generated tests passed."""
    passes_possible: float
    """The same, among the tests that some candidate passes."""
    confirmed: int
    """How many generated tests it passed that check more than a type."""
    agreement: float
    """The share of other candidates that behave like it, averaged over inputs."""
    twins: float
    """The share of other candidates that behave like it on every input."""
    on_request: float
    """The share of other candidates that behave like it on the request's own input."""
    crashes: float
    """The share of inputs that it crashes on while another candidate does not."""
    examples: int
    """How many of the user's examples it passed."""
    constant: bool
    """Whether it gave one and the same result for three or more inputs."""


def behaviours(column: Sequence[Cell]) -> list[int]:
    """For each cell, the first candidate that behaved like it, or -1 where it showed no behaviour."""
    firsts: list[int] = []
    labels: list[int] = []
    for index, cell in enumerate(column):
        label = next((first for first in firsts if same_behaviour(column[first], cell)), index) if ran(cell) else -1
        if label == index:
            firsts.append(index)
        labels.append(label)
    return labels


def weigh(tests: Sequence[Test], cells: Sequence[Sequence[Cell]], kind: ResultKind) -> list[Evidence]:
    """One for each candidate. Where right candidates differ, passing the same properties stands for agreeing."""
    columns = list(zip(*cells, strict=True))
    exact = kind in (ResultKind.EXACT, ResultKind.CLOCK)
    labels = [behaviours(column) if exact else [int(c.passed) if ran(c) else -1 for c in column] for column in columns]
    live = [j for j, column in enumerate(labels) if max(column) >= 0]
    generated = [j for j, test in enumerate(tests) if test.origin is Origin.GENERATED]
    possible = [j for j in generated if any(cell.passed for cell in columns[j])]
    telling = [j for j in possible if _checks_a_value(tests[j])]
    asked = [j for j in live if tests[j].origin is Origin.REQUEST]
    others = max(len(cells) - 1, 1)
    profiles = [tuple(labels[j][i] for j in live) for i in range(len(cells))]

    def support(i: int, inputs: Sequence[int]) -> float:
        return _mean([(labels[j].count(labels[j][i]) - 1) / others if labels[j][i] >= 0 else 0 for j in inputs])

    return [
        Evidence(
            passes=_mean([row[j].passed for j in generated]),
            passes_possible=_mean([row[j].passed for j in possible]),
            confirmed=sum(row[j].passed for j in telling),
            agreement=support(i, live),
            twins=(profiles.count(profiles[i]) - 1) / others if max(profiles[i], default=-1) >= 0 else 0,
            on_request=support(i, asked or live),
            crashes=_mean([row[j].crashed for j in live]),
            examples=sum(cell.passed for test, cell in zip(tests, row, strict=True) if test.origin is Origin.USER),
            constant=sum(map(ran, row)) >= 3 and not varies(row),
        )
        for i, row in enumerate(cells)
    ]


def _checks_a_value(test: Test) -> bool:
    checks = [line.strip() for line in test.source.split("\n") if line.lstrip().startswith("assert ")]
    return not checks or not all(_TYPE_CHECK.fullmatch(line) and " and " not in line for line in checks)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0
