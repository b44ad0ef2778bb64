"""Finding the lines that total other lines. A label alone proves nothing: a total is one because it is the sum."""

import re
from contextlib import suppress
from functools import cache
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import MISSING, Cell, Grid, clean, filled
from growshell.runner.tables.header import LOOKAHEAD

LABELS = (
    *(
        "total",
        "totaal",
        "sum",
        "somme",
        "gesamt",
        "razem",
        "celkem",
        "toplam",
        "итог",
        "всего",
        "合计",
        "合計",
        "小计",
    ),
    *("小計", "average", "mean", "median", "durchschnitt"),
)
WORD = rf"(?:sub-? ?|grand |overall |sous-|zwischen|end|ins)?(?:{'|'.join(LABELS)})(?:[aestо]|m[ae]|summe|betrag)?"
HAS_LABEL = re.compile(rf"(?i)\b{WORD}\b")
IS_LABEL = re.compile(rf"(?i)\W*{WORD}\W*")
TOLERANCE = 0.011


class Totals(NamedTuple):
    proven: list[int]
    suspected: dict[int, str]
    """Why each may be a total, for the user to judge."""
    remarks: list[str]


class _Match(NamedTuple):
    addends: int
    """How many rows it is the sum of."""
    is_striking: bool
    """Whether chance is an unlikely cause, as it is not for 1, 2, 3."""
    in_every_column: bool


class _Sums:
    """Running sums of the columns, with each decimal mark. Rows that were found to be totals do not count."""

    def __init__(self, body: Grid, above: Grid) -> None:
        self._body = body
        self._totals = 0
        self._group_start = 0
        self._excess: dict[tuple[int, int], float] = {}
        self._running = cache(self._accumulate)
        self._openings = [number for row in above.rows for cell in row if (number := read_number(clean(cell)))]

    def _accumulate(self, column: int, mark: int) -> list[float]:
        cells = list(map(itemgetter(column), self._body.rows))
        if mark == 0:
            with suppress(ValueError):
                sums = list(accumulate(map(float, cells), initial=0.0))
                if abs(sums[-1]) < float("inf"):
                    return sums
        values = {cell: _value(cell, mark) for cell in set(cells)}
        if any(_value(cell, 1 - mark) for cell, value in values.items() if not value):
            return []  # some cell is a number only with the other mark
        return list(accumulate(map(values.__getitem__, cells), initial=0.0))

    def discount(self, index: int) -> None:
        for column, cell in enumerate(self._body.rows[index]):
            for mark in (0, 1):
                self._excess[column, mark] = self._excess.get((column, mark), 0) + _value(cell, mark)
        self._totals += 1
        self._group_start = index + 1

    def match(self, index: int) -> _Match | None:
        row = self._body.rows[index]
        columns = [column for column, cell in enumerate(row) if _value(cell, 0) or _value(cell, 1)]
        counts = {column: self._addends(index, column) for column in columns}
        matching = [column for column in columns if counts[column]]
        if not matching:
            return None
        addends = max(counts.values())
        digits = max(len(re.sub(r"\D", "", clean(row[column])).strip("0")) for column in matching)
        is_striking = addends > 1 and addends + digits + len(matching) > 5
        return _Match(addends, is_striking, len(matching) == len(columns))

    def _addends(self, index: int, column: int) -> int:
        """How many rows the cell sums up: its group, all above it, or all below it. Zero if it is no sum."""
        for mark in (0, 1):
            value = _value(self._body.rows[index][column], mark)
            if not value:
                continue
            running = self._running(column, mark)
            if not running:
                continue
            so_far = running[index] - self._excess.get((column, mark), 0)
            sums = [(so_far, index - self._totals)]
            sums.append((running[index] - running[self._group_start], index - self._group_start))
            # A closing balance is the opening one, from above the table, and the sum.
            sums += [(so_far + (opening.value(mark) or 0), index - self._totals) for opening in self._openings]
            if index == 0 and len(self._body.rows) > 2:
                sums.append((running[-1] - running[1], len(self._body.rows) - 1))
            for total, count in sums:
                if count and abs(total - value) <= min(TOLERANCE, abs(value) / 100) + abs(value) * 1e-12:
                    return count
        return 0

    def sums_true_numbers(self, index: int) -> bool:
        """A spreadsheet's SUM passes over numbers that are stored as text."""
        for column, cell in enumerate(self._body.rows[index]):
            if cell and not isinstance(cell, str):
                cells = map(itemgetter(column), self._body.rows[self._group_start : index])
                if abs(sum(each for each in cells if not isinstance(each, str)) - cell) <= TOLERANCE:
                    return True
        return False


def _value(cell: Cell, mark: int) -> float:
    number = read_number(clean(cell) if isinstance(cell, str) else cell)
    return (number and number.value(mark)) or 0


def find_totals(body: Grid, above: Grid) -> Totals:
    totals = Totals([], {}, [])
    if len(body.rows) < 2:
        return totals
    label_columns = _label_columns(body)
    labelled, bare = _labelled_rows(body, label_columns), _bare_rows(body, label_columns)
    last = len(body.rows) - 1
    sums = _Sums(body, above)
    bare_sums: dict[int, _Match] = {}
    for index in sorted(labelled | bare | {last}):
        words = _words(body, index)
        if index in labelled:
            if _judge_labelled(body, index, index in bare, sums, totals):
                sums.discount(index)
            continue
        may_be_total = index in bare or (label_columns and len(words) <= 1 and not _has_date(words))
        match = sums.match(index) if may_be_total else None
        if not match or match.addends < 2:
            continue
        if index in bare:
            bare_sums[index] = match
            sums.discount(index)
        elif match.is_striking:
            totals.suspected[index] = "is the sum of the rows above it"
        elif match.in_every_column:
            totals.remarks.append(f"Kept {body.place(index)} as a row, though it equals the sum of those above")
    # Where other rows lack their labels too, and are no sums, a lack of labels says nothing.
    is_usual = len(bare - labelled) > 2 * len(bare_sums)
    for index, match in bare_sums.items():
        if not is_usual and (match.is_striking or (index == last and match.in_every_column)):
            totals.proven.append(index)
        elif not is_usual or (index == last and match.is_striking):
            totals.suspected[index] = "is the sum of other rows"
    return totals


def _judge_labelled(body: Grid, index: int, is_bare: bool, sums: _Sums, totals: Totals) -> bool:
    """Whether a row with a word such as "total" in it is one, or may be."""
    words, match = _words(body, index), sums.match(index)
    is_plain_label = any(map(IS_LABEL.fullmatch, words))
    is_last = index == len(body.rows) - 1
    is_alone = len(words) == 1
    if match and match.addends > 1:
        is_proven = match.is_striking or is_alone or (is_plain_label and not _has_date(words))
    elif match:
        is_proven = is_alone and (is_plain_label or is_bare)
    else:  # a label with no number beside it holds nothing that could be lost
        is_proven = is_last and is_plain_label and len(filled(body.rows[index])) == 1 < len(body.rows[index])
    if is_proven:
        totals.proven.append(index)
    elif match and match.addends > 1:
        totals.suspected[index] = "is the sum of other rows"
    elif len(words) > 1 or index == 0:
        return False
    elif is_plain_label and not body.separator and sums.sums_true_numbers(index):
        totals.proven.append(index)
        totals.remarks.append(f"The total in {body.place(index)} leaves out the numbers that are stored as text")
    elif is_plain_label or is_last or (totals.proven and HAS_LABEL.match(words[0])):
        totals.suspected[index] = "is named like a total, but is not the sum of the rows above"
    else:
        return False
    return True


def _words(body: Grid, index: int) -> list[str]:
    """The distinct cells that are no numbers, dates among them."""
    return list(dict.fromkeys(filter(_is_word, filled(body.rows[index]).values())))


def _has_date(words: list[str]) -> bool:
    return any(any(read_date(word)) for word in words)


def _is_word(text: str) -> bool:
    return text.lower() not in MISSING and not read_number(text)


def _label_columns(body: Grid) -> list[int]:
    """The columns in which most rows have text or a date."""
    sample = body.rows[:LOOKAHEAD]
    columns = range(len(sample[0]))
    return [column for column in columns if sum(_is_word(clean(row[column])) for row in sample) * 2 >= len(sample)]


def _labelled_rows(body: Grid, label_columns: list[int]) -> set[int]:
    found = set()
    for column in {0, *label_columns[:3]}:
        cells = list(map(str, map(itemgetter(column), body.rows)))
        whole_column = "\n".join(cells).lower()
        if any(label in whole_column for label in LABELS):
            labels = set(filter(HAS_LABEL.search, set(cells)))
            found |= {index for index, cell in enumerate(cells) if cell in labels}
    if any(map(HAS_LABEL.search, _words(body, -1))):
        found.add(len(body.rows) - 1)
    return found


def _bare_rows(body: Grid, label_columns: list[int]) -> set[int]:
    """The rows with numbers that lack the labels of the others, but for one at most."""
    columns = label_columns or [0]
    most = min(1, len(columns) - 1)
    found = set()
    for index in [index for index, row in enumerate(body.rows) if "" in row]:
        row = body.rows[index]
        if sum(row[column] != "" for column in columns) <= most and any(read_number(clean(cell)) for cell in row):
            found.add(index)
    return found
