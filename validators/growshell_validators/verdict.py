"""Which candidate wins, and how sure that is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from growshell_validators.evidence import Evidence, weigh
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.static import complexity

CLEAR = 0.8
DOUBTFUL = 0.3


@dataclass(frozen=True)
class Verdict:
    winner: int | None
    """The best candidate that meets the hard constraints, however low the confidence."""
    ranking: tuple[int, ...]
    """Every candidate, best first. Those that break a hard constraint come last."""
    confidence: float
    surviving: tuple[int, ...]
    """The asserting tests that the winner passes."""
    thrown_out: tuple[int, ...]
    """The generated tests that it fails."""
    reason: str


def judge(
    candidates: Sequence[str], tests: Sequence[Test], cells: Sequence[Sequence[Cell]], kind: ResultKind
) -> Verdict:
    if not candidates:
        return Verdict(None, (), 0.0, (), (), "There was no usable candidate.")
    evidence = weigh(tests, cells, kind)
    faults = [disqualification(tests, row) for row in cells]
    ranking = sorted(
        range(len(candidates)),
        key=lambda i: (bool(faults[i]), -round(_score(evidence[i]), 9), complexity(candidates[i])),
    )
    best = ranking[0]
    if faults[best]:
        return Verdict(None, tuple(ranking), 0.0, (), (), f"Every candidate {' or '.join(sorted(set(faults)))}.")
    asserting = [j for j, test in enumerate(tests) if test.asserts]
    surviving = tuple(j for j in asserting if cells[best][j].passed)
    thrown_out = tuple(j for j in asserting if not cells[best][j].passed)
    e = evidence[best]
    logit = -3 + 1.5 * e.passes + e.passes_possible + 1.5 * e.agreement + 2.2 * e.on_request + 2 * bool(e.examples)
    confidence = 1 / (1 + math.exp(-logit))
    if e.constant or (kind in (ResultKind.RANDOM, ResultKind.OPEN) and not e.confirmed):
        confidence = min(confidence, DOUBTFUL)
    reason = f"The best candidate passed {len(surviving)} of {len(asserting)} tests."
    return Verdict(best, tuple(ranking), confidence, surviving, thrown_out, reason)


def clear(verdict: Verdict) -> bool:
    """Whether more candidates are unlikely to change the outcome."""
    return verdict.confidence >= CLEAR


def disqualification(tests: Sequence[Test], row: Sequence[Cell]) -> str:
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


def _score(evidence: Evidence) -> float:
    return evidence.passes_possible + 0.3 * evidence.agreement + 0.3 * evidence.on_request - evidence.constant
