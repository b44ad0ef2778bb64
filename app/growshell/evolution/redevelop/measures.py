"""Whether a rewrite is simpler, or faster."""

import ast
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from radon.raw import analyze
from radon.visitors import ComplexityVisitor

from growshell_validators.matrix import Executor, Test
from growshell_validators.trees import module_tree

LEAST_SPEED_UP = 1.2
LEAST_SIMPLIFICATION = 0.9
_PAIRS = 5
_SHORTEST_SECONDS = 0.0005
"""An original that is quicker than this cannot be told from the noise."""


class Size(NamedTuple):
    complexity: int
    lines: int

    def __str__(self) -> str:
        return f"complexity {self.complexity} in {self.lines} logical lines"

    def is_simpler_than(self, other: "Size") -> bool:
        is_no_worse = self.complexity <= other.complexity and self.lines <= other.lines
        return is_no_worse and any(
            ours <= LEAST_SIMPLIFICATION * theirs for ours, theirs in zip(self, other, strict=True)
        )


class Timing(NamedTuple):
    before: float
    after: float
    least_ratio: float
    """Of any pair."""

    def __str__(self) -> str:
        ratio = self.before / max(self.after, 1e-7)
        return f"{1000 * self.before:,.1f} ms before and {1000 * self.after:,.2f} ms after, {ratio:,.1f} times as fast"

    @property
    def is_faster(self) -> bool:
        return self.before > _SHORTEST_SECONDS and self.least_ratio >= LEAST_SPEED_UP


def size_of(source: str) -> Size:
    """Without docstrings, which are no part of the logic."""
    tree = module_tree(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return Size(ComplexityVisitor.from_ast(tree).total_complexity, analyze(ast.unparse(tree)).lloc)


def paired(run: Executor, old: str, new: str, tests: Sequence[Test]) -> Timing:
    """The two take turns. Of five pairs, the worst may be an accident."""
    befores: list[float] = []
    afters: list[float] = []
    while len(befores) < _PAIRS and (len(befores) < 3 or sum(befores) < 10):
        before, after = (sum(cell.seconds for cell in row) for row in run([old, new], tests))
        befores.append(before)
        afters.append(after)
    ratios = sorted(before / max(after, 1e-7) for before, after in zip(befores, afters, strict=True))
    return Timing(median(befores), median(afters), ratios[1 if len(ratios) == _PAIRS else 0])
