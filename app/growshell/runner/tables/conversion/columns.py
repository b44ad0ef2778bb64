"""One type for each column, decided from all of its cells. What could be read two ways is put in doubt."""

import re
from collections.abc import Sequence

from growshell.runner.tables.conversion.amounts import CURRENCY_UNIT, LARGEST_EXACT, looks_like_amount, survey_amounts
from growshell.runner.tables.conversion.cells import AS_TEXT, MARK, ORDER, Cells, Convention, Survey
from growshell.runner.tables.conversion.dates import (
    is_named_as_date,
    looks_like_date,
    survey_dates,
    survey_numbers_as_dates,
)
from growshell.runner.tables.conversion.plain import plain_numbers
from growshell.runner.tables.doubts import Doubtful, Unsettled
from growshell.runner.tables.grid import MISSING, Cell, clean, clean_all
from growshell.runner.tables.header import is_value
from growshell.runner.tables.receipt import Choice, Receipt
from growshell.runner.tables.writing import without_formula_guard

IDENTIFIER_NAME = (
    r"(?i)(.*[ _])?((tele)?phone|tel|fax|zip|(zip|post|postal)[ _]?code|version|isbn|iban|sku)([ _]?n\w*)?"
)
NOT_WORDS = {*MISSING, "true", "false"}
SAMPLE_CELLS = 1000


def type_columns(columns: Sequence[Cells], receipt: Receipt) -> list[list[object]]:
    """Each column's values. A column that could go two ways follows the columns that can go only one."""
    shown_ways: dict[Convention, set[int]] = {MARK: set(), ORDER: set()}
    typed: dict[str, list[object]] = {}
    waiting: list[tuple[Cells, Survey]] = []
    for column in columns:
        try:
            if _may_be_plain(column) and (plain := plain_numbers(column)):
                typed[column.name] = plain.values
                receipt.converted[column.name] = "numbers"
                if plain.has_point:
                    shown_ways[MARK].add(0)
                    receipt.proven[column.name] = MARK.ways[0]
                continue
            survey = _survey(column, receipt)
            if not isinstance(survey, Survey):
                typed[column.name] = survey
            elif len(survey.possible) == 1:
                shown_ways[survey.convention].update(survey.possible)
                receipt.proven[column.name] = survey.convention.ways[survey.possible[0]]
                typed[column.name] = _values(column, survey, survey.possible[0], receipt)
            elif survey.possible and survey.ways[0] == survey.ways[1]:
                typed[column.name] = _values(column, survey, 0, receipt)
            else:
                waiting.append((column, survey))
        except Unsettled as stop:
            typed[column.name] = in_doubt(column, stop, receipt)
    for column, survey in waiting:
        try:
            way = _way(column, survey, shown_ways[survey.convention], receipt)
            typed[column.name] = _texts(column) if way is None else _values(column, survey, way, receipt)
        except Unsettled as stop:
            typed[column.name] = in_doubt(column, stop, receipt)
    return [typed[column.name] for column in columns]


def in_doubt(column: Cells, stop: Unsettled, receipt: Receipt) -> list[object]:
    """An empty cell is a placeholder too: as text it would be "", and as a number None."""
    receipt.doubts.append(stop.doubt)
    receipt.converted.pop(column.name, None)
    is_dates = is_named_as_date(column.name) or any(looks_like_date(clean(cell)) for cell in column.cells[:20])
    placeholder = Doubtful(stop.doubt, "str (ISO date)" if is_dates else "float")
    return [placeholder] * len(column.cells)


def _may_be_plain(column: Cells) -> bool:
    """Whether it is long, and neither its name nor the file makes its numbers anything else."""
    is_other = column.strings_are_text or is_named_as_date(column.name) or re.fullmatch(IDENTIFIER_NAME, column.name)
    return len(column.cells) > SAMPLE_CELLS and not is_other


def _texts(column: Cells) -> list[object]:
    texts = clean_all(column.cells)
    if column.body.separator and "'" in "".join(texts):
        return list(map(without_formula_guard, texts))
    return list(texts)


def _survey(column: Cells, receipt: Receipt) -> Survey | list[object]:
    """The values themselves, for a column that is neither amounts nor dates."""
    if _is_plainly_text(column.cells):
        return _texts(column)
    distinct = list(dict.fromkeys(column.cells))
    texts = dict(zip(distinct, clean_all(distinct), strict=True))
    if not any(texts.values()):
        return [None] * len(column.cells)
    filled = {cell: text for cell, text in texts.items() if len(text) > 4 or text.lower() not in MISSING}
    del distinct, texts
    if not filled or re.fullmatch(IDENTIFIER_NAME, column.name):
        return _texts(column)
    if all(text.lower() in ("true", "false") for text in filled.values()):
        receipt.converted[column.name] = "true or false"
        truths = {cell: text.lower() == "true" for cell, text in filled.items()}
        return list(map(truths.get, column.cells))
    survey = survey_numbers_as_dates(column, filled, receipt)
    survey = survey or survey_amounts(column, filled, receipt) or survey_dates(column, filled, receipt)
    return survey or _texts(column)


def _is_plainly_text(cells: Sequence[Cell]) -> bool:
    """Whether cells spread over a long column are all words, which spares it the survey of every distinct cell."""
    if len(cells) <= SAMPLE_CELLS:
        return False
    for text in map(clean, set(cells[:: len(cells) // SAMPLE_CELLS])):
        if text.lower() in NOT_WORDS or is_value(text) or looks_like_amount(text) or looks_like_date(text):
            return False
    return True


def _way(column: Cells, survey: Survey, shown_ways: set[int], receipt: Receipt) -> int | None:
    """The way to read a column that does not settle it itself. None means as text."""
    topic, names, advice = survey.convention
    first, second = survey.ways
    if not survey.possible:
        only_first = next(cell for cell in first if cell not in second)
        only_second = next(cell for cell in second if cell not in first)
        problem = f"{column.where(only_first)} has {names[0]}, but {column.where(only_second)} has {names[1]}"
        column.choose(receipt, "mixed spellings", problem, {AS_TEXT: "keep the column as text"}, advice)
        return None
    if len(shown_ways) == 1:
        return min(shown_ways)
    cell = next(cell for cell in first if first[cell] != second[cell])
    if survey.convention is MARK and _has_decimal_point(column, survey, len(receipt.layout)):
        return 0
    problem = f"{column.where(cell)} could be {first[cell]} or {second[cell]}"
    readings = {name: f"{way[cell]} ({name})" for name, way in zip(names, survey.ways, strict=True)}
    way = names.index(column.choose(receipt, topic, problem, readings, advice))
    other = dict(survey.ways[1 - way])
    _unify_numbers(other)
    other_values = list(map(other.get, column.cells))
    receipt.chosen[column.name] = Choice(topic, problem, readings, advice, names[way], other_values)
    return way


def _has_decimal_point(column: Cells, survey: Survey, width: int) -> bool:
    """Commas separate fields only where they are not the decimal mark.

    Yet money seldom has three decimals, and no program writes 1.200 beside 950, so those stay open. So does a table
    of one column, which shows no separator.
    """
    if column.body.separator != ",":
        return False
    texts = list(map(clean, survey.ways[0]))
    if any("," in text for text in texts):
        return True
    is_padded = any("." in text and text.endswith("0") for text in texts)
    is_uneven = is_padded and any("." not in text and text != "0" for text in texts)
    return width > 1 and not is_uneven and not CURRENCY_UNIT.fullmatch(survey.unit)


def _values(column: Cells, survey: Survey, way: int, receipt: Receipt) -> list[object]:
    values = survey.ways[way]
    kind = "dates"
    if survey.convention is MARK:
        kind = f"numbers in {survey.unit}" if survey.unit else "numbers"
        kind = "fractions (12% is 0.12)" if survey.unit == "%" else kind
        _unify_numbers(values)
    if survey.unit:
        receipt.units[column.name] = survey.unit
    if survey.ways[0] != survey.ways[1] and (way == 1 or survey.convention is ORDER):
        kind += f" with {survey.convention.ways[way]}"
    if any(isinstance(cell, str) for cell in values):  # the file's own numbers need no converting
        receipt.converted[column.name] = kind
    return list(map(values.get, column.cells))


def _unify_numbers(values: dict[Cell, object]) -> None:
    """Make them all int if all are whole, and else all float, but for whole numbers that a float would round."""
    floats = [value for value in values.values() if isinstance(value, float)]
    if floats:
        kind = int if all(number.is_integer() and abs(number) < LARGEST_EXACT for number in floats) else float
        for cell, value in values.items():
            if isinstance(value, float) or (isinstance(value, int) and abs(value) <= LARGEST_EXACT):
                values[cell] = kind(value)
