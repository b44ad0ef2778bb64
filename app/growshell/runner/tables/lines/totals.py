"""Finding the lines that total other lines. A label alone proves nothing: a total is one because it is the sum."""

import re
from typing import NamedTuple

from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.conversion.numbers import read_number
from growshell.runner.tables.grid import MISSING, Grid, clean, filled
from growshell.runner.tables.header import LOOKAHEAD
from growshell.runner.tables.lines.sums import Match, Sums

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
LAST_LINES = 10
REPEATS_ONE_ROW = "is named like a total, and has the amount of the one row above it"


class Totals(NamedTuple):
    proven: list[int]
    suspected: dict[int, str]
    """Why each may be a total, for the user to judge."""
    remarks: list[str]
    grand: set[int]
    """Those that are the sum of every row above them."""


def find_totals(body: Grid, above: Grid) -> Totals:
    totals = Totals([], {}, [], set())
    if len(body.rows) < 2:
        return totals
    columns = label_columns(body)
    labelled, bare = _labelled_rows(body, columns), _bare_rows(body, columns)
    last = len(body.rows) - 1
    sums = Sums(body, above)
    bare_sums: dict[int, Match] = {}
    for index in sorted(labelled | bare | {last}):
        if index in totals.suspected:
            continue
        words = words_in(body, index)
        may_be_total = index in labelled or index in bare or (columns and len(words) <= 1 and not has_date(words))
        match = sums.match(index) if may_be_total else None
        if match and match.covers_all_above:
            totals.grand.add(index)
        if index in labelled:
            if _judge_labelled(body, index, match, index in bare, sums, totals):
                sums.discount(index)
                below = index + 1
                may_net = below <= last and below not in labelled and below not in bare
                if may_net and sums.nets_totals(below) and not _is_in_the_next_total(below, labelled | bare, sums):
                    totals.suspected[below] = "is worked out from the two totals above it"
                    sums.discount(below)
        elif not match or match.addends < 2:
            continue
        elif index in bare:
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
    if totals.proven:  # the table does have totals, so a group of one row has one too
        for index in [index for index, why in totals.suspected.items() if why == REPEATS_ONE_ROW]:
            totals.proven.append(index)
            del totals.suspected[index]
    return totals


def _is_in_the_next_total(index: int, may_be_totals: set[int], sums: Sums) -> bool:
    later = [each for each in may_be_totals if each > index]
    return bool(later and sums.match(min(later)))


def _judge_labelled(body: Grid, index: int, match: Match | None, is_bare: bool, sums: Sums, totals: Totals) -> bool:
    """Whether a row with a word such as "total" in it is one, or may be."""
    words = words_in(body, index)
    is_plain_label = any(map(IS_LABEL.fullmatch, words))
    is_last = index == len(body.rows) - 1
    is_alone = len(words) == 1
    if match and match.addends > 1:
        is_proven = match.is_striking or is_alone or (is_plain_label and not has_date(words))
    elif match:
        is_proven = is_alone and is_bare
    elif is_alone and is_bare:
        is_proven = index >= len(body.rows) - LAST_LINES and sums.sums_one_sign(index)
    else:  # a label with no number beside it holds nothing that could be lost
        is_proven = is_last and is_plain_label and len(filled(body.rows[index])) == 1 < len(body.rows[index])
    if is_proven:
        totals.proven.append(index)
    elif match and match.addends > 1:
        totals.suspected[index] = "is the sum of other rows"
    elif not is_alone or (index == 0 and not is_bare):
        return False
    elif match and is_plain_label:
        totals.suspected[index] = REPEATS_ONE_ROW
    elif is_plain_label and not body.separator and sums.sums_true_numbers(index):
        totals.proven.append(index)
        totals.remarks.append(f"The total in {body.place(index)} leaves out the numbers that are stored as text")
    elif is_plain_label or is_last or is_bare or (totals.proven and HAS_LABEL.match(words[0])):
        totals.suspected[index] = "is named like a total, but is not the sum of the rows above"
    else:
        return False
    return True


def words_in(body: Grid, index: int) -> list[str]:
    """The distinct cells that are no numbers, dates among them."""
    return list(dict.fromkeys(filter(_is_word, filled(body.rows[index]).values())))


def has_date(words: list[str]) -> bool:
    return any(any(read_date(word)) for word in words)


def _is_word(text: str) -> bool:
    return text.lower() not in MISSING and not read_number(text)


def label_columns(body: Grid) -> list[int]:
    """The columns in which most rows have text or a date."""
    sample = body.rows[:LOOKAHEAD]
    columns = range(len(sample[0]))
    return [column for column in columns if sum(_is_word(clean(row[column])) for row in sample) * 2 >= len(sample)]


def _labelled_rows(body: Grid, labels_in: list[int]) -> set[int]:
    found = set()
    for column in {0, *labels_in[:3]}:
        if body.mentions(column, LABELS):
            cells = list(map(str, body.column(column)))
            labels = set(filter(HAS_LABEL.search, set(cells)))
            found |= {index for index, cell in enumerate(cells) if cell in labels}
    if any(map(HAS_LABEL.search, words_in(body, -1))):
        found.add(len(body.rows) - 1)
    return found


def _bare_rows(body: Grid, labels_in: list[int]) -> set[int]:
    """The rows with numbers that lack the labels of the others, but for one at most."""
    columns = labels_in or [0]
    most = min(1, len(columns) - 1)
    found = set()
    for index in [index for index, row in enumerate(body.rows) if "" in row]:
        row = body.rows[index]
        if sum(row[column] != "" for column in columns) <= most and any(read_number(clean(cell)) for cell in row):
            found.add(index)
    return found
