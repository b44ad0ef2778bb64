"""Which candidate wins, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from growshell_validators.agreement import same_behaviour
from growshell_validators.confidence import confidence
from growshell_validators.evidence import Evidence, fault_of, weigh
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.static import complexity

CLEAR = 0.75

_RANDOMNESS = re.compile(r"random|secrets|uuid")
_FIXED_SEED = re.compile(r"\b(seed|Random)\(\d")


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
    untested: bool = False
    """Whether the winner ignores its input, or has met no test of a value."""


def judge(
    candidates: Sequence[str], tests: Sequence[Test], cells: Sequence[Sequence[Cell]], kind: ResultKind
) -> Verdict:
    if not candidates:
        return Verdict(None, (), 0.0, (), (), "There was no usable candidate.")
    evidence = weigh(tests, cells, kind)
    if kind is ResultKind.RANDOM:
        evidence = [_held_to_chance(source, one) for source, one in zip(candidates, evidence, strict=True)]
    ranking = tuple(sorted(range(len(candidates)), key=lambda i: (*_rank(evidence[i]), complexity(candidates[i]))))
    best = ranking[0]
    if evidence[best].fault:
        faults = " or ".join(sorted({one.fault for one in evidence}))
        return Verdict(None, ranking, 0.0, (), (), f"Every candidate {faults}.")
    asserting = [j for j, test in enumerate(tests) if test.asserts]
    surviving = tuple(j for j in asserting if cells[best][j].passed)
    thrown_out = tuple(j for j in asserting if not cells[best][j].passed)
    tally = f"passed {len(surviving)} of {len(asserting)} tests"
    reason = f"The best candidate {_standing(evidence[best], tally)}."
    sure = confidence(evidence[best])
    if kind in (ResultKind.EXACT, ResultKind.CLOCK):
        peers = [
            row
            for row, one in zip(cells, evidence, strict=True)
            if not one.fault and all(row[j].passed for j in surviving)
        ]
        sure = min(sure, _vote_on_request(tests, cells[best], peers))
    untested = evidence[best].constant or not (evidence[best].checked or thrown_out)
    return Verdict(best, ranking, sure, surviving, thrown_out, reason, untested)


def _vote_on_request(tests: Sequence[Test], winner: Sequence[Cell], peers: Sequence[Sequence[Cell]]) -> float:
    """The winner's share of a vote against the commonest other answer to the user's own input.

    Only peers vote: those that pass every test that it passes, so that the tests say nothing about who is right.
    """
    asked = next((j for j, test in enumerate(tests) if test.origin is Origin.REQUEST), None)
    if asked is None:
        return 1.0
    others = [row[asked] for row in peers if not same_behaviour(row[asked], winner[asked])]
    against = max((sum(same_behaviour(one, other) for other in others) for one in others), default=0)
    backing = len(peers) - len(others)
    return backing / (backing + against) if against else 1.0


def clear(verdict: Verdict) -> bool:
    """Whether more candidates are unlikely to change the outcome."""
    return verdict.confidence >= CLEAR


def is_unanimous(tests: Sequence[Test], cells: Sequence[Sequence[Cell]]) -> bool:
    """Whether the candidates behave alike on every input that somebody wrote, and pass at least half of the tests."""
    written = [column for column, test in enumerate(tests) if test.origin is not Origin.DERIVED]
    generated = [column for column in written if tests[column].origin is Origin.GENERATED]
    if len(cells) < 2 or any(fault_of(tests, row) for row in cells):
        return False
    first, *others = cells
    passed = sum(first[column].passed for column in generated)
    are_alike = all(same_behaviour(first[column], row[column]) for row in others for column in written)
    return are_alike and passed >= max(2, len(generated) / 2)


def _held_to_chance(source: str, evidence: Evidence) -> Evidence:
    """No run can tell a fixed result from a lucky one, so this is read from the source."""
    is_random = _RANDOMNESS.search(source) and not _FIXED_SEED.search(source)
    return evidence if is_random or evidence.fault else evidence._replace(fault="gives the same result every time")


def _rank(evidence: Evidence) -> tuple[bool, bool, float]:
    score = evidence.passes_possible + 0.7 * evidence.agreement
    return bool(evidence.fault), evidence.constant, -round(score + 0.1 * evidence.backers / max(evidence.voters, 1), 9)


def _standing(evidence: Evidence, tally: str) -> str:
    if evidence.constant:
        return "gave the same result for every input"
    if evidence.refuted:
        return tally
    if not evidence.checked:
        return "could not be confirmed by any test"
    if evidence.voters:
        return f"{tally}, and {evidence.backers} of {evidence.voters} others agreed with it on your input"
    return tally if evidence.agreement >= 0.5 else f"{tally}, and few others behaved like it"
