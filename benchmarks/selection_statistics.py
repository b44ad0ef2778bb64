"""The baseline selector, and the statistics that compare the product with it."""

from collections.abc import Sequence
from math import lgamma

import numpy as np
from numpy.typing import NDArray

from growshell_validators.matrix import Cell

Array = NDArray[np.float64]
FOLDS = 5


def b4_scores(cells: Sequence[Sequence[Cell]]) -> list[float]:
    """B4 (Chen et al. 2024): the log posterior that the candidates passing just these tests are the right ones."""
    rows = [tuple(cell.passed for cell in row) for row in cells]

    def evidence(ones: int, total: int, prior_ones: float = 1, prior_zeros: float = 1) -> float:
        a, b = ones + prior_ones, total - ones + prior_zeros
        return lgamma(a) + lgamma(b) - lgamma(a + b)

    def score(row: tuple[bool, ...]) -> float:
        wrong = [other for other in rows if other != row]
        valid, invalid = sum(row), len(row) - sum(row)
        on_valid = sum(passed and mine for other in wrong for passed, mine in zip(other, row, strict=True))
        on_invalid = sum(map(sum, wrong)) - on_valid
        return (
            evidence(len(rows) - len(wrong), len(rows), prior_ones=1e3)
            + evidence(valid, len(row), prior_ones=1e3)
            + evidence(on_valid, len(wrong) * valid)
            + evidence(on_invalid, len(wrong) * invalid, prior_zeros=1e4)
        )

    return [score(row) for row in rows]


def resamples(tasks: Array, count: int) -> list[NDArray[np.intp]]:
    """Row numbers for bootstrap samples in which a task's rows stay together."""
    rows = [np.flatnonzero(tasks == task) for task in np.unique(tasks)]
    picks = np.random.default_rng(0).integers(len(rows), size=(count, len(rows)))
    return [np.concatenate([rows[index] for index in pick]) for pick in picks]


def auroc(confidence: Array, right: Array) -> float:
    """The chance that a right pick gets a higher confidence than a wrong one."""
    wrong = np.sort(confidence[right == 0])
    below = [np.searchsorted(wrong, confidence[right == 1], side) for side in ("left", "right")]
    return float(np.mean(below) / len(wrong))


def calibration_error(confidence: Array, right: Array) -> float:
    """ECE over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, weights=confidence - right)).sum() / len(right))


def fit(features: Array, right: Array, row_weight: Array, strength: float) -> Array:
    """Logistic regression by Newton's method, pulled towards zero. The first feature is the constant, left free."""
    pull = np.diag([1e-3, *[strength] * (features.shape[1] - 1)])
    weights = np.zeros(features.shape[1])
    for _ in range(30):
        chance = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (row_weight * (chance - right)) + pull @ weights
        curvature = (features.T * row_weight * chance * (1 - chance)) @ features + pull
        weights = weights - np.linalg.solve(curvature, gradient)
    return weights
