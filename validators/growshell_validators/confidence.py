"""The chance that a winner is right. `python -m benchmarks.selection` prints freshly fitted weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from growshell_validators.evidence import Evidence


class Terms(NamedTuple):
    bias: float
    failures: float
    lone_failures: float
    unbeaten: float
    agreement: float
    example: float


WEIGHTS = Terms(bias=0.8, failures=-2.8, lone_failures=-1.4, unbeaten=0.6, agreement=2.6, example=1.0)
REQUEST_WEIGHT = 2.0
"""Set by hand: the public sets have no request to fit it on."""
UNFOUNDED = 0.3
"""The most confidence that a constant or unchecked winner gets."""


def terms(evidence: Evidence) -> Terms:
    return Terms(
        bias=1,
        # The first failure says more than the tenth.
        failures=math.sqrt(1 - evidence.passes),
        lone_failures=evidence.lone_failures,
        unbeaten=evidence.passes_possible == 1,
        agreement=evidence.agreement,
        example=evidence.example,
    )


def confidence(evidence: Evidence, weights: Sequence[float] = WEIGHTS) -> float:
    if evidence.fault:
        return 0.0
    odds = sum(weight * term for weight, term in zip(weights, terms(evidence), strict=True))
    if evidence.on_request is not None:
        odds += REQUEST_WEIGHT * (evidence.on_request - 0.4)
    chance = 1 / (1 + math.exp(-odds))
    return min(chance, UNFOUNDED) if evidence.constant or not evidence.checked else chance
