"""Finding balances and group sums, which have labels like any row, so that only their numbers give them away."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import Grid, clean
from growshell.runner.tables.header import LOOKAHEAD, is_value
from growshell.runner.tables.lines.sums import value_of
from growshell.runner.tables.lines.totals import has_date, label_columns, words_in

BALANCE = re.compile(
    r"(opening|closing|beginning|starting|ending|previous) balance|(carried|brought) forward"
    r"|(anfangs|start|end|schluss)saldo"
)
MOST_CELLS = 20_000
"""A larger table is an export and no report. Only its labels are searched, which is much quicker."""
SHORTEST_STEM = 5
SMALLEST_SUM = 10
"""Smaller numbers, such as 1, 2, 3, add up by chance all the time."""


class Finding(NamedTuple):
    indexes: list[int]
    why: str
    is_proven: bool = False
    may_be_total: int | None = None
    """The one of them that could also be a plain total, which would make the others rows."""


class Line(NamedTuple):
    """A row with a number in the column that is being searched."""

    row: int
    amount: float


def find_carried(body: Grid, kept: Sequence[int]) -> Finding | None:
    """The sum so far, twice: at the foot of one page and at the head of the next."""
    for lines in _amount_columns(body, kept):
        carried: list[int] = []
        so_far, addends = 0.0, 0
        for position, line in enumerate(lines):
            if line.row in carried[-1:]:
                continue
            pair = lines[position : position + 2]
            is_twice = len(pair) == 2 and all(_equal(each.amount, so_far) for each in pair)
            if is_twice and addends > 1 and abs(so_far) >= SMALLEST_SUM:
                rows, before = [each.row for each in pair], lines[position - 1].row
                if carried or _is_striking(so_far, addends) or _are_named_alike(body, rows, [before]):
                    carried += rows
                    continue
            so_far += line.amount
            addends += 1
        if carried:
            return Finding(carried, "may carry the sum so far from one page to the next")
    return None


def find_balances(body: Grid, kept: Sequence[int]) -> Finding | None:
    """An opening and a closing balance, with the newest line last or first."""
    for lines in _amount_columns(body, kept):
        for opening, *between, closing in (lines, lines[::-1]):
            if not _equal(opening.amount + sum(line.amount for line in between), closing.amount):
                continue
            ends, others = sorted([opening.row, closing.row]), [line.row for line in between]
            labels = [_label(body, row) for row in ends]
            if all(map(BALANCE.search, labels)):
                return Finding(ends, "a balance", is_proven=True)
            usual_labels = {"", *(_label(body, row) for row in [opening.row, *others])}
            if _label(body, closing.row) in usual_labels or abs(closing.amount) < SMALLEST_SUM:
                continue
            if _is_striking(closing.amount, len(lines) - 1) or _are_named_alike(body, ends, others):
                why = f"may be an opening and a closing balance, since {body.place(closing.row)} is the sum of the rest"
                return Finding(ends, why, may_be_total=closing.row)
    return None


def find_named_balances(body: Grid, kept: Sequence[int]) -> Finding | None:
    """A balance that stands in a column of its own has fewer numbers than a row, and adds to no sum."""
    named = set()
    for column in label_columns(body)[:3]:
        cells = [str(body.rows[index][column]).lower() for index in kept]
        whole_column = "\n".join(cells)
        if any(word in whole_column for word in ("balance", "forward", "saldo")):
            named |= {index for index, cell in zip(kept, cells, strict=True) if BALANCE.search(cell)}
    counts = sorted(count_numbers(body, index) for index in kept[:LOOKAHEAD])
    found = [index for index in sorted(named) if count_numbers(body, index) >= max(1, counts[len(counts) // 2])]
    return Finding(found, "may be a balance, by the name") if found else None


def find_group_sums(body: Grid, kept: Sequence[int]) -> Finding | None:
    """A table that falls wholly into groups, each with its sum above it, or each with its sum below it."""
    if has_date(words_in(body, kept[0])) and has_date(words_in(body, kept[-1])):
        return None
    for lines in _amount_columns(body, kept):
        for ordered in (lines, lines[::-1]):
            heads = _group_heads(ordered)
            if not heads and _equal(ordered[0].amount * 2, sum(line.amount for line in ordered[1:])):
                heads = _group_heads(ordered[1:])
                heads += ordered[:1] if heads else []
            labels = {_label(body, head.row) for head in heads} - {""}
            if heads and len(labels) == len(heads) and any(abs(head.amount) >= SMALLEST_SUM for head in heads):
                return Finding(sorted(head.row for head in heads), "may each be the sum of a group of rows")
    return None


def _group_heads(lines: Sequence[Line]) -> list[Line]:
    """Empty unless every line is in a group, and two groups have several rows."""
    heads: list[Line] = []
    sizes: list[int] = []
    total, is_complete = 0.0, True
    for line in lines:
        if is_complete:
            heads.append(line)
            sizes.append(0)
            total, is_complete = 0.0, False
        else:
            total += line.amount
            sizes[-1] += 1
            is_complete = _equal(total, heads[-1].amount)
    return heads if is_complete and sum(size > 1 for size in sizes) > 1 else []


def count_numbers(body: Grid, index: int) -> int:
    return sum(bool(read_number(clean(cell))) for cell in body.rows[index])


def _amount_columns(body: Grid, kept: Sequence[int]) -> list[list[Line]]:
    """For each column of numbers, the rows that have one other than zero."""
    if len(kept) * len(body.rows[0]) > MOST_CELLS:
        return []
    labels = label_columns(body)
    columns = []
    for column in range(len(body.rows[0])) if labels else ():
        if column in labels:
            continue
        cells = [body.rows[index][column] for index in kept]
        numbers = [number for cell in cells[:LOOKAHEAD] if (number := read_number(clean(cell)))]
        mark = int(any(number.with_point is None for number in numbers))
        amounts = {cell: value_of(cell, mark) for cell in set(cells)}
        lines = [Line(index, amounts[cell]) for index, cell in zip(kept, cells, strict=True)]
        columns.append([line for line in lines if abs(line.amount) >= 0.01])
    return [lines for lines in columns if len(lines) > 2]


def _equal(first: float, second: float) -> bool:
    return abs(first - second) < 0.001


def _is_striking(total: float, addends: int) -> bool:
    """Whether chance is an unlikely cause, as it is not for 10, 20, 30."""
    digits = len(re.sub(r"\D", "", f"{total:.2f}").strip("0"))
    return (digits > 1 or abs(total) >= 100) and addends + digits > 4


def _label(body: Grid, index: int) -> str:
    return " ".join(word for word in words_in(body, index) if not is_value(word)).lower()[:200]


def _are_named_alike(body: Grid, pair: Sequence[int], others: Sequence[int]) -> bool:
    """Whether two labels share a stem that the others lack, as a pair of balances do in any language."""
    first, second = (_label(body, index) for index in pair)
    start, _, size = SequenceMatcher(None, first, second).find_longest_match()
    stem = first[start : start + size].strip()
    return len(stem) >= SHORTEST_STEM and not any(stem in _label(body, index) for index in others)
