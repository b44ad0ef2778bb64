"""One type for each column, decided from all of its cells. What could be read two ways is refused, not guessed."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from growshell.errors import BadInput
from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.grid import Cell, Grid, shown
from growshell.runner.tables.numbers import read_number

MISSING = {"", "-", "--", "–", "—", "?", "n/a", "na", "n.a.", "nan", "null", "none"}
BROKEN = r"#[A-Z/0]+[!?]?|#+|[-+]?(?i:inf|infinity|∞)"
IDENTIFIER_NAME = (
    r"(?i)(.*[ _])?((tele)?phone|tel|fax|zip|(zip|post|postal)[ _]?code|version|isbn|iban|sku)([ _]?n\w*)?"
)
DATE_NAME = r"(?i)(?!.*to[ _]date)(.*[ _])?date|date[ _].*"
NOT_WORDS = {*MISSING, "true", "false"}
SAMPLE_CELLS = 1000
SERIAL_DATES = range(10_000, 70_000)
SPACES = str.maketrans("\xa0\u202f\u2009", "   ", "\0\ufeff")


class Choice(NamedTuple):
    """A matter that a table must settle one way throughout."""

    ways: tuple[str, str]
    advice: str


MARK = Choice(("a decimal point", "a decimal comma"), "Write the column's numbers like 1234 or 1234.50")
ORDER = Choice(("the day first", "the month first"), "Write the column's dates like 2024-01-31")


class Survey(NamedTuple):
    """A column's value for each distinct cell, under each way of its choice. A way lacks the cells it cannot read."""

    ways: tuple[Mapping[Cell, object], Mapping[Cell, object]]
    size: int
    choice: Choice | None = None

    @property
    def possible(self) -> list[int]:
        return [way for way in (0, 1) if len(self.ways[way]) == self.size]


def clean(cell: Cell) -> str:
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    if cell.isascii():
        return cell.strip("\0").strip()
    return unicodedata.normalize("NFC", cell).translate(SPACES).strip()


def type_columns(names: Sequence[str], columns: Sequence[Sequence[Cell]], body: Grid) -> list[list[object]]:
    """Each column's values. A column that could go two ways follows the columns that can go only one."""
    settled: dict[Choice | None, set[int]] = {MARK: set(), ORDER: set(), None: set()}
    typed: dict[int, list[object]] = {}
    doubtful: dict[int, Survey] = {}
    for index, (name, cells) in enumerate(zip(names, columns, strict=True)):
        if not (survey := _survey(name, cells, body)):
            typed[index] = list(map(clean, cells))
            continue
        if not survey.possible:
            raise _conflict(name, cells, body, survey)
        if len(survey.possible) == 1:
            settled[survey.choice].update(survey.possible)
        if len(survey.possible) == 1 or survey.choice is None or survey.ways[0] == survey.ways[1]:
            typed[index] = _values(cells, survey, survey.possible[0])
        else:
            doubtful[index] = survey
    for index, survey in doubtful.items():
        way = _way(names[index], columns[index], body, survey, settled[survey.choice])
        typed[index] = _values(columns[index], survey, way)
    return [typed[index] for index in range(len(names))]


def _values(cells: Sequence[Cell], survey: Survey, way: int) -> list[object]:
    values = list(map(survey.ways[way].__getitem__, cells))
    if survey.choice is not MARK:
        return values
    numbers = [value for value in survey.ways[way].values() if isinstance(value, float)]
    kind = int if all(number.is_integer() and abs(number) < 2**53 for number in numbers) else float
    return [kind(value) if isinstance(value, int | float) else None for value in values] if numbers else values


def _where(name: str, cells: Sequence[Cell], body: Grid, cell: Cell) -> str:
    return f"{shown(clean(cell))} ({body.place(cells.index(cell))}, column {shown(name)})"


def _way(name: str, cells: Sequence[Cell], body: Grid, survey: Survey, evidence: set[int]) -> int:
    if len(evidence) == 1:
        return min(evidence)
    first, second = survey.ways
    cell = next(cell for cell in first if first[cell] != second[cell])
    # Commas separate fields only where they are not the decimal mark, and 1.234 is how programs write numbers.
    if survey.choice is MARK and (body.separator == "," or (body.separator != ";" and "," not in str(cell))):
        return 0
    advice = survey.choice.advice if survey.choice else ""
    raise BadInput(f"{_where(name, cells, body, cell)} could be {first[cell]} or {second[cell]}. {advice}")


def _conflict(name: str, cells: Sequence[Cell], body: Grid, survey: Survey) -> BadInput:
    ways, advice = survey.choice or MARK
    second, first = (_where(name, cells, body, next(c for c in cells if c not in way)) for way in survey.ways)
    return BadInput(f"{first} has {ways[0]}, but {second} has {ways[1]}. {advice}")


def _survey(name: str, cells: Sequence[Cell], body: Grid) -> Survey | None:
    """None for a column of text."""
    if _is_plainly_text(cells):
        return None
    texts = {cell: clean(cell) for cell in cells}
    blanks = dict.fromkeys(cell for cell, text in texts.items() if len(text) < 5 and text.lower() in MISSING)
    filled = {cell: text for cell, text in texts.items() if cell not in blanks} if blanks else texts
    if not any(texts.values()):
        return Survey((blanks, blanks), len(texts))
    if filled and all(text.lower() in ("true", "false") for text in filled.values()):
        truths = blanks | {cell: text.lower() == "true" for cell, text in filled.items()}
        return Survey((truths, truths), len(texts))
    if filled and not re.fullmatch(IDENTIFIER_NAME, name):
        if ways := _numbers(name, cells, body, filled, len(cells) - sum(map(cells.count, blanks))):
            return Survey((ways[0] | blanks, ways[1] | blanks), len(texts), MARK)
        if ways := _dates(filled):
            return Survey((ways[0] | blanks, ways[1] | blanks), len(texts), ORDER)
    return None


def _is_plainly_text(cells: Sequence[Cell]) -> bool:
    """Whether cells spread over a long column are all words, which spares it the survey of every distinct cell."""
    sample = [clean(cell) for cell in cells[:: len(cells) // SAMPLE_CELLS]] if len(cells) > SAMPLE_CELLS else [""]
    return not any(text.lower() in NOT_WORDS or read_number(text) or any(read_date(text)) for text in sample)


Ways = tuple[dict[Cell, object], dict[Cell, object]]


def _numbers(name: str, cells: Sequence[Cell], body: Grid, filled: dict[Cell, str], count: int) -> Ways | None:
    ways: Ways = ({}, {})
    units, odd = set(), {}
    for cell, text in filled.items():
        if number := read_number(text if isinstance(cell, str) else cell):
            units.add(number.unit)
            if number.with_point is not None:
                ways[0][cell] = number.with_point
            if number.with_comma is not None:
                ways[1][cell] = number.with_comma
        else:
            odd[cell] = text
            if len(odd) * 2 > count:
                return None
    if not units or len(units - {""}) > 1:
        return None
    values = [value for way in ways for value in way.values() if isinstance(value, int | float)]
    if odd:
        # Whole numbers among words are codes, such as house numbers. Fractions among words are damaged amounts.
        is_amounts = any(value % 1 for value in values) and sum(cell in odd for cell in cells) * 3 <= count
        for cell, text in odd.items():
            if re.fullmatch(BROKEN, text) or (is_amounts and not re.fullmatch(r"\d+(\.\d+){2,}", text)):
                raise BadInput(
                    f"{_where(name, cells, body, cell)} is not a number like the rest. Correct it or empty it"
                )
        return None
    if re.fullmatch(DATE_NAME, name) and all(int(value) in SERIAL_DATES for value in values):
        where = _where(name, cells, body, next(iter(filled)))
        raise BadInput(f"{where} is a spreadsheet's serial number for a date. Format the column as dates and save it")
    return ways


def _dates(filled: dict[Cell, str]) -> Ways | None:
    """Dates as ISO text. A few cells such as "pending" may stand among them, and stay as they are."""
    ways: Ways = ({}, {})
    others = 0
    for cell, text in filled.items():
        readings = read_date(text) if len(text) < 60 else (None, None)
        if not any(readings):
            ways[0][cell] = ways[1][cell] = text
            if (others := others + 1) * 2 > len(filled) or (others > 100 and others * 2 > len(ways[0])):
                return None
        for way, reading in zip(ways, readings, strict=True):
            if reading:
                way[cell] = reading
    has_times = any(_has_time(value) for way in ways for value in way.values())
    for way in ways:
        for cell, value in way.items():
            if isinstance(value, date):
                way[cell] = _iso(value, has_times)
    return ways


def _has_time(value: object) -> bool:
    return isinstance(value, datetime) and (value.time() != time() or value.tzinfo is not None)


def _iso(value: date, with_time: bool) -> str:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if with_time else moment.date()).isoformat()
