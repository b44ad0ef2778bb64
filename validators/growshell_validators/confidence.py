"""The chance that a winner is right. `python -m benchmarks.selection` prints freshly fitted weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from growshell_validators.evidence import Evidence, Example


class Terms(NamedTuple):
    bias: float
    failures: float
    lone_failures: float
    unbeaten: float
    agreement: float


WEIGHTS = Terms(bias=0.78, failures=-2.86, lone_failures=-1.27, unbeaten=0.61, agreement=2.66)

# The rest is set by hand: the public sets have no request and no user to fit it on.
_REQUEST_WEIGHT = 2.0
_NEUTRAL_BACKING = 0.4
_EXAMPLE_WEIGHTS = {Example.NONE: 0.0, Example.GUESSABLE: 0.7, Example.TELLING: 3.0}
_MOST_IF_UNCHECKED = 0.5
_MOST_IF_SUSPECT = 0.3


def terms(evidence: Evidence) -> Terms:
    return Terms(
        bias=1,
        failures=math.sqrt(evidence.failures),  # the first failure says more than the tenth
        lone_failures=evidence.lone_failures,
        unbeaten=evidence.passes_possible == 1,
        agreement=evidence.agreement,
    )


def confidence(evidence: Evidence, weights: Sequence[float] = WEIGHTS) -> float:
    if evidence.fault:
        return 0.0
    odds = sum(weight * term for weight, term in zip(weights, terms(evidence), strict=True))
    odds += _REQUEST_WEIGHT * (evidence.backers - _NEUTRAL_BACKING * evidence.voters) / max(evidence.voters, 2)
    chance = 1 / (1 + math.exp(-odds - _EXAMPLE_WEIGHTS[evidence.example]))
    if evidence.constant or (evidence.refuted and evidence.example is not Example.TELLING):
        return min(chance, _MOST_IF_SUSPECT)
    return chance if evidence.checked else min(chance, _MOST_IF_UNCHECKED)
