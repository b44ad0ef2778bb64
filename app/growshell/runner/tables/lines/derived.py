"""Finding balances and group sums, which have labels like any row, so that only their numbers give them away."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import compress, filterfalse
from typing import NamedTuple

from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import Cell, Grid, clean
from growshell.runner.tables.header import LOOKAHEAD, is_value
from growshell.runner.tables.lines.sums import value_of
from growshell.runner.tables.lines.totals import has_date, label_columns, words_in

BALANCE = re.compile(
    r"(opening|closing|beginning|starting|ending|previous) balance|(carried|brought) forward"
    r"|(anfangs|start|end|schluss)saldo"
)
SHORTEST_STEM = 5
SMALLEST_SUM = 10
"""Smaller numbers, such as 1, 2, 3, add up by chance all the time."""


class Finding(NamedTuple):
    indexes: list[int]
    why: str
    is_proven: bool = False
    may_be_total: int | None = None
    """The one of them that could also be a plain total, which would make the others rows."""


class Column(NamedTuple):
    """The rows that have a number other than zero in one column, and those numbers."""

    rows: list[int]
    amounts: list[float]

    def backwards(self) -> "Column":
        return Column(self.rows[::-1], self.amounts[::-1])


class Kept(NamedTuple):
    """The rows that have not been left out so far."""

    rows: list[int]
    columns: list[Column]


def kept_rows(body: Grid, left_out: set[int]) -> Kept:
    rows = list(filterfalse(left_out.__contains__, range(len(body.rows))))
    return Kept(rows, _amount_columns(body, rows) if len(rows) > 2 else [])


def find_carried(body: Grid, kept: Kept) -> Finding | None:
    """The sum so far, twice: at the foot of one page and at the head of the next."""
    for rows, amounts in kept.columns:
        carried: list[int] = []
        so_far, resume_at = 0.0, 0
        for position, amount in enumerate(amounts[:-1]):
            if position < resume_at:
                continue
            is_near = -1 < amount - so_far < 1  # spares nearly every row the slower tests
            if is_near and _equal(amount, so_far) and _equal(amounts[position + 1], so_far):
                pair, addends = rows[position : position + 2], position - len(carried)
                may_be_sum = addends > 1 and abs(so_far) >= SMALLEST_SUM
                before = [rows[position - 1]]
                if may_be_sum and (carried or _is_striking(so_far, addends) or _are_named_alike(body, pair, before)):
                    carried += pair
                    resume_at = position + 2
                    continue
            so_far += amount
        if carried:
            return Finding(carried, "may carry the sum so far from one page to the next")
    return None


def find_balances(body: Grid, kept: Kept) -> Finding | None:
    """An opening and a closing balance, with the newest line last or first."""
    for rows, amounts in kept.columns:
        total = sum(amounts)
        for first, last in ((0, -1), (-1, 0)):
            opening, closing, balance = rows[first], rows[last], amounts[last]
            if not _equal(total - balance, balance):
                continue
            ends, others = [rows[0], rows[-1]], rows[1:-1]
            labels = [_label(body, row) for row in ends]
            if all(map(BALANCE.search, labels)):
                return Finding(ends, "a balance", is_proven=True)
            usual_labels = {"", *(_label(body, row) for row in [opening, *others])}
            if _label(body, closing) in usual_labels or abs(balance) < SMALLEST_SUM:
                continue
            if _is_striking(balance, len(rows) - 1) or _are_named_alike(body, ends, others):
                why = f"may be an opening and a closing balance, since {body.place(closing)} is the sum of the rest"
                return Finding(ends, why, may_be_total=closing)
    return None


def closing_of_a_pair(body: Grid, kept: Kept) -> int | None:
    """A line that may be a total, but is named like the line at the other end."""
    finding = find_balances(body, kept)
    is_pair = finding and _are_named_alike(
        body, finding.indexes, [row for row in kept.rows if row not in finding.indexes]
    )
    return finding.may_be_total if finding and is_pair else None


def find_named_balances(body: Grid, kept: Kept) -> Finding | None:
    """A balance that stands in a column of its own has fewer numbers than a row, and adds to no sum."""
    named = set()
    for column in label_columns(body)[:3]:
        if body.mentions(column, ("balance", "forward", "saldo")):
            named |= {index for index in kept.rows if BALANCE.search(str(body.rows[index][column]).lower())}
    counts = sorted(count_numbers(body, index) for index in kept.rows[:LOOKAHEAD])
    found = [index for index in sorted(named) if count_numbers(body, index) >= max(1, counts[len(counts) // 2])]
    return Finding(found, "may be a balance, by the name") if found else None


def find_group_sums(body: Grid, kept: Kept) -> Finding | None:
    """A table that falls wholly into groups, each with its sum above it, or each with its sum below it."""
    if has_date(words_in(body, kept.rows[0])) and has_date(words_in(body, kept.rows[-1])):
        return None
    for column in kept.columns:
        for rows, amounts in (column, column.backwards()):
            heads = _group_heads(amounts, 0)
            if not heads and _equal(amounts[0] * 2, sum(amounts[1:])):  # a grand total comes first
                heads = _group_heads(amounts, 1)
                heads += [0] if heads else []
            labels = {_label(body, rows[head]) for head in heads} - {""}
            if heads and len(labels) == len(heads) and any(abs(amounts[head]) >= SMALLEST_SUM for head in heads):
                return Finding(sorted(rows[head] for head in heads), "may each be the sum of a group of rows")
    return None


def _group_heads(amounts: list[float], start: int) -> list[int]:
    """Their positions. Empty unless every amount from `start` on is in a group, and two groups have several rows."""
    heads: list[int] = []
    head, total, long_groups = start, 0.0, 0
    for position in range(start + 1, len(amounts)):
        if position == head:
            continue
        total += amounts[position]
        if -1 < total - amounts[head] < 1 and _equal(total, amounts[head]):
            heads.append(head)
            long_groups += position - head > 1
            head, total = position + 1, 0.0
    return heads if head == len(amounts) and long_groups > 1 else []


def count_numbers(body: Grid, index: int) -> int:
    return sum(bool(read_number(clean(cell))) for cell in body.rows[index])


def _amount_columns(body: Grid, kept: list[int]) -> list[Column]:
    labels = label_columns(body)
    columns = []
    for column in range(len(body.rows[0])) if labels else ():
        if column not in labels:
            amounts = _amounts(body, column, kept)
            counts = [abs(amount) >= 0.01 for amount in amounts]
            columns.append(Column(list(compress(kept, counts)), list(compress(amounts, counts))))
    return [column for column in columns if len(column.rows) > 2]


def _amounts(body: Grid, column: int, kept: list[int]) -> list[float]:
    """Zero for a cell that is no number."""
    numbers = [number for index in kept[:LOOKAHEAD] if (number := read_number(clean(body.rows[index][column])))]
    mark = int(any(number.with_point is None for number in numbers))
    if mark == 0 and (floats := body.floats(column)):
        return list(map(floats.__getitem__, kept))
    cells = list(map(body.column(column).__getitem__, kept))
    by_cell = {cell: _amount(cell, mark) for cell in dict.fromkeys(cells)}
    return list(map(by_cell.__getitem__, cells))


def _amount(cell: Cell, mark: int) -> float:
    if not isinstance(cell, str):
        return cell
    text = cell.replace(".", "").replace(",", ".") if mark else cell.replace(",", "")
    try:
        amount = float(text.strip("$€£ "))
    except ValueError:
        return value_of(cell, mark)
    return amount if math.isfinite(amount) else 0


def _equal(first: float, second: float) -> bool:
    """The rounding errors of a long sum grow with its size."""
    return math.isclose(first, second, rel_tol=1e-12, abs_tol=0.001)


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
