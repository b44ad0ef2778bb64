"""The user's preferences, applied to one result as it is drawn for a person.

style = style_of(home, result, capability="expenses", function="list_expenses", money=screen.money)
style.cell(12.5, "amount")                # "£12.50"
style.cell(row[column], column, row)      # for a row of `table_of(result)`, whose `key` may name its `value`
render_value(result, style=style)
Chart(series, style)
"""

import re
from collections.abc import Collection, Mapping
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from growshell.data_manager.state.preferences import DATE_FORMS, MARKS, Preferences, preferences
from growshell.home import Home
from growshell.rendering import money as names
from growshell.results.cells import iso_of, moment_of, number_of, text_of

_LARGEST = 10**16
_SMALLEST_GROUPED = 10_000
"""Of whole numbers that are not money. One of four digits may be a year, whatever it is called."""
_DAY_LENGTH = len("2025-03-01")
_UNNAMED = re.compile(r"((mean|lowest|highest) )?value|")


class Figure(str):
    """A number as it is to be shown."""


class Style(NamedTuple):
    wanted: Preferences = Preferences()
    money: Collection[str] = ()
    """The fields and functions that the capability declares to be money. With none, names are judged by their words."""
    capability: str = ""
    function: str = ""
    shape: str = "rows"
    """`record` if the result's keys name its numbers, and `numbers` if only its function does."""
    is_foreign: bool = False
    """Whether the result names another currency."""

    def cell(self, value: object, column: str = "", row: Mapping[str, object] | None = None) -> str:
        """Like `text_of`, it may hold characters that a terminal acts on."""
        return self.changed(value, column, row) or text_of(value)

    def changed(self, value: object, column: str = "", row: Mapping[str, object] | None = None) -> str | None:
        """None if no preference bears on this cell."""
        if self.wanted == PLAIN.wanted:
            return None
        if self.shape == "record" and column == "value" and row and "key" in row:
            column = str(row["key"])
        if isinstance(value, str | date):
            return self._date(value, column)
        return self._number(value, "" if _UNNAMED.fullmatch(column) else column)

    def applied(self, value: Any, name: str = "") -> Any:
        """The whole value, with text in the place of each cell that a preference bears on."""
        if self.wanted == PLAIN.wanted:
            return value
        if isinstance(value, dict):
            if _is_record(value, name or self.function, self.money):
                return self._row(value)
            items = [self._row(item) if _is_row(item) else self.applied(item, name) for item in value.values()]
            return {self.changed(key, "key") or key: item for key, item in zip(value, items, strict=True)}
        if isinstance(value, list | tuple):
            return [self._row(item) if isinstance(item, dict) else self.applied(item, name) for item in value]
        return self.changed(value, name) or value

    def _row(self, row: Mapping[Any, Any]) -> dict[Any, Any]:
        return {column: self.applied(cell, str(column)) for column, cell in row.items()}

    def _date(self, value: str | date, column: str) -> str | None:
        iso = iso_of(value) if self.wanted.dates else None
        day = moment_of(iso[:_DAY_LENGTH]) if iso and len(iso) >= _DAY_LENGTH else None
        # A function that returns a date as text has been asked for it in that form.
        if not (iso and day) or (isinstance(value, str) and not column) or "iso" in names.words_of(column):
            return None
        return f"{DATE_FORMS[self.wanted.dates].format(day)} {iso[_DAY_LENGTH + 1 :]}".strip()

    def _number(self, value: object, field: str) -> Figure | None:
        number, wanted, is_whole = number_of(value), self.wanted, isinstance(value, int)
        if number is None or number.copy_abs() >= _LARGEST:
            return None
        if names.is_code(field or self.function) and (field or self.function) not in self.money:
            return None
        if not self._is_money(field, is_whole):
            is_grouped = abs(number) >= _SMALLEST_GROUPED or number != number.to_integral_value()
            return Figure(self._digits(number, None if is_whole else wanted.decimals, is_grouped))
        usual_decimals = 2 if wanted.money_symbol else wanted.decimals
        digits = self._digits(number, usual_decimals if wanted.money_decimals is None else wanted.money_decimals, True)
        if wanted.money_place == "after":
            return Figure(f"{digits} {wanted.money_symbol}".strip())
        symbol = f"{wanted.money_symbol} " if wanted.money_symbol.isalpha() else wanted.money_symbol
        return Figure(f"-{symbol}{digits[1:]}" if digits.startswith("-") else f"{symbol}{digits}")

    def _digits(self, number: Decimal, decimals: int | None, is_grouped: bool) -> str:
        if decimals is not None:
            number = number.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
        is_tiny = decimals is None and number.adjusted() < -6
        text = f"{number:g}" if is_tiny else f"{number:z,f}"
        thousands = MARKS[self.wanted.thousands] if is_grouped else ""
        return text.translate({ord(","): thousands, ord("."): MARKS[self.wanted.decimal_mark]})

    def _is_money(self, field: str, is_whole: bool) -> bool:
        if self.is_foreign:
            return False
        name = field or (self.function if self.shape == "numbers" else "")
        subject = names.subject_of(name)
        if re.sub(r"^(mean|lowest|highest|total) ", "", field) in self.money:
            return True
        if self.function in self.money:
            return not names.rules_out_money(field)
        if is_whole and not field and len(subject) > 1:  # `add_price` returns an id
            return False
        if is_whole and names.rules_out_money(self.function):
            return False
        if any(_ends_with(name, word) for word in self.wanted.money_word):
            return not names.rules_out_money(name)
        about_money = names.is_about_money(f"{self.capability} {self.function}")
        return not self.money and names.names_money(name, is_whole=is_whole, about_money=about_money)


PLAIN = Style()
"""With no preferences."""


def style_of(
    home: Home,
    result: object,
    *,
    capability: str = "",
    function: str = "",
    money: Collection[str] = (),
    context: object = (),
) -> Style:
    """`context` is whatever else may name the result's currency, such as the call's arguments."""
    wanted = preferences(home)
    if wanted == PLAIN.wanted:
        return PLAIN
    if isinstance(result, dict):
        shape = "record" if _is_record(result, function, money) else "numbers"
    else:
        shape = "rows" if isinstance(result, Collection) else "numbers"
    symbol = wanted.money_symbol
    is_foreign = bool(symbol) and names.names_other_currency([result, capability, function, context], symbol)
    return Style(wanted, money, capability, function, shape, is_foreign)


def _ends_with(name: str, word: str) -> bool:
    subject = names.subject_of(word)
    return names.subject_of(name)[-len(subject) :] == subject if subject else word in names.words_of(name)[-1:]


def _is_record(mapping: Mapping[Any, Any], name: str, money: Collection[str]) -> bool:
    """Whether its keys name fields, and are not data, as they are in a count of words that has the key `price`."""
    if not all(isinstance(key, str) and key[:1].isalpha() for key in mapping):
        return False
    if any(isinstance(value, str) for value in mapping.values()) or any(key in money for key in mapping):
        return True
    if names.rules_out_money(name):
        return False
    if names.is_about_money(name) and any(key == "total" or names.is_about_money(key) for key in mapping):
        return True
    is_grouped = not {"by", "per"}.isdisjoint(names.words_of(name))
    return not is_grouped and not all(isinstance(value, int) for value in mapping.values())


def _is_row(value: object) -> bool:
    return isinstance(value, dict) and all(str(key).isidentifier() and str(key).islower() for key in value)
