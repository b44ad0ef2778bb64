"""Further inputs for a function, made from its types and from inputs already seen."""

import ast
import re
import string
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from random import Random

from growshell_validators.signature import Parameter, Signature
from growshell_validators.syntax import parsed

_MAX_ITEMS = 8
_MAX_TEXT = 200
_MAX_INTEGER = 10**6
_WORDS = ("river", "Stone", "a", "level", "quiet", "the", "Orange", "sky", "noon", "banana", "UP", "window", "it")
_PROSE = re.compile(r"[^\W\d_]+(?:[ ,.!?'\n]+[^\W\d_]+)*[.!?]?")
_NAME = re.compile(r"[A-Za-z%][\w%/-]{0,30}")
_EXAMPLES: Mapping[str, object] = {
    "int": 7,
    "float": 12.5,
    "bool": True,
    "str": "Quiet river, old stone",
    "date": date(2021, 3, 14),
    "datetime": datetime(2021, 3, 14, 9, 30),
}


def derive_inputs(
    signature: Signature, seen: Sequence[Mapping[str, object]], count: int, seed: int = 0
) -> list[dict[str, object]]:
    """Up to `count` new, distinct sets of arguments. They echo what was seen, so they are as private as it is."""
    parameters = signature.inputs
    if not parameters or any("Path" in parameter.annotation for parameter in parameters):
        return []
    required = {parameter.name for parameter in parameters if parameter.default is None}
    starts = [arguments for arguments in seen if required <= arguments.keys()] or _from_types(parameters)
    random = Random(seed)
    known = {repr(sorted(arguments.items())) for arguments in seen if _is_small(list(arguments.values()))}
    derived: list[dict[str, object]] = []
    for _ in range(count * 10 if starts else 0):
        arguments = _varied_call(parameters, starts, random)
        if (key := repr(sorted(arguments.items()))) not in known and len(derived) < count:
            known.add(key)
            derived.append(arguments)
    return derived


def _is_small(values: Sequence[object]) -> bool:
    return all(not isinstance(value, str | list | dict) or len(value) <= _MAX_TEXT for value in values)


def _is_vocabulary(items: Sequence[object]) -> bool:
    """Whether the items repeat so much that others may be invalid, as with bits or operators."""
    if all(isinstance(item, str) and len(item) <= _MAX_TEXT for item in items):
        return len(items) >= 3 * len(set(items))
    return len(items) >= _MAX_ITEMS and all(item in (0, 1) for item in items)


def _annotation(parameter: Parameter) -> ast.expr | None:
    tree = parsed(parameter.annotation)
    return tree.body[0].value if tree and tree.body and isinstance(tree.body[0], ast.Expr) else None


def _from_types(parameters: Sequence[Parameter]) -> list[Mapping[str, object]]:
    arguments = {one.name: _example(_annotation(one)) for one in parameters if one.default is None}
    return [] if None in arguments.values() else [arguments]


def _example(annotation: ast.expr | None) -> object:
    """A value of the type, or None where the type says too little, as with rows whose columns are unknown."""
    match annotation:
        case ast.Name(name) | ast.Attribute(attr=name):
            return [3, 1, 8] if name == "list" else _EXAMPLES.get(name)
        case ast.BinOp(left=inner) | ast.Subscript(ast.Name("Optional"), inner):
            return _example(inner)
        case ast.Subscript(ast.Name(name), inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if name == "Literal":
                return parts[0].value if isinstance(parts[0], ast.Constant) else None
            items = [_example(part) for part in parts if not isinstance(part, ast.Constant)]
            if not items or None in items:
                return None
            match name.lower():
                case "list" | "sequence":
                    return items * 3
                case "tuple":
                    return tuple(items)
                case "set" if isinstance(items[0], int | float | str):
                    return {items[0]}
    return None


def _choices(parameter: Parameter) -> list[object]:
    match _annotation(parameter):
        case ast.Subscript(ast.Name("Literal"), inner) | ast.BinOp(ast.Subscript(ast.Name("Literal"), inner)):
            return [node.value for node in ast.walk(inner) if isinstance(node, ast.Constant)]
    return []


def _varied_call(
    parameters: Sequence[Parameter], starts: Sequence[Mapping[str, object]], random: Random
) -> dict[str, object]:
    start = random.choice(starts)
    rows = [row for value in start.values() if isinstance(value, list) for row in value[:1] if isinstance(row, dict)]
    columns = {key for row in [*rows, *(value for value in start.values() if isinstance(value, dict))] for key in row}
    # Lists that were equally long may have to be, so all take the same new length.
    variation = _Variation(random, length=random.randint(2, _MAX_ITEMS - 1))
    arguments: dict[str, object] = {}
    for parameter in parameters:
        if parameter.name not in start:
            continue
        value = start[parameter.name]
        peers = [other[parameter.name] for other in starts if parameter.name in other]
        if choices := _choices(parameter):
            value = random.choice(choices)
        elif isinstance(value, str) and value in columns:
            pass
        elif isinstance(value, str) and arguments and _NAME.fullmatch(value):
            # After the first argument, a word is likely one of a few that the function knows, such as a unit.
            value = random.choice([peer for peer in peers if _is_small([peer])])
        elif len(start) == 1 or not _is_small([value]) or random.random() < 0.7:
            value = variation.of(value, peers, fractions="float" in parameter.annotation)
        if "sorted" in parameter.name and isinstance(value, list):
            with suppress(TypeError):
                value = sorted(value)
        arguments[parameter.name] = value
    return arguments | _dates_in_order(arguments, start)


def _dates_in_order(arguments: Mapping[str, object], start: Mapping[str, object]) -> dict[str, object]:
    """The dates, in the order that they had in `start`. Right candidates differ on a period that runs backwards."""
    before = {name: str(value) for name, value in start.items() if isinstance(value, date) and name in arguments}
    names = sorted(before, key=before.__getitem__)
    if len({type(arguments[name]) for name in names}) != 1:
        return {}
    return dict(zip(names, sorted((arguments[name] for name in names), key=str), strict=True))


class _Variation:
    """Makes a value like a given one. Its `peers` are the values seen in the same place."""

    def __init__(self, random: Random, length: int) -> None:
        self.random = random
        self.length = length

    def of(self, value: object, peers: Sequence[object], *, fractions: bool) -> object:
        match value:
            case bool():
                return self.random.random() < 0.5
            case int() | float():
                numbers = [peer for peer in peers if isinstance(peer, int | float) and abs(peer) <= _MAX_INTEGER]
                return self._number(numbers or [1000], fractions or any(isinstance(peer, float) for peer in peers))
            case str():
                return self._text(value[:_MAX_TEXT], [peer for peer in peers if isinstance(peer, str)])
            case date():
                with suppress(OverflowError):
                    return value + timedelta(self.random.randint(-400, 400), self.random.randrange(0, 86400, 60))
            case list() | set():
                items = self._items([peer for peer in peers if isinstance(peer, list | set)], fractions)
                return (
                    items if isinstance(value, list) else {item for item in items if not isinstance(item, list | dict)}
                )
            case tuple():
                alike = [peer for peer in peers if isinstance(peer, tuple) and len(peer) == len(value)]
                places = zip(value[:_MAX_TEXT], zip(*alike, strict=True), strict=False)
                return tuple(self.of(item, others, fractions=False) for item, others in places)
            case dict():
                rows = [peer for peer in peers if isinstance(peer, dict)]
                return {
                    key: self._field(item, [row[key] for row in rows if key in row], fractions)
                    for key, item in list(value.items())[:_MAX_TEXT]
                }
        return value

    def _field(self, value: object, column: Sequence[object], fractions: bool) -> object:
        """Text in a row is often a category, and has to repeat for grouping to show."""
        return self.random.choice(column) if isinstance(value, str) else self.of(value, column, fractions=fractions)

    def _items(self, lists: Sequence[list[object] | set[object]], fractions: bool) -> list[object]:
        pool = [item for one in lists for item in (one[:50] if isinstance(one, list) else sorted(one, key=repr)[:50])]
        if not pool:
            return []
        if _is_vocabulary(pool):
            return self.random.choices(pool, k=self.length)
        widths = [len(item) for item in pool if isinstance(item, list)]
        inner = _Variation(self.random, min(self.random.choice(widths), _MAX_ITEMS)) if widths else self
        items: list[object] = []
        for _ in range(self.length):
            repeat = items and self.random.random() < 0.15
            new = inner.of(self.random.choice(pool), pool, fractions=fractions)
            items.append(self.random.choice(items) if repeat else new)
        return items

    def _number(self, seen: Sequence[float], fractions: bool) -> float:
        low, high = min(seen), max(seen)
        if not fractions and low >= 1500 and high <= 2500:
            return self.random.choice([1900, 2000, 2100, *(self.random.randint(1950, 2050) for _ in range(6))])
        if fractions and low >= 0 and 0 < high < 1:
            return round(self.random.uniform(0.01, 0.99), 2)
        # Mostly near one seen value, so that small ones get their turn beside large ones.
        reach = max(abs(self.random.choice(seen)) * 1.5, 12)
        if len(set(seen)) >= _MAX_ITEMS:
            reach = min(reach, max(high, -low))
        floor = -reach if low < 0 else min(low, 1)
        if fractions:
            return round(self.random.uniform(floor, reach), self.random.choice([1, 2]))
        return self.random.randint(int(floor), int(reach))

    def _text(self, value: str, peers: Sequence[str]) -> str:
        with suppress(ValueError, OverflowError):
            if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
                return (date.fromisoformat(value) + timedelta(self.random.randint(-400, 400))).isoformat()
        if " " in value and _PROSE.fullmatch(value):
            return self._sentence(peers)
        if not value.isalpha():
            return self._same_shape(value or self.random.choice(peers)[:_MAX_TEXT], peers)
        if any(" " in peer for peer in peers) and self.random.random() < 0.5:
            return self._sentence(peers)
        # A single word may be one of a few that the function knows, or be made of a small alphabet.
        if self.random.random() < 0.3:
            return self.random.choice(peers)[:_MAX_TEXT]
        letters = [letter for peer in peers for letter in peer[:_MAX_TEXT] if letter.isalpha()]
        word = "".join(self.random.choices(letters, k=1 if len(value) == 1 else self.random.randint(2, len(value) + 1)))
        return word + word[-2::-1] if self.random.random() < 0.2 else word

    def _sentence(self, peers: Sequence[str]) -> str:
        words = [word for peer in peers for word in peer[:_MAX_TEXT].split()]
        plain = all(word.islower() for word in words)
        pool = words + [word.lower() if plain else word for word in _WORDS]
        separator = "\n" if any("\n" in peer for peer in peers) and self.random.random() < 0.5 else " "
        return separator.join(self.random.choices(pool, k=self.random.randint(2, 7)))

    def _same_shape(self, value: str, peers: Sequence[str]) -> str:
        """Changes digits, or else a few letters, and keeps the punctuation that gives the text its format."""
        if re.search(r"[0-9]", value):
            return re.sub(r"[0-9]{1,9}", lambda match: self._digits(match[0]), value)
        if not re.search(r"[a-z]", value):
            # Joining two keeps what a shuffle would break, such as the balance of brackets.
            return (" " if " " in value else "").join([value, self.random.choice(peers)[:_MAX_TEXT]])
        return re.sub(r"[a-z]+", lambda match: self._letters(match[0]), value)

    def _digits(self, digits: str) -> str:
        if set(digits) <= {"0", "1"} and len(digits) > 2:
            return digits[0] + "".join(self.random.choices("01", k=len(digits) - 1))
        # No larger than it was, so that an hour stays an hour and a month a month.
        number = int(digits)
        smaller = (
            self.random.randint(min(number, 1), number)
            if len(digits) != 4
            else max(number - self.random.randrange(30), 0)
        )
        return str(smaller).zfill(len(digits) if digits[0] == "0" or len(digits) == 2 else 1)

    def _letters(self, word: str) -> str:
        alphabet = "abcdef" if set(word) <= set("abcdef") else string.ascii_lowercase
        return "".join(self.random.choices(alphabet, k=len(word))) if self.random.random() < 0.4 else word
