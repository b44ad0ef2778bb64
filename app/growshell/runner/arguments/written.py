"""Whether a value stands in the user's own words."""

import re
from collections.abc import Iterator, Mapping

_GROUPED_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+")
_BARE_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)?")


def leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def is_written(value: object, text: str) -> bool:
    return all(_stands_in(leaf, text) for leaf in leaves(value))


def unwritten(arguments: Mapping[str, object], words: str) -> list[str]:
    """The texts and collections that the user did not write, and that may therefore be earlier results."""
    return [
        name
        for name, value in arguments.items()
        if isinstance(value, str | list | dict) and not is_written(value, words)
    ]


def _stands_in(leaf: object, text: str) -> bool:
    if isinstance(leaf, bool) or leaf is None or leaf == "":
        return False
    if isinstance(leaf, int | float):
        numerals = [*_GROUPED_NUMBER.findall(text), *_BARE_NUMBER.findall(text)]
        return leaf in map(_number, numerals)
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(str(leaf))}(?![a-z0-9])", text, re.IGNORECASE))


def _number(numeral: str) -> float:
    digits = numeral.replace(",", "")
    return float(digits) if "." in digits else int(digits)
