"""Reading a column as numbers."""

import re
from collections import Counter
from decimal import Decimal

from growshell.runner.tables.conversion.cells import AS_TEXT, MARK, Cells, Survey
from growshell.runner.tables.conversion.numbers import CURRENCY, PLAIN, read_number
from growshell.runner.tables.grid import Cell, clean, shown
from growshell.runner.tables.receipt import Receipt

AS_NUMBERS, AS_EMPTY = "numbers", "empty"
BROKEN = r"#[A-Z/0]+[!?]?|#+|[-+]?(?i:inf|infinity|∞)"
CURRENCY_UNIT = re.compile(CURRENCY)
SAME_UNITS = {"EUR": "€", "GBP": "£", "USD": "$", "US$": "$", "JPY": "¥", "￥": "¥", "円": "¥", "INR": "₹", "kr.": "kr"}
SAME_UNITS |= {"A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "MX$": "MXN"}
SAME_UNITS |= {"S$": "SGD", "SG$": "SGD", "R$": "BRL"}
BOOKED = re.compile(r"(?P<amount>.*\d\W?) ?(?:(?P<debit>DR|Dr|DB|(?<= )[DS])|CR|Cr|(?<= )[CH])\.?")
AFFIXED = re.compile(r"(?P<sign>[-+]?)(?P<before>[^\d-]{0,5})(?P<amount>-?\d[\d.,' ]*[.,]\d\d?)(?P<after>\D{0,8})")
ANY_AFFIXED = re.compile(r"(?P<sign>[-+]?)(?P<before>[^\d-]{0,8})0*(?P<amount>-?\d([\d.,' ]*\d)?)(?P<after>\D{0,12})")
CODE_NAME = r"(?i:(.*[\W_])?(id|code|no|nr|number|ref|reference|key|account|mobile|pin)\W?)|.*[a-z](Id|ID|Code|No)"
AMOUNT_NAME = r"(?i)amount|price|cost|total|balance|revenue|salary|quantity|qty|betrag|preis|montant|importe"
MULTIPLES = {"k": 10**3, "tsd": 10**3, "m": 10**6, "mn": 10**6, "mio": 10**6, "b": 10**9, "bn": 10**9, "mrd": 10**9}
LARGEST_EXACT = 2**53
Filled = dict[Cell, str]


def looks_like_amount(text: str) -> bool:
    return bool(BOOKED.fullmatch(text) or AFFIXED.fullmatch(text))


def survey_amounts(column: Cells, filled: Filled, receipt: Receipt) -> Survey | None:
    """None for a column that holds no amounts. `filled` has the text of each distinct cell that is not empty."""
    texts = _with_signs(column, filled, receipt)
    read = _read(texts)
    if not read:
        texts = _without_affix(column, texts, receipt)
        read = _read(texts) if texts else None
    if not read:
        return None
    survey, units, odd = read
    if odd and not _empties(column, survey, odd, receipt):
        return None
    if column.currency:
        units.setdefault(column.currency, next(cell for cell in texts if not isinstance(cell, str)))
    if len(units) > 1:
        first, second = map(column.where, list(units.values())[:2])
        problem = f"{first} and {second} are in different units"
        readings = {AS_TEXT: "keep the column as text, with its units"}
        column.choose(receipt, "mixed units", problem, readings, "Convert them to one unit")
        return None
    if _stays_text(column, texts, survey, receipt) or _is_kept_as_written(column, texts, survey, receipt):
        return None
    if "%" in units:
        _settle_bare_percentages(column, texts, survey, units["%"], receipt)
    return survey._replace(unit=min(units, default=""))


def _read(texts: Filled) -> tuple[Survey, dict[str, Cell], Filled] | None:
    """The numbers, a cell for each unit, and the cells that are no numbers. None if it is mostly those."""
    with_point: dict[Cell, object] = {}
    with_comma: dict[Cell, object] = {}
    units: dict[str, Cell] = {}
    odd: Filled = {}
    for cell, text in texts.items():
        number = read_number(text if isinstance(cell, str) else cell)
        if not number:
            odd[cell] = text
            if len(odd) > 100 and len(odd) * 2 > len(texts):
                return None
            continue
        if number.unit:
            units.setdefault(SAME_UNITS.get(number.unit, number.unit), cell)
        if number.with_point is not None:
            with_point[cell] = number.with_point
        if number.with_comma is not None:
            with_comma[cell] = number.with_comma
    if len(odd) == len(texts):
        return None
    return Survey(MARK, (with_point, with_comma), len(texts) - len(odd)), units, odd


def _with_signs(column: Cells, filled: Filled, receipt: Receipt) -> Filled:
    """Amounts with a sign in place of a mark for debit or credit."""
    marked = {}
    for cell, text in filled.items():
        if text[-1] in "RrBDSCH." and (found := BOOKED.fullmatch(text)) and read_number(found["amount"].strip()):
            marked[cell] = found
    has_cents = any(re.search(r"[.,]\d\d\b", found["amount"]) for found in marked.values())
    if not has_cents and not any(found[0].upper().endswith(("DR", "CR")) for found in marked.values()):
        return filled
    has_debits = any(found["debit"] for found in marked.values())
    negative = "debits"
    if len(marked) < len(filled) and not has_debits:
        problem = f"{column.where(next(iter(marked)))} is marked as a credit, and other amounts have no mark"
        readings = {"credits": "credits are negative", "the others": "the others are negative"}
        negative = column.choose(receipt, "what is negative", problem, readings, "Write the amounts with signs")
    else:
        receipt.remarks.append(f"Debits in {shown(column.name)} are negative")
    signed = {}
    for cell, text in filled.items():
        if found := marked.get(cell):
            is_negative = bool(found["debit"]) or negative == "credits"
            amount = found["amount"].strip().removeprefix("-")
            signed[cell] = f"-{amount}" if is_negative else amount
        else:
            signed[cell] = f"-{text}" if negative == "the others" else text
    return signed


def _without_affix(column: Cells, texts: Filled, receipt: Receipt) -> Filled:
    """Amounts that all carry the same unknown unit, without it. Empty if the column is not such, or stays text."""
    is_named = re.search(AMOUNT_NAME, column.name) and not re.fullmatch(CODE_NAME, column.name)
    bare, affixes = {}, set()
    for cell, text in texts.items():
        found = (ANY_AFFIXED if is_named else AFFIXED).fullmatch(text)
        if not found:
            return {}
        bare[cell] = found["sign"] + found["amount"]
        affixes.add(found["before"] + found["after"])
    affix = min(affixes)
    if not is_named and (len(affixes) > 1 or re.fullmatch("[A-Za-z]?", affix)):  # such as v1.10 or E11.65
        return {}
    cell = next(iter(bare))
    problem = f"{column.where(cell)} looks like an amount, in an unknown unit or spelling"
    readings = {AS_TEXT: f"the text {shown(cell)}"}
    multiples = [MULTIPLES[word] for word in re.findall("[a-z]+", affix.lower()) if word in MULTIPLES]
    if multiples:
        bare = _multiplied(bare, multiples[0])
    if bare and len(affixes) == 1:
        unit = f", counted in {shown(affix.strip())}" if affix.strip() and not multiples else ""
        readings = {AS_NUMBERS: f"the number {bare[cell]}{unit}", **readings}
    topic = f"the unit {shown(affix.strip())}" if affix.strip() else "the spelling"
    answer = column.choose(receipt, topic, problem, readings, "Write the numbers alone")
    return bare if answer == AS_NUMBERS else {}


def _multiplied(texts: Filled, multiple: int) -> Filled:
    """Empty unless each can be read in one way only."""
    if not all(re.fullmatch(r"-?\d+([.,]\d\d?)?", text) for text in texts.values()):
        return {}
    return {cell: str(int(Decimal(text.replace(",", ".")) * multiple)) for cell, text in texts.items()}


def _settle_bare_percentages(column: Cells, texts: Filled, survey: Survey, with_sign: Cell, receipt: Receipt) -> None:
    bare = [cell for cell, text in texts.items() if "%" not in text and any(way.get(cell) for way in survey.ways)]
    if not bare:
        return
    problem = f"{column.where(bare[0])} has no % sign, but {column.where(with_sign)} has one"
    readings = {"percentages": f"as {texts[bare[0]]}%", "fractions": f"as {texts[bare[0]]}, where 1 is 100%"}
    if column.choose(receipt, "numbers without %", problem, readings, "Write them all with %") == "percentages":
        for way in survey.ways:
            for cell in way.keys() & bare:
                way[cell] = float(Decimal(str(way[cell])) / 100)


def _is_kept_as_written(column: Cells, texts: Filled, survey: Survey, receipt: Receipt) -> bool:
    """Whether the user keeps as text a column that would lose something as numbers."""
    loss = _loss(column, texts, survey)
    if not loss:
        return False
    topic, problem = loss
    readings = {AS_TEXT: "keep the column as text", AS_NUMBERS: "read it as numbers"}
    advice = "Write the column's numbers in one way, or put codes in quotes under a name that ends with 'code'"
    return column.choose(receipt, topic, problem, readings, advice) == AS_TEXT


def _loss(column: Cells, texts: Filled, survey: Survey) -> tuple[str, str] | None:
    """The topic and the problem, where cells may be codes that only look like numbers."""
    if re.search(AMOUNT_NAME, column.name) and not re.fullmatch(CODE_NAME, column.name):
        return None
    values = survey.ways[0]
    has_floats = float in set(map(type, values.values()))
    for cell, value in values.items() if has_floats else ():
        text = texts[cell]
        if isinstance(value, int) and abs(value) > LARGEST_EXACT:
            return "long numbers", f"{column.where(cell)} has all its digits, beside numbers that may be rounded"
        if text[-1] == "0" and "." in text and text.rstrip("0") in values and PLAIN.fullmatch(text):
            return "zeros at the end", f"{column.where(cell)} and {shown(text.rstrip('0'))} would become one number"
        if len(text) < 6 and text[1:2] in ("e", "E") and text[2:].isdecimal():
            return "cells with an E", f"{column.where(cell)} could be a code, or the number {value:g}"
    return None


def _empties(column: Cells, survey: Survey, odd: Filled, receipt: Receipt) -> bool:
    """Whether the cells that are no numbers count as empty. If not, the column is text.

    Whole numbers among words are codes, such as house numbers. Fractions among words are damaged amounts.
    """
    counts = Counter(column.cells)
    numbers = survey.ways[0] | survey.ways[1]
    odd_count, number_count = sum(counts[cell] for cell in odd), sum(counts[cell] for cell in numbers)
    is_amounts = re.search(AMOUNT_NAME, column.name) or any(not clean(cell).isdecimal() for cell in numbers)
    is_damaged = is_amounts and odd_count <= number_count and not re.fullmatch(CODE_NAME, column.name)
    for cell, text in odd.items():
        if re.fullmatch(BROKEN, text) or (is_damaged and not re.fullmatch(r"\d+(\.\d+){2,}", text)):
            problem = f"{column.where(cell)} is not a number like the rest"
            readings = {AS_EMPTY: "read such cells as empty", AS_TEXT: "keep the column as text"}
            # The answer is for these very words. Other words, in a later file, may hide a real amount.
            topic = "cells such as " + ", ".join(map(shown, sorted(odd.values())[:20]))
            return column.choose(receipt, topic, problem, readings, "Correct it or empty it") == AS_EMPTY
    return False


def _stays_text(column: Cells, texts: Filled, survey: Survey, receipt: Receipt) -> bool:
    """Whether cells that look like numbers are text, because the file says so or because they are codes."""
    is_code = bool(re.fullmatch(CODE_NAME, column.name))
    if not column.strings_are_text and not is_code:
        return False
    strings = [cell for cell in texts if isinstance(cell, str)]
    if not strings:
        return False
    if len(strings) < len(texts):
        receipt.remarks.append(f"{column.where(strings[0])} is stored as text among numbers, and was read as a number")
        return False
    if not all(PLAIN.fullmatch(text) for text in texts.values()):
        return False
    if not is_code and re.search(AMOUNT_NAME, column.name):
        receipt.remarks.append(f"The file has {shown(column.name)} as text")
        return False
    would_merge = len(set(survey.ways[0].values())) < len(set(texts.values()))  # as 1.1 and 1.10 would
    if would_merge or (is_code and column.strings_are_text):
        receipt.remarks.append(f"Kept {shown(column.name)} as text")
        return True
    if is_code:
        return False
    problem = f"{column.where(strings[0])} looks like a number, but the file has it as text"
    readings = {AS_TEXT: f"the text {shown(strings[0])}", AS_NUMBERS: f"the number {survey.ways[0][strings[0]]}"}
    advice = "Store the column as numbers, or end its name with 'code' or 'id'"
    return column.choose(receipt, "text or numbers", problem, readings, advice) == AS_TEXT
