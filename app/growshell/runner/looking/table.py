"""A table as a program would get it, with whatever is untidy about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from growshell.errors import BadInput
from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened, within
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.rows import MOST_COLUMNS, describe_rows
from growshell.runner.looking.text import Start, lines_of, numbered
from growshell.runner.tables import read_table
from growshell.runner.tables.doubts import Doubt, Unsettled
from growshell.runner.tables.receipt import Receipt, listed, spans
from growshell.runner.tables.rows import Rows

_LONGEST_NOTE = 300
_LEFT_OUT_SHOWN = 2
_RAW_SHARE = 3
"""Beside rows with a column in doubt, one part in so many goes to the lines as the file has them."""


class Refusal(NamedTuple):
    problem: str
    columns: tuple[str, ...] = ()


def describe_delimited(start: Start, focus: Focus) -> Description:
    """CSV, TSV and JSON rows."""
    content = start.content if start.is_whole else _whole_rows(start.text).encode()
    table = rows_or_refusal(content, focus) if content else Refusal("its first row does not end")
    shape, shown = describe_table(table, numbered(start.text), focus)
    return Description(shape if start.is_whole else f"only its start was looked at, which is {shape}", shown)


def rows_or_refusal(source: Path | bytes, focus: Focus) -> Rows | Refusal:
    def answer(doubt: Doubt) -> str | None:
        given = focus.answers.get(doubt.key)
        return given if given in doubt.readings else None

    try:
        return read_table(source, answer)
    except Unsettled as unsettled:
        return Refusal(unsettled.doubt.problem, unsettled.doubt.layout)
    except BadInput as error:
        return Refusal(str(error.__cause__ or error))


def describe_table(table: Rows | Refusal, raw: Mapping[int, Passage], focus: Focus) -> Description:
    """`raw` are its lines as the file has them, which are shown where the rows do not tell everything."""
    if isinstance(table, Refusal):
        return _describe_untidy(table, raw, focus)
    receipt = table.receipts[0]
    notes = within(_notes(receipt, raw), focus.characters // 2)
    room = room_after(notes, focus.characters)
    as_written = _as_written(raw, focus.words, room // _RAW_SHARE) if receipt.doubts else []
    shape, rows = describe_rows(table, focus.words, room_after(as_written, room))
    if not table:
        shape = f"a table of 0 rows with the columns {_named(receipt.columns)}"
    if receipt.header and receipt.header > 1:
        shape += f", named in {receipt.unit} {receipt.header}"
    if receipt.doubts:
        shape += f", with {counted(len(receipt.doubts), 'column')} in doubt"
    return Description(shape, "\n".join(filter(None, [rows, *notes, *as_written])))


def _describe_untidy(refusal: Refusal, raw: Mapping[int, Passage], focus: Focus) -> Description:
    columns = f" with the columns {_named(refusal.columns)}" if refusal.columns else ""
    notes = [shortened(f"Untidy: {refusal.problem}.", min(_LONGEST_NOTE, focus.characters // 2))]
    notes += _as_written(raw, focus.words, room_after(notes, focus.characters))
    return Description(f"an untidy table{columns}, which cannot be read as rows as it stands", "\n".join(notes))


def _as_written(raw: Mapping[int, Passage], words: str, characters: int) -> list[str]:
    title = "As the file has it:"
    shown = excerpt(list(raw.values()), words, room_after([title], characters))
    return [title, shown] if shown else []


def _named(columns: tuple[str, ...]) -> str:
    return ", ".join(repr(shortened(name, 60)) for name in columns[:MOST_COLUMNS])


def _notes(receipt: Receipt, raw: Mapping[int, Passage]) -> list[str]:
    notes = [f"In doubt, and shown as ?: {doubt.problem}." for doubt in receipt.doubts]
    left_out = [f"{spans(receipt.unit, lines)} ({why})" for why, lines in receipt.left_out.items() if why != "empty"]
    if left_out:
        notes.append(f"Left out of the rows: {listed(left_out)}.")
    notes += [f"{remark}." for remark in receipt.remarks]
    if receipt.unit != "item":  # the items of JSON are not its lines
        numbers = sorted(number for lines in receipt.left_out.values() for number in lines if number in raw)
        notes += [f"Left out, {shortened(str(raw[number]), 120)}" for number in numbers[-_LEFT_OUT_SHOWN:]]
    return [shortened(note, _LONGEST_NOTE) for note in notes]


def _whole_rows(text: str) -> str:
    """Up to the last line break that is not inside quotes."""
    lines = lines_of(text)[:-1]
    quotes = end = 0
    for number, line in enumerate(lines, 1):
        quotes += line.count('"')
        if quotes % 2 == 0:
            end = number
    return "\n".join(lines[:end])
