"""The one question whose answer would settle most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from growshell_validators.agreement import same_behaviour, same_value
from growshell_validators.assertions import call_in
from growshell_validators.confidence import confidence
from growshell_validators.evidence import NO_BEHAVIOUR, behaviours, fault_of, weigh
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.verdict import Verdict

MAX_CHOICES = 5
MAX_SHOWN = 400
"""Nobody can check a longer call or output by eye."""


class Split(NamedTuple):
    test: int
    outputs: tuple[object, ...]
    """The distinct outputs, the leading candidate's first."""


def best_question(
    tests: Sequence[Test], cells: Sequence[Sequence[Cell]], verdict: Verdict, needed: float = 0.0
) -> Split | None:
    """The simplest of the calls that best split the leading candidates. For results that are compared by value.

    There is none unless some answer would lift the confidence, to `needed` at least.
    """
    running = [cells[i] for i in verdict.ranking if not fault_of(tests, cells[i])]
    labels = {j: behaviours([row[j] for row in running]) for j, test in enumerate(tests) if test.origin != Origin.USER}
    splitting = [j for j in labels if len(set(labels[j])) > 1]
    for j in sorted(splitting, key=lambda j: (_lopsidedness(labels[j]), len(tests[j].source))):
        answers = [running[first][j] for first in sorted(set(labels[j]) - {NO_BEHAVIOUR})][:MAX_CHOICES]
        if _can_be_told_apart(answers) and (call := call_in(tests[j])) and len(call) <= MAX_SHOWN:
            best = max(_confidence_after(tests, cells, j, answer) for answer in answers)
            worth_asking = best > verdict.confidence and best >= needed
            return Split(j, tuple(answer.returned[0] for answer in answers)) if worth_asking else None
    return None


def _lopsidedness(labels: Sequence[int]) -> int:
    """Least where the candidates, weighted by their rank, fall into many equal groups."""
    weights: Counter[int] = Counter()
    for place, label in enumerate(labels):
        weights[label] += 60 // (place + 1)
    return sum(weight**2 for weight in weights.values())


def _can_be_told_apart(answers: Sequence[Cell]) -> bool:
    """Candidates that differ only in their effects return the same, which leaves the user nothing to choose from."""
    outputs = [answer.returned for answer in answers]
    readable = all(len(output) == 1 and _is_short(output[0]) for output in outputs)
    return readable and not any(same_value(a, b) for index, a in enumerate(outputs) for b in outputs[:index])


def _is_short(value: object) -> bool:
    try:
        return len(repr(value)) <= MAX_SHOWN
    except ValueError:  # Python refuses to write an integer of thousands of digits
        return False


def _confidence_after(tests: Sequence[Test], cells: Sequence[Sequence[Cell]], asked: int, answer: Cell) -> float:
    rows = [[*row, replace(row[asked], passed=same_behaviour(row[asked], answer))] for row in cells]
    return max(map(confidence, weigh([*tests, Test("", Origin.USER)], rows, ResultKind.EXACT)))
