"""Deciding which lines sum up others: on evidence, or on the user's word."""

import re
from collections.abc import Iterable

from growshell.runner.tables.grid import Grid, clean, filled, shown
from growshell.runner.tables.header import LOOKAHEAD, is_value
from growshell.runner.tables.lines.derived import (
    Finding,
    Kept,
    closing_of_a_pair,
    count_numbers,
    find_balances,
    find_carried,
    find_group_sums,
    find_named_balances,
    kept_rows,
)
from growshell.runner.tables.lines.totals import LAST_LINES, find_totals, has_date, words_in
from growshell.runner.tables.receipt import Receipt, listed, spans

LEAVE, KEEP, ONLY_TOTAL = "leave it out", "read it as a row", "leave out only the sum"
Verdicts = dict[int, str]
"""For each line that was judged, the reason to leave it out. It is empty for one that the user keeps."""


def judge_summaries(body: Grid, above: Grid, receipt: Receipt) -> Verdicts:
    totals = find_totals(body, above)
    verdicts = dict.fromkeys(totals.proven, "a total")
    if len(totals.suspected) == 1 and closing_of_a_pair(body, kept_rows(body, set(verdicts))) in totals.suspected:
        totals.suspected.clear()  # it is asked about below, together with the opening balance
    for index, why in sorted(totals.suspected.items()):
        verdicts[index] = "a total, on your word" if user_leaves_out(body, Finding([index], why), receipt) else ""
    receipt.remarks += totals.remarks
    sums = [index for index, reason in verdicts.items() if reason]
    left_out = set(sums)
    kept = kept_rows(body, left_out)
    for find in (find_carried, find_balances, find_group_sums, find_named_balances, _find_undated):
        if len(kept.rows) > 2:
            _judge(body, find(body, kept), verdicts, receipt)
        unwanted = {index for index, reason in verdicts.items() if reason}
        if unwanted != left_out:
            left_out, kept = unwanted, kept_rows(body, unwanted)
    if sums and (max(sums) in totals.grand or len(sums) == 1) and max(sums) > 0:
        _judge(body, _find_below(body, max(sums)), verdicts, receipt)
    return verdicts


def _judge(body: Grid, finding: Finding | None, verdicts: Verdicts, receipt: Receipt) -> None:
    if not finding or (finding.may_be_total is not None and finding.may_be_total in verdicts):
        return
    indexes = [index for index in finding.indexes if index not in verdicts]
    if finding.is_proven:
        verdicts |= dict.fromkeys(indexes, finding.why)
    elif indexes:
        verdicts |= dict.fromkeys(indexes, "")
        verdicts |= dict.fromkeys(user_leaves_out(body, finding._replace(indexes=indexes), receipt), "on your word")


def user_leaves_out(body: Grid, finding: Finding, receipt: Receipt) -> list[int]:
    indexes = finding.indexes
    texts = [shown(" | ".join(filled(body.rows[index]).values())) for index in indexes]
    problem = f"{spans(body.unit, [body.lines[index] for index in indexes])}, {listed(texts)}, {finding.why}"
    readings = {LEAVE: LEAVE, KEEP: KEEP} if len(indexes) == 1 else {LEAVE: "leave them out", KEEP: "read them as rows"}
    outcomes = {LEAVE: indexes, KEEP: []}
    if finding.may_be_total is not None and len(indexes) > 1:
        readings[ONLY_TOTAL] = f"leave out only {body.place(finding.may_be_total)}"
        outcomes[ONLY_TOTAL] = [finding.may_be_total]
    topic = "lines such as " + listed(list(dict.fromkeys(_likeness(body, index) for index in indexes)))
    advice = "Remove what is no row, or else fill it in like the others"
    return outcomes[receipt.choose(topic, problem, readings, advice)]


def _likeness(body: Grid, index: int) -> str:
    """What a later line must share for an answer to hold. Without its digits, it may be next month's "Due 1 May"."""
    words = words_in(body, index)
    labels = [shown(re.sub(r"[0-9]+", "#", word)) for word in words if not is_value(word)]
    likeness = " with ".join(labels) or "numbers alone"
    return f"{likeness} with a date" if has_date(words) else likeness


def _find_below(body: Grid, total: int) -> Finding:
    below = [index for index in range(total + 1, len(body.rows)) if count_numbers(body, index)]
    undated = [index for index in below if not has_date(words_in(body, index))]
    return Finding(undated, f"may be no part of the table, which has its total in {body.place(total)}")


def _find_undated(body: Grid, kept: Kept) -> Finding | None:
    """Amounts with no date, before or after rows that all have one."""
    dated = [index for index in kept.rows[:LOOKAHEAD] if has_date(words_in(body, index))]
    if len(dated) < 2:
        return None
    column = next(column for column, text in filled(body.rows[dated[0]]).items() if has_date([text]))
    first = _until_dated(body, kept.rows[:LAST_LINES])
    last = _until_dated(body, reversed(kept.rows[-LAST_LINES:]))
    ends = {*first, *last}
    for index in kept.rows[:LOOKAHEAD]:
        row = body.rows[index]
        if index not in ends and count_numbers(body, index) and not (clean(row[0]) and clean(row[column])):
            return None
    blank = [index for index in sorted(ends) if not clean(body.rows[index][0]) and count_numbers(body, index)]
    return Finding(blank, "may be no part of the table, whose other rows have a date")


def _until_dated(body: Grid, indexes: Iterable[int]) -> list[int]:
    """Empty if none has a date."""
    undated: list[int] = []
    for index in indexes:
        if has_date(words_in(body, index)):
            return undated
        undated.append(index)
    return []


def leave_out(body: Grid, reasons: Verdicts, receipt: Receipt) -> None:
    unwanted = sorted(index for index, reason in reasons.items() if reason)
    for index in unwanted:
        receipt.leave_out(reasons[index], [body.lines[index]])
    body.remove(unwanted)
