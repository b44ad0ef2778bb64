"""The one question whose answer would settle most."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from growshell_validators.agreement import same_value
from growshell_validators.assertions import call_in
from growshell_validators.evidence import NO_BEHAVIOUR, behaviours, fault_of
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.verdict import Verdict

MAX_CHOICES = 5
MAX_SHOWN = 400
"""Nobody can check a longer call or output by eye."""


class Split(NamedTuple):
    test: int
    outputs: tuple[object, ...]
    """The distinct outputs, the leading candidate's first."""


def best_question(tests: Sequence[Test], cells: Sequence[Sequence[Cell]], verdict: Verdict) -> Split | None:
    """The simplest call among those that best split the candidates still in the running. For exact results only."""
    running = [i for i in verdict.ranking if not fault_of(tests, cells[i])]
    options: list[tuple[float, int, Split]] = []
    for j, test in enumerate(tests):
        column = [cells[i][j] for i in running]
        labels = behaviours(column)
        outputs = [column[label].returned for label in sorted(set(labels) - {NO_BEHAVIOUR})][:MAX_CHOICES]
        if test.origin is Origin.USER or len(set(labels)) < 2 or not _can_be_told_apart(outputs):
            continue
        weights: Counter[int] = Counter()
        for place, label in enumerate(labels):
            weights[label] += 60 // (place + 1)
        split = 1 - sum(weight**2 for weight in weights.values()) / weights.total() ** 2
        options.append((-round(split, 6), len(test.source), Split(j, tuple(output[0] for output in outputs))))
    for *_, option in sorted(options, key=lambda option: option[:2]):
        call = call_in(tests[option.test])
        if call and len(call) <= MAX_SHOWN:
            return option
    return None


def _can_be_told_apart(outputs: Sequence[tuple[object, ...]]) -> bool:
    """Candidates that differ only in their effects return the same, which leaves the user nothing to choose from."""
    readable = all(len(output) == 1 and len(repr(output[0])) <= MAX_SHOWN for output in outputs)
    return readable and not any(same_value(a, b) for index, a in enumerate(outputs) for b in outputs[:index])
