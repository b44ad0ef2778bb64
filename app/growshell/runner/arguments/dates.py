"""Dates as people and spreadsheets spell them."""

import re
from datetime import date, datetime, time
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(MONTHS, 1) for end in (3, 4, 9)}
OTHER_MONTHS = (
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
for _names in OTHER_MONTHS:
    MONTH_NUMBERS |= {name[:end]: number for number, name in enumerate(_names.split(), 1) for end in (3, 4, 10)}
del MONTH_NUMBERS["jui"]  # juin or juillet
LAST_SHORT_YEAR = 49
"""As in spreadsheets, 49 is 2049 and 50 is 1950."""

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _NAME, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<name>[a-zäéû]{3,10})\.?", r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
SPELLINGS = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
    r"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)(?P=either)(?P<year>\d{4})",
    r"(?P<day>\d\d?)(?P<either>/)(?P<month>\d\d?)/(?P<year>\d\d)",
    rf"{_WEEKDAY}{_DAY}[ /-](?:of |de )?{_NAME},?[ /-](?:de )?{_YEAR}",
    rf"{_WEEKDAY}{_NAME}[ -]{_DAY},?[ -]{_YEAR}",
)


class Readings(NamedTuple):
    """What a spelling means in each order. They differ only for spellings such as 01/02/2024."""

    day_first: date | None = None
    month_first: date | None = None


def read_date(text: str) -> Readings:
    """A date, or a datetime where the text has a time. Neither reading is set if the text is no date."""
    for spelling in SPELLINGS:
        if found := re.fullmatch(spelling + _CLOCK, text.strip().lower()):
            parts = found.groupdict()
            day = int(parts["day"])
            month = MONTH_NUMBERS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
            first = _moment(parts, month, day)
            return Readings(first, _moment(parts, day, month) if "either" in parts else first)
    return Readings()


def _moment(parts: dict[str, str], month: int, day: int) -> date | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= LAST_SHORT_YEAR else 1900
    try:
        return datetime.combine(date(year, month, day), _clock(parts)) if parts["hour"] else date(year, month, day)
    except ValueError:
        return None


def _clock(parts: dict[str, str]) -> time:
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    zone = "Z" if parts["zone"] in ("z", "utc", "gmt") else parts["zone"] or ""
    return time.fromisoformat(f"{hour:02}:{parts['minute']}:{parts['second'] or '00'}{zone}")
