"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from typing import NamedTuple

from growshell.runner.tables.grid import Cell

CURRENCY = (
    r"[$£¥￥円元฿\u20a0-\u20c0]|[A-Z]{1,3}\$|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|CNY|CZK|HUF|BRL|MXN|NZD|HKD|SGD|KRW|ZAR|TRY|RUB|AED|ILS"
)
MEASURE = r"%|°[CF]|(?<= )(?:[mk]?g|[mck]?m|m?[lL]|lbs?|oz|mi|ft|ms|s|min|h|kWh|[kKMGT]B|pcs|units)"
PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(\.[0-9]+)?")
DRESSED = re.compile(
    rf"(?P<sign>[-+(]?)(?:(?P<before>{CURRENCY}) *)?(?P<inner>[-(]?)(?P<digits>[\d.,](?:[\d.,' ]{{0,40}}\d)?)"
    rf"(?:[.,]--?)?(?P<exponent>[eE][-+]?\d{{1,3}})?(?P<trailing>-?) ?(?P<after>{CURRENCY}|{MEASURE})?(?P<close>\)?)"
)
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY}) *[-–—]|[-–—] *({CURRENCY})")
WHOLE = r"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[ ']\d{{3}})+|{grouped})?"
WITH_POINT = re.compile(WHOLE.format(grouped=r"[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3}") + r"(?:\.\d+)?")
# Four groups with points and no comma are an IP address.
WITH_COMMA = re.compile(WHOLE.format(grouped=r"[1-9]\d{0,2}(?:(?:\.\d{3}){1,2}|(?:\.\d{3})+(?=,))") + r"(?:,\d+)?")
SPELLINGS = str.maketrans("０１２３４５６７８９．，－−–’", "0123456789.,---'")


class Number(NamedTuple):
    """What a cell means with each decimal mark: None where it is no number that way."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""

    def value(self, mark: int) -> float | None:
        return self.with_comma if mark else self.with_point


def read_number(cell: Cell) -> Number | None:
    """None for text, which includes digits with a leading zero and phone numbers."""
    if not isinstance(cell, str):
        return Number(cell, cell)
    if (plain := PLAIN.fullmatch(cell)) and len(plain[1] or "") != 4:
        return Number(float(cell), None) if plain[1] else Number(int(cell), int(cell))
    found = DRESSED.fullmatch(cell.translate(SPELLINGS))
    if not found and (zero := ACCOUNTING_ZERO.fullmatch(cell)):
        return Number(0, 0, zero[1] or zero[2])
    if not found or re.fullmatch(r"\+[\d ]{8,}", cell):
        return None
    signs = found["sign"] + found["inner"] + found["trailing"] + found["close"]
    if signs not in ("", "+", "-", "()") or (found["exponent"] and re.match(r"\d\d", found["digits"])):
        return None
    digits, unit = found["digits"], found["before"] or found["after"] or ""
    if found["before"] and re.fullmatch("[A-Z]{3}", found["after"] or ""):  # as in $5 AUD
        unit = found["after"]
    exponent = int((found["exponent"] or "e0")[1:]) - 2 * (unit == "%")
    sign = "-" if signs in ("-", "()") else ""
    with_point = _value(sign + re.sub("[ ',]", "", digits), exponent) if WITH_POINT.fullmatch(digits) else None
    plain_comma = sign + re.sub("[ '.]", "", digits).replace(",", ".")
    with_comma = _value(plain_comma, exponent) if WITH_COMMA.fullmatch(digits) else None
    return None if with_point is None and with_comma is None else Number(with_point, with_comma, unit)


def _value(digits: str, exponent: int) -> float | None:
    if "." not in digits and not exponent:
        return int(digits)
    return value if math.isfinite(value := float(f"{digits}e{exponent}")) else None
