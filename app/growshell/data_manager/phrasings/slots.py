"""Decide whether a request differs from an earlier one only in its values, and what its arguments then are.

A slot is a span that gave exactly one argument, which no other span could have given. In any doubt there is no slot:
that costs a model call, where a wrong slot would cost a wrong answer.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from growshell.data_manager.phrasings.spans import (
    Span,
    folded,
    is_ambiguous,
    iso_date,
    numbers_of,
    shape,
    spans,
    without,
)

_DATE = r"\d{4}-\d\d-\d\d"
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class Slot(NamedTuple):
    argument: str
    span: Span
    place: int
    """Which of the request's spans it is, or is in."""
    part: int | None
    """Which number of that run it is; None for the whole span."""


def adapt(earlier: str, arguments: Mapping[str, Any], request: str) -> dict[str, Any] | None:
    """The arguments for `request`, given that `earlier` had `arguments`. None unless only slots differ."""
    if "\0" in earlier + request or shape(earlier) != shape(request) or _from_the_clock(earlier, arguments):
        return None
    slots, found = _slots(earlier, arguments), spans(request)
    adapted, filled = dict(arguments), []
    for slot in slots:
        run = found[slot.place]
        parts = [run] if slot.part is None else numbers_of(run)[slot.part :]
        if not parts or (run.kind == "numbers" and is_ambiguous(run)):
            return None
        adapted[slot.argument] = _read(parts[0], like=arguments[slot.argument])
        if adapted[slot.argument] is None:
            return None
        filled.append(parts[0])
    before, now = without(earlier, (slot.span for slot in slots)), without(request, filled)
    constants = _constants(arguments, slots)
    same = folded(before) == folded(now) and _verbatim(before, constants) == _verbatim(now, constants)
    return adapted if same else None


def _slots(request: str, arguments: Mapping[str, Any]) -> list[Slot]:
    mappings = [
        Slot(name, span, place, part)
        for place, part, span in _places(request)
        for name, value in arguments.items()
        if value is not None and _read(span, like=value) == value
    ]
    slots = [
        slot
        for slot in mappings
        if not any(other is not slot and _rivals(slot, other, arguments) for other in mappings)
        and not _may_be_coincidence(arguments[slot.argument])
    ]
    while True:  # a span that stops being a slot makes its argument a constant, which may rule out another
        fixed, constants = without(request, (slot.span for slot in slots)), _constants(arguments, slots)
        kept = [slot for slot in slots if not any(_may_derive(value, slot.span, fixed) for value in constants)]
        if kept == slots:
            return slots
        slots = kept


def _places(request: str) -> Iterator[tuple[int, int | None, Span]]:
    for place, span in enumerate(spans(request)):
        if span.kind != "numbers":
            yield place, None, span
        elif not is_ambiguous(span):
            yield place, None, span
            yield from ((place, part, number) for part, number in enumerate(numbers_of(span)))


def _rivals(one: Slot, other: Slot, arguments: Mapping[str, Any]) -> bool:
    """Two sheets of one workbook both come from its name."""
    overlap = one.span.start < other.span.end and other.span.start < one.span.end
    are_sheets = all(_sheet_of(arguments[slot.argument]) for slot in (one, other))
    return one.argument == other.argument or (overlap and not are_sheets)


def _read(span: Span, like: Any) -> Any:
    """The value of `span` in the type of `like`, or None if it has none."""
    if span.kind == "number":
        return _number(span.text, like)
    if span.kind == "numbers":
        if not isinstance(like, list) or not like or not all(type(item) in (int, float) for item in like):
            return None
        widest = 0.0 if float in map(type, like) else 0
        values = [_number(number.text, widest) for number in numbers_of(span)]
        return None if None in values else values
    if isinstance(like, list) and len(like) == 1 and span.kind == "path":
        return [span.text]
    if not isinstance(like, str):
        return None
    if span.kind == "date":
        return iso_date(span.text)
    text = span.text[1:-1] if span.kind == "quoted" else span.text
    if re.fullmatch(_DATE, like) and not re.fullmatch(_DATE, text):
        return None
    return None if "\\" in text else text + _sheet_of(like)  # a backslash may be meant as an escape


def _sheet_of(value: Any) -> str:
    """Next month's workbook has the same sheets."""
    found = re.search(r"(?i)\.(?:xls[xm]?|ods)(#.+)", value) if isinstance(value, str) else None
    return found[1] if found else ""


def _number(text: str, like: Any) -> int | float | str | None:
    if isinstance(like, str):
        return text if text.isdigit() else None
    if re.match(r"-?0\d", text):
        return None
    if isinstance(like, float):
        return float(text)
    return int(text) if type(like) is int and "." not in text else None


def _may_be_coincidence(value: Any) -> bool:
    """Zero is the same in every unit, and "between 1 and 2" gives [1, 2] whether it lists or spans them."""
    if isinstance(value, list) and not isinstance(value[0], str):
        return len(value) == 1 or (len(value) == 2 and value[1] - value[0] == 1)
    return bool(value == 0)


def _constants(arguments: Mapping[str, Any], slots: list[Slot]) -> list[str | float]:
    filled = {slot.argument for slot in slots}
    return list(_leaves([value for name, value in arguments.items() if name not in filled]))


def _leaves(value: Any) -> Iterator[str | float]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif type(value) in (str, int, float):
        yield value


def _may_derive(constant: str | float, span: Span, fixed: str) -> bool:
    """Whether `constant` may have been worked out from `span`, as an output's name is from its input's."""
    if _written(constant, fixed):
        return False
    return not isinstance(constant, str) or not span.kind.startswith("number") or bool(re.search(r"\d", constant))


def _written(value: str | float, text: str) -> bool:
    if isinstance(value, str):
        days = (iso_date(span.text) for span in spans(text) if span.kind == "date")
        return _letters(value) in _letters(text) or value in days
    counted = [number for number, word in enumerate(_COUNTING) if re.search(rf"\b{word}\b", text.lower())]
    digits = re.findall(r"\d{1,100}(?:\.\d+)?", f"{text} {text.replace(',', '')}")
    return abs(value) in [*counted, *(float(number) if "." in number else int(number) for number in digits)]


def _letters(text: str) -> str:
    return "".join(character for character in text.lower() if character.isalnum() or character == "\0")


def _from_the_clock(request: str, arguments: Mapping[str, Any]) -> bool:
    """Whether an argument that the request doesn't give may be a date or a time, or a part of one."""
    for value in _leaves(list(arguments.values())):
        if isinstance(value, str):
            is_a_time = bool(re.search(rf"{_DATE}|(?:19|2[01])\d\d|\d:\d\d", value))
        else:
            is_a_time = value % 1 == 0 and (0 < value <= 366 or 1900 <= value < 2200)
        if is_a_time and not _written(value, request):
            return True
    return False


def _verbatim(fixed: str, constants: list[str | float]) -> list[str]:
    """The places in `fixed`, exactly as typed, that a text argument was taken from."""
    taken = []
    for text in dict.fromkeys(value for value in constants if isinstance(value, str)):
        whole = re.findall(r"\s+".join(map(re.escape, text.split())), fixed, re.IGNORECASE) if text.strip() else []
        own = set(re.findall(r"\w+", text.lower()))
        taken += (
            whole
            if len(text) > 1 and whole
            else [word for word in re.findall(r"[^\W\d]+|\d+", fixed) if word.lower() in own]
        )
    return taken + [span.text for span in spans(fixed) if span.kind in ("quoted", "path", "url")]
