"""Values as tagged JSON, in which they leave the sandbox and are stored, and as the plain JSON that users see.

The guest imports this too, so it recognises classes by name and imports their modules only to rebuild a value.
"""

import json
import math
import os
import sys
from collections.abc import Container, Iterable, Mapping, Set
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from growshell.runner.frames import from_pandas

MAX_DEPTH = 80
MAX_INTEGER_BITS = 1_000_000
TAG = "\0"
_SCALARS = {str, int, float, bool, type(None)}
_TEXT_BITS = 14_000  # Python refuses to read or write an integer of over 4,300 decimal digits
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


class BadValue(ValueError):
    """A value that cannot leave the sandbox, or bytes that are not an encoded value."""


def encode(value: object) -> bytes:
    """Iterators become lists; dataclasses, enums and named tuples become plain values."""
    if 0 < sys.get_int_max_str_digits() <= sys.int_info.default_max_str_digits:
        tagged = _tagged(value, 0)
        try:
            return _dumps(tagged)
        except ValueError:  # a huge integer among plain rows, which are not inspected one by one
            return _dumps(_with_huge_integers_tagged(tagged))
    return _dumps(_with_huge_integers_tagged(_tagged(value, 0)))


def decode(encoded: bytes) -> Any:
    """The bytes are untrusted: whatever is wrong with them is a BadValue."""
    _check_nesting(encoded)
    try:
        return from_json(encoded.decode("ascii"))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise BadValue(f"the value is malformed ({error})") from error


def from_json(text: str) -> Any:
    """The value of tagged JSON that is trusted."""
    return json.loads(text, object_hook=_untagged if '"\\u0000"' in text else None)


def to_stored(value: object) -> Any:
    """Strict JSON, with a tag for each value that JSON lacks. Equal values give equal JSON."""
    return json.loads(encode(value), parse_constant=lambda name: {TAG: ["float", name]})


def from_stored(stored: Any) -> Any:
    """A copy, with each tag turned back into its value."""
    if type(stored) is list:
        return [from_stored(item) for item in stored]
    if type(stored) is dict:
        if TAG in stored and stored[TAG][0] == "date":
            return _date(stored[TAG][1])
        return _untagged({key: item if type(item) in _SCALARS else from_stored(item) for key, item in stored.items()})
    return stored


def plain(value: Any) -> Any:
    """Strict JSON: dates in ISO form, sets as sorted lists, bytes as text or else base64, other oddities as text."""
    kind: type = type(value)
    if kind in _SCALARS:
        if kind is float and not math.isfinite(value):
            return str(value)
        if kind is int and value.bit_length() > _TEXT_BITS:
            from decimal import Decimal

            return str(Decimal(value))
        return value
    if kind is dict:
        return {key if type(key) is str else _plain_key(key, value): plain(item) for key, item in value.items()}
    if kind in (list, tuple):
        return [plain(item) for item in value]
    if kind in (set, frozenset):
        return sorted(map(plain, value), key=lambda item: (0, item) if type(item) in (int, float) else (1, str(item)))
    if kind is bytes:
        try:
            return value.decode()
        except UnicodeDecodeError:
            from binascii import b2a_base64

            return b2a_base64(value, newline=False).decode()
    names = _ancestry(kind)
    if kind.__name__ == "NaTType":
        return None
    if names & {"datetime.date", "datetime.time"}:
        return value.isoformat()
    if "decimal.Decimal" in names:
        return float(value) if value.is_finite() and kind(repr(float(value))) == value else str(value)
    if names & {"datetime.timedelta", "fractions.Fraction", "builtins.complex"} or isinstance(value, os.PathLike):
        return str(value)
    return plain(_simpler(value))


def _plain_key(key: object, others: Container[object]) -> str:
    shown = plain(key)
    text = shown if isinstance(shown, str) else json.dumps(shown, ensure_ascii=False)
    return f"{text} ({type(key).__name__})" if text != key and text in others else text


def _dumps(tagged: object) -> bytes:
    return json.dumps(tagged, separators=(",", ":"), check_circular=False).encode()


@cache
def _ancestry(kind: type) -> frozenset[str]:
    return frozenset(f"{parent.__module__}.{parent.__name__}" for parent in kind.__mro__)


def _tagged(value: Any, depth: int) -> Any:
    kind: type = type(value)
    if kind in _SCALARS:
        return value
    if depth >= MAX_DEPTH:
        raise BadValue(f"the value contains itself, or is nested more than {MAX_DEPTH} deep")
    depth += 1
    if kind is list:
        return value if _is_flat(value) else [_tagged(item, depth) for item in value]
    # A stored row and a date would come to the same below, but there may be many thousands of them.
    if kind.__name__ == "date" and kind.__module__ == "datetime":
        return {TAG: ["date", value.isoformat()]}
    if kind is dict or (kind.__module__ == "tinydb.table" and isinstance(value, dict)):
        if TAG not in value and set(map(type, value)) <= {str}:
            return {key: item if type(item) in _SCALARS else _tagged(item, depth) for key, item in value.items()}
        return {TAG: ["dict", *(_tagged(part, depth) for pair in value.items() for part in pair)]}
    if kind in (tuple, set, frozenset):
        items = [_tagged(item, depth) for item in value]
        if kind is not tuple:
            items.sort(key=lambda item: repr(_with_huge_integers_tagged(item)))
        return {TAG: [kind.__name__, *items]}
    if leaf := _leaf(value):
        return {TAG: leaf}
    return _tagged(_simpler(value), depth)


def _is_flat(items: list[Any]) -> bool:
    """Whether these are scalars, or rows of them. No Python code runs for each item."""
    kinds = set(map(type, items))
    if kinds == {dict}:
        keys = set(chain.from_iterable(items))
        if TAG in keys or not set(map(type, keys)) <= {str}:
            return False
        kinds = set(map(type, chain.from_iterable(map(dict.values, items))))
    return kinds <= _SCALARS


def _with_huge_integers_tagged(tagged: Any) -> Any:
    if type(tagged) is list:
        return list(map(_with_huge_integers_tagged, tagged))
    if type(tagged) is dict:
        return dict(zip(tagged, map(_with_huge_integers_tagged, tagged.values()), strict=True))
    if type(tagged) is int and tagged.bit_length() > _TEXT_BITS:
        return {TAG: ["int", hex(_bounded(tagged))]}
    return tagged


def _bounded(number: int) -> int:
    if number.bit_length() > MAX_INTEGER_BITS:
        raise BadValue(f"an integer has more than {MAX_INTEGER_BITS:,} bits")
    return number


def _leaf(value: Any) -> list[object] | None:
    kind: type = type(value)
    names = _ancestry(kind)
    if "enum.Enum" in names or kind.__name__ == "NaTType":  # pandas' missing date claims to be a datetime
        return None
    if "datetime.datetime" in names and getattr(value.tzinfo, "key", None):
        return ["datetime", value.isoformat(), value.tzinfo.key]
    for name in ("datetime", "date", "time"):
        if f"datetime.{name}" in names:
            return [name, value.isoformat()]
    if "datetime.timedelta" in names:
        return ["timedelta", value.days, value.seconds, value.microseconds]
    if "decimal.Decimal" in names:
        return ["decimal", str(value)]
    if "fractions.Fraction" in names:
        return ["fraction", value.numerator, value.denominator]
    if isinstance(value, complex):
        return ["complex", float(value.real), float(value.imag)]
    if isinstance(value, bytes | bytearray | memoryview):
        from binascii import b2a_base64

        return ["bytes", b2a_base64(bytes(value), newline=False).decode()]
    if isinstance(value, os.PathLike):
        return ["path", os.fsdecode(value)]
    return None


def _simpler(value: Any) -> object:
    """The built-in value that stands for an instance of some other class."""
    kind: type = type(value)
    names = _ancestry(kind)
    if "enum.Enum" in names:
        return value.value
    if hasattr(kind, "__dataclass_fields__"):
        from dataclasses import fields

        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, tuple):
        return value._asdict() if hasattr(value, "_asdict") else tuple(value)
    if isinstance(value, str):
        return str.__str__(value)
    for builtin in (int, float):
        if isinstance(value, builtin):
            return builtin(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if kind.__module__.partition(".")[0] == "pandas":
        return from_pandas(value)
    if hasattr(kind, "tolist"):
        dtype = str(getattr(value, "dtype", ""))
        if dtype in ("datetime64[ns]", "timedelta64[ns]"):  # numpy would give bare counts of nanoseconds
            return value.astype(dtype.replace("[ns]", "[us]")).tolist()
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Set) and not kind.__name__.startswith(("dict_", "odict_")):
        return set(value)
    if any(name.startswith(("uuid.", "ipaddress.", "zoneinfo.")) for name in names):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, type):
        return list(value)
    raise BadValue(f"a {kind.__name__} object is not plain data: return text, numbers, dates, lists or dicts")


def _untagged(entry: dict[str, Any]) -> object:
    if TAG not in entry:
        return entry
    tag, *parts = entry[TAG]
    match tag, parts:
        case "date", [str(text)]:
            return _date(text)
        case "tuple", _:
            return tuple(parts)
        case "set", _:
            return set(map(_hashable, parts))
        case "frozenset", _:
            return frozenset(map(_hashable, parts))
        case "dict", _:
            return dict(zip(map(_hashable, parts[::2]), parts[1::2], strict=True))
        case "int", [str(digits)]:
            return _bounded(int(digits, 16))
        case "float", [str(name)]:
            return float(name)
        case "datetime", [str(text), str(zone)]:
            return _in_zone(text, zone)
        case "complex", [float(real), float(imaginary)]:
            return complex(real, imaginary)
        case "datetime" | "time", [str(text)]:
            import datetime

            return getattr(datetime, tag).fromisoformat(text)
        case "timedelta", [int(days), int(seconds), int(microseconds)]:
            from datetime import timedelta

            return timedelta(days, seconds, microseconds)
        case "decimal", [str(text)]:
            from decimal import Decimal

            return Decimal("NaN" if "sNaN" in text else text)  # a signalling NaN raises when it is compared
        case "fraction", [int(numerator), int(denominator)]:
            from fractions import Fraction

            return Fraction(numerator, denominator)
        case "bytes", [str(text)]:
            from binascii import a2b_base64

            return a2b_base64(text)
        case "path", [str(text)]:
            from pathlib import Path

            return Path(text)
    raise BadValue("an unknown tag")


@lru_cache(maxsize=4096)
def _date(text: str) -> object:
    from datetime import date

    return date.fromisoformat(text)


def _in_zone(text: str, zone: str) -> object:
    """The moment keeps its bare offset where the zone is unknown here, or would now show another time."""
    from datetime import datetime
    from zoneinfo import ZoneInfo

    moment = datetime.fromisoformat(text)
    try:
        readings = [moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1)]
    except (KeyError, OSError):
        return moment
    return next((each for each in readings if each.utcoffset() == moment.utcoffset()), moment)


def _hashable(key: object) -> object:
    """A named tuple or frozen dataclass arrives as a dict, which cannot be a key or a member of a set."""
    if isinstance(key, dict):
        return tuple(map(_hashable, key.values()))
    return tuple(map(_hashable, key)) if isinstance(key, list | tuple) else key


def _check_nesting(encoded: bytes) -> None:
    marks = encoded.replace(b"\\\\", b"").replace(b'\\"', b"").translate(bytes.maketrans(b"{}", b"[]"), _NOT_STRUCTURE)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    for _ in range(2 * MAX_DEPTH + 8):  # a tagged container takes two levels
        brackets = brackets.replace(b"[]", b"")
    if brackets:
        raise BadValue("the value is malformed or nested too deep")
