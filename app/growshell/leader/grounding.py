"""Holding a model's arguments to what the user wrote."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from growshell.data_manager.phrasings.spans import spans
from growshell.data_manager.search.words import stems
from growshell.leader.request import LAST_RESULT, Request
from growshell.runner.arguments.annotations import Type, parse_type
from growshell.runner.arguments.binding import Piped
from growshell_validators.signature import Parameter, Signature

_NUMERAL = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+")
_AMOUNT_IN_WORDS = re.compile(
    r"\d|[^\x00-\x7f]|\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w{3,5}ty|hundred"
    r"|thousand|[mb]illion|dozen|half|quarter|double|twice|triple|couple|pair|first|second|third|last|pi|an?"
    r"|today|tonight|tomorrow|yesterday|week\w*|fortnight|month\w*|year\w*|annual\w*|daily)\b",
    re.IGNORECASE,
)
_DAYS_FROM_TODAY = {"today": 0, "tomorrow": 1, "yesterday": -1}


def leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def where_written(leaf: object, text: str) -> list[tuple[int, int]]:
    """The places in `text` that spell out a value."""
    if isinstance(leaf, bool) or leaf is None or leaf == "":
        return []
    if isinstance(leaf, int | float):
        numerals = [*_NUMERAL.finditer(text), *re.finditer(r"(?<![\d.])\d+(?:\.\d+)?", text)]
        return [found.span() for found in numerals if _number(found[0]) == leaf]
    return [
        found.span() for found in re.finditer(rf"(?<![a-z0-9]){re.escape(str(leaf))}(?![a-z0-9])", text, re.IGNORECASE)
    ]


def _number(numeral: str) -> float:
    digits = numeral.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def is_written(value: object, text: str) -> bool:
    return all(where_written(leaf, text) for leaf in leaves(value))


def without_values(text: str, arguments: Mapping[str, object]) -> str:
    """`text` with `{name}` for one writing of each value, quoted ones first."""
    marks: dict[tuple[int, int], str] = {}
    for name, value in arguments.items():
        for leaf in leaves(value):
            places = sorted(where_written(leaf, text), key=lambda place: text[place[0] - 1 : place[0]] not in "'\"“‘")
            free = (place for place in places if not any(place[0] < end and start < place[1] for start, end in marks))
            if place := next(free, None):
                marks[place] = name
    text = text.translate(str.maketrans("{}", "()"))
    for (start, end), name in sorted(marks.items(), reverse=True):
        text = f"{text[:start]}{{{name}}}{text[end:]}"
    return text


def leftover(text: str, arguments: Mapping[str, object]) -> str:
    return re.sub(r"\{\w+\}", " ", without_values(text, arguments))


def grounded(signature: Signature, proposed: Mapping[str, Any], request: Request, about: str) -> dict[str, Any]:
    """The arguments as the user wrote them, less those that the model can only have made up.

    `about` says what the function does: a word of the request that it explains is no source for a value.
    """
    parameters = {parameter.name: parameter for parameter in signature.inputs}
    given = {
        name: _as_written(parse_type(parameters[name].annotation), value, request.text)
        for name, value in proposed.items()
        if name in parameters
        and value is not None
        and (value != "-" or request.piped or is_written("'-'", request.text.replace('"', "'")))
    }
    rest = leftover(request.text, given)
    unexplained = set(stems(rest)) - set(stems(f"{about} {signature}"))
    kept = {
        name: value
        for name, value in given.items()
        if _has_source(parameters[name], value, request, rest, bool(unexplained))
        or is_label(signature, name, value, given, request.text)
    }
    if request.piped and "-" not in kept.values():
        unsourced = [
            each for each in signature.inputs if each.name not in kept or not is_written(kept[each.name], request.text)
        ]
        takers = [
            each.name
            for each in unsourced
            if parse_type(each.annotation).kind in ("str", "list", "dict", "any", "path")
        ]
        kept |= dict.fromkeys(takers[:1], "-")
    return kept


def is_label(signature: Signature, name: str, value: object, given: Mapping[str, Any], text: str) -> bool:
    """Whether `value` is a category that a model inferred for a record, as it may "food" for "lunch"."""
    keeps_data = any(parameter.is_data for parameter in signature.parameters)
    beside_words = any(isinstance(other, str) and is_written(other, text) for other in given.values())
    return keeps_data and name == "category" and isinstance(value, str) and beside_words


def _as_written(wanted: Type, value: Any, text: str) -> Any:
    """Undo the liberties that models take: letter case, quotes, 0.15 for 15%, and a date for "today"."""
    if isinstance(value, list) and wanted.kind == "list":
        return [_as_written(wanted.items[0], item, text) for item in value]
    if wanted.kind in ("date", "datetime") and isinstance(value, str) and value not in text:
        near = {str(date.today() + timedelta(days)): word for word, days in _DAYS_FROM_TODAY.items()}
        return near.get(value, value)
    if isinstance(value, str) and wanted.kind == "str":
        quoted = [span.text[1:-1] for span in spans(text) if span.kind == "quoted"]
        alike = [each for each in quoted if value.strip("'\" ").casefold() == each.strip().casefold()]
        return alike[0] if alike and value not in quoted else value
    if type(value) in (int, float) and not is_written(value, text):
        percentages = map(_number, re.findall(r"(\d+(?:\.\d+)?) ?(?:%|percent|per cent)", text))
        value = next((each for each in percentages if abs(each / 100 - value) < 1e-12), value)
    return float(value) if wanted.kind == "float" and type(value) is int and abs(value) < 2**53 else value


def _has_source(parameter: Parameter, value: object, request: Request, rest: str, has_spare_words: bool) -> bool:
    wanted = parse_type(parameter.annotation)
    if (
        wanted.kind in ("bool", "literal", "date", "datetime")
        or wanted.is_path
        or (wanted.is_rows and isinstance(value, str))
    ):
        return True
    if value == "-":
        return True
    if isinstance(value, str) and value in request.values:
        return value != LAST_RESULT or not spans(rest)
    if is_written(value, f"{request.text}\n{request.words}"):
        return True
    if any(isinstance(leaf, str) for leaf in leaves(value)):
        # Where a quotation is left over, the model has garbled or replaced it.
        return has_spare_words and not any(span.kind == "quoted" and span.text.strip("'\" ") for span in spans(rest))
    return bool(_AMOUNT_IN_WORDS.search(re.sub(r"\ban? (?!(day|hour|minute))", "", rest)))


def with_data(given: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """The arguments with piped input and earlier results in their places."""

    def filled(value: object) -> object:
        if isinstance(value, list):
            return [filled(item) for item in value]
        if value == "-" and request.piped:
            return Piped(request.piped)
        return request.values.get(value, value) if isinstance(value, str) else value

    return {name: filled(value) for name, value in given.items()}


def without_defaults(signature: Signature, given: Mapping[str, Any], text: str) -> dict[str, Any]:
    defaults = {parameter.name: parameter.default for parameter in signature.inputs}
    return {
        name: value
        for name, value in given.items()
        if is_written(value, text) or defaults.get(name) not in (repr(value), repr(value).removesuffix(".0"))
    }


def is_replayable(given: Mapping[str, Any], request: Request) -> bool:
    """Whether the words will always mean this call: nothing came from the clock, the conversation or a fact."""
    values = [leaf for value in given.values() for leaf in leaves(value) if not isinstance(leaf, bool) and leaf != "-"]
    from_the_clock = any(str(leaf).lower() in (*_DAYS_FROM_TODAY, "now") for leaf in values)
    return not from_the_clock and all(where_written(leaf, request.text) for leaf in values)


def sources_in_words(given: Mapping[str, Any], request: Request) -> tuple[str, ...]:
    """A note for each argument that the request itself does not spell out."""
    notes = []
    for name, value in given.items():
        if value == "-" or isinstance(value, bool) or is_written(value, request.text):
            continue
        fact = next((fact for fact in request.facts if is_written(value, fact)), None)
        notes.append(f"Took {name} = {value!r:.200}" + (f' from what you told me: "{fact}"' if fact else "."))
    return tuple(notes)
