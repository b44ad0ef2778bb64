"""The start of a result, small enough to draw at once."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from growshell.rendering.text import as_text, counted

MOST_DEPTH = 12


class Folded(NamedTuple):
    value: object
    rest: str
    """What was left out, such as `12 more rows`; empty if nothing was."""


def fold(value: object, rows: int, characters: int) -> Folded:
    """At most `rows` rows or lines, and about `characters` characters in all, however they are nested."""
    if isinstance(value, str):
        lines = value.rstrip("\n").count("\n") + 1
        start = "\n".join(value[:characters].split("\n")[:rows])
        if len(start) >= len(value.rstrip("\n")):
            return Folded(value, "")
        more = lines - start.count("\n") - 1
        return Folded(start, counted(more, "more line") if more else counted(len(value) - len(start), "more character"))
    budget = _Budget(characters)
    if not isinstance(value, dict | list | tuple | set):
        return Folded(budget.take(value, 0), "more" if budget.ran_out else "")
    flat = not isinstance(value, dict) and all(isinstance(item, int | float) for item in islice(value, characters))
    kept = budget.take_items(value, len(value) if flat else rows, 0)
    if more := len(value) - len(kept):
        return Folded(kept, counted(more, "more number" if flat else "more row"))
    return Folded(kept, "more in these rows" if budget.ran_out else "")


class _Budget:
    def __init__(self, characters: int) -> None:
        self.left = characters
        self.ran_out = False

    def take(self, value: object, depth: int) -> object:
        if isinstance(value, dict | list | tuple | set):
            kept = self.take_items(value, len(value) if depth < MOST_DEPTH else 0, depth + 1)
            if len(kept) == len(value):
                return kept
            self.ran_out = True
            return {**kept, "…": "…"} if isinstance(kept, dict) else [*kept, "…"]
        if isinstance(value, bytes) and len(value) > max(self.left, 80):
            self.ran_out = True
            return counted(len(value), "byte")
        if isinstance(value, str) and len(value) > max(self.left, 80):
            self.ran_out = True
            value = value[: max(self.left, 80)] + "…"
        self.left -= 2 + (len(value) if isinstance(value, str | bytes) else 4)
        return value

    def take_items(
        self, items: dict[object, object] | list[object] | tuple[object, ...] | set[object], most: int, depth: int
    ) -> dict[object, object] | list[object]:
        kept: list[tuple[object, object]] = []
        for item in islice(items, most):
            # A row that has been started gets some slack, so that it does not end with a column of its own.
            if self.left < (-2000 if depth == 1 else 0):
                break
            self.left -= len(item) if isinstance(items, dict) and isinstance(item, str) and not depth else 1
            kept.append((item, self.take(items[item] if isinstance(items, dict) else item, depth)))
        return dict(kept) if isinstance(items, dict) else [value for _, value in kept]


def call_in_words(function: str | None, arguments: Mapping[str, object]) -> str:
    values = (f"{name}={_literal(value)}" for name, value in arguments.items())
    return f"{function}({', '.join(values)})" if function else ""


def _literal(value: object) -> str:
    start, rest = fold(value, 20, 300)
    return (repr(start) if isinstance(start, str) else as_text(start)) + "…" * bool(rest)
