"""Reading a column as dates, which arrive as ISO text."""

import re
from datetime import date, datetime, time, timedelta

from growshell.runner.arguments.dates import read_date
from growshell.runner.tables.conversion.cells import AS_TEXT, ORDER, Cells, Survey
from growshell.runner.tables.grid import Cell, shown
from growshell.runner.tables.receipt import Receipt

DATE_NAME = r"(?i)(?!.*to[ _]date)(.*[ _])?date|date[ _].*|.*datum|day"
BIRTH_NAME = r"(?i)born|birth|\bdob\b|geb[ou]"
DATE_LIKE = re.compile(
    r"(\d\d?([./-])\d\d?\2(\d\d|\d{4})|\d{4}([./-])\d\d?\4\d\d?|\d\d?\.? (de )?[^\W\d]{3,}\.? (de )?(19|20)\d\d)"
    r"([ T,]+\d\d?:\d\d.*| [A-Z]{2,4})?"
)
NO_YEAR = re.compile(r"\d\d?[./]\d\d?\.?|[A-Z][a-z]{2}\.? \d\d?|\d\d?[ -][A-Z][a-z]{2}")
THREE_PAIRS = re.compile(r"(\d\d)-(\d\d)-(\d\d)")
SERIAL_DATES = range(10_000, 70_000)
SERIAL_START = datetime(1899, 12, 30)
NEAR_YEARS = 10
Filled = dict[Cell, str]
Ways = tuple[dict[Cell, object], dict[Cell, object]]


def is_named_as_date(name: str) -> bool:
    return bool(re.fullmatch(DATE_NAME, name))


def looks_like_date(text: str) -> bool:
    return bool(DATE_LIKE.fullmatch(text))


def survey_numbers_as_dates(column: Cells, filled: Filled, receipt: Receipt) -> Survey | None:
    """Under a name such as `date`: 20240131, or a spreadsheet's count of days."""
    if not is_named_as_date(column.name):
        return None
    if all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", text) for text in filled.values()):
        spelled = {cell: f"{text[:4]}-{text[4:6]}-{text[6:]}" for cell, text in filled.items()}
        return survey_dates(column, spelled, receipt)
    serials = {}
    for cell, text in filled.items():
        if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in SERIAL_DATES:
            seconds = round(float(text.replace(",", ".")) * 86_400)
            serials[cell] = (SERIAL_START + timedelta(seconds=seconds)).isoformat().removesuffix("T00:00:00")
    if not serials or not all(cell in serials or any(read_date(text)) for cell, text in filled.items()):
        return None
    cell = next(iter(serials))
    problem = f"{column.where(cell)} may be a spreadsheet's serial number for a date"
    readings = {"dates": f"the date {serials[cell]}", "numbers": f"the number {filled[cell]}"}
    if column.choose(receipt, "serial numbers", problem, readings, "Format the column as dates and save it") == "dates":
        return survey_dates(column, filled | serials, receipt)
    return None


def survey_dates(column: Cells, filled: Filled, receipt: Receipt) -> Survey | None:
    """None for a column of text. A few cells such as "pending" may stand among dates, and stay as they are."""
    if all(THREE_PAIRS.fullmatch(text) for text in filled.values()):
        filled = _with_order_chosen(column, filled, receipt)
    ways: Ways = ({}, {})
    others: Filled = {}
    for cell, text in filled.items():
        readings = read_date(text) if len(text) < 60 else (None, None)
        for way, reading in zip(ways, readings, strict=True):
            if reading:
                way[cell] = reading
        if not any(readings):
            others[cell] = text
            if len(others) > 100 and len(others) > max(map(len, ways)):
                break
    is_dates = bool(filled) and len(others) <= max(map(len, ways))
    unreadable = [cell for cell, text in others.items() if looks_like_date(text)]
    if not is_dates and is_named_as_date(column.name) and column.name.lower() != "day":
        unreadable += [cell for cell, text in others.items() if NO_YEAR.fullmatch(text)]
    if unreadable and (is_dates or len(unreadable) * 2 > len(others)):
        problem = f"{column.where(unreadable[0])} looks like a date, but cannot be read as one"
        column.choose(receipt, "unreadable dates", problem, {AS_TEXT: "keep the column as text"}, ORDER.advice)
        return None
    if not is_dates:
        return None
    _settle_century(column, filled, ways, receipt)
    if others:
        receipt.remarks.append(f"{column.where(next(iter(others)))} is no date, and stays as it is")
    has_times = any(_has_time(value) for way in ways for value in way.values())
    for way in ways:
        for cell, value in way.items():
            if isinstance(value, date):
                way[cell] = _iso(value, has_times)
        way.update(others)
    return Survey(ORDER, ways, len(filled))


def _with_order_chosen(column: Cells, filled: Filled, receipt: Receipt) -> Filled:
    """25-01-13 may begin with its day, month or year, or be a code. Empty if it is to stay text."""
    orders = {"the day first": r"\1.\2.\3", "the month first": r"\2.\1.\3", "the year first": r"\3.\2.\1"}
    first = next(iter(filled))
    spellings, readings = {}, {}
    for name, order in orders.items():
        spellings[name] = {cell: THREE_PAIRS.sub(order, text) for cell, text in filled.items()}
        if all(any(read_date(text)) for text in spellings[name].values()):
            readings[name] = f"{read_date(spellings[name][first]).day_first} ({name})"
    if not readings:
        return {}
    problem = f"{column.where(first)} could be {' or '.join(readings.values())}"
    readings[AS_TEXT] = f"the text {shown(first)}"
    return spellings.get(column.choose(receipt, "the order of the parts", problem, readings, ORDER.advice), {})


def _settle_century(column: Cells, filled: Filled, ways: Ways, receipt: Receipt) -> None:
    """A year of two digits is read as spreadsheets read it, unless that puts it in an unlikely future."""
    years = {}
    for way in ways:
        for cell, value in way.items():
            if isinstance(value, date) and str(value.year) not in filled[cell]:
                years[cell] = value.year
    if not years:
        return
    now, latest = date.today().year, max(years, key=years.__getitem__)
    looks_back = min(years.values()) < 2000 or re.search(BIRTH_NAME, column.name)
    if years[latest] <= (now if looks_back else now + NEAR_YEARS):
        return
    problem = f"{column.where(latest)} could be in {years[latest] - 100} or in {years[latest]}"
    readings = {
        "the past": f"{years[latest] - 100} (no date is in the future)",
        "this century": f"{years[latest]} (every date is in this century)",
    }
    answer = column.choose(receipt, "the century", problem, readings, ORDER.advice)
    for way in ways:
        for cell, year in years.items():
            value = way.get(cell)
            if isinstance(value, date) and answer == "this century":
                way[cell] = value.replace(year=2000 + year % 100)
            elif isinstance(value, date) and year > now:
                way[cell] = value.replace(year=year - 100)


def _has_time(value: object) -> bool:
    return isinstance(value, datetime) and (value.time() != time() or value.tzinfo is not None)


def _iso(value: date, with_time: bool) -> str:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if with_time else moment.date()).isoformat()
