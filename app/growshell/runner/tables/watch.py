"""Seeing which columns a capability reads. This runs beside its code: in the sandbox, or in an exported script."""

import gc
import operator
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, NoReturn

IN_DOUBT = "It used a column that can be read in more than one way."
SEPARATOR = "\0"
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow", "and", "or", "xor")
_USES = (
    *("getattribute", "repr", "str", "format", "bytes", "fspath", "hash", "bool", "int", "float", "complex", "index"),
    *("round", "trunc", "floor", "ceil", "abs", "neg", "pos", "eq", "ne", "lt", "le", "gt", "ge"),
    *("len", "iter", "getitem", "contains"),
    *_ARITHMETIC,
    *(f"r{name}" for name in _ARITHMETIC),
)


class DoubtMet(BaseException):
    """Not an Exception, so that code which skips bad values does not skip this."""


class Tripwire:
    """A value in doubt. Code may carry it from row to row, but any use of it, `isinstance` included, stops the run."""

    __slots__ = ("key",)
    tell: Callable[[str], None] | None = None
    """Hears the first doubt's key, in case the code catches even DoubtMet."""

    is_set = False
    """Whether this process has any."""

    def __init__(self, key: str) -> None:
        self.key = key
        Tripwire.is_set = True


def _trip(wire: Tripwire, *_: object) -> NoReturn:
    if Tripwire.tell:
        tell, Tripwire.tell = Tripwire.tell, None
        tell(object.__getattribute__(wire, "key"))
    raise DoubtMet(IN_DOUBT)


for _use in _USES:
    setattr(Tripwire, f"__{_use}__", _trip)


class Lookups(NamedTuple):
    """The keys by which code looked into the rows of one argument."""

    read: set[str]
    absent: set[str]
    """Those that some row lacked."""
    tested: set[str]
    """Those that some row lacked when the code checked with `in`."""


def rows_from(names: Sequence[str], columns: Sequence[Sequence[object]]) -> list[dict[str, object]]:
    """A column of text may be one string, with SEPARATOR between its cells."""
    values = [column.split(SEPARATOR) if isinstance(column, str) else column for column in columns]
    # A copy of a dict that has the keys already is filled in half the time that a new one takes.
    rows = list(map(dict.copy, repeat(dict.fromkeys(names), len(values[0]) if values else 0)))
    for name, column in zip(names, values, strict=True):
        deque(map(operator.setitem, rows, repeat(name), column), maxlen=0)
    return rows


def holds_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def watch(rows: list[Any]) -> Lookups:
    """Replace each row by an equal one that records its lookups. Looking up a value in doubt uses it."""
    read, absent, tested = lookups = Lookups(set(), set(), set())
    has, fetch = dict.__contains__, dict.__getitem__

    class Watched(dict[str, Any]):
        __slots__ = ()

        def __getitem__(self, key: str) -> Any:
            read.add(key)
            value = fetch(self, key)
            return _trip(value) if type(value) is Tripwire else value

        def __missing__(self, key: str) -> NoReturn:
            absent.add(key)
            raise KeyError(key)

        def __contains__(self, key: Any) -> bool:
            found = has(self, key)
            (read if found else tested).add(key)
            return found

        def get(self, key: str, default: Any = None, /) -> Any:
            if has(self, key):
                return self[key]
            absent.add(key)
            return default

        def pop(self, key: str, /, *default: Any) -> Any:
            (read if has(self, key) else absent).add(key)
            return dict.pop(self, key, *default)

        def copy(self) -> "Watched":
            return Watched(self)

        def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
            return dict, (dict(self),)

    gc.disable()  # it would visit all the rows again and again as they are made
    for index, row in enumerate(rows):
        rows[index] = Watched(row)
    gc.enable()
    return lookups


def unwatched(value: object) -> object:
    """Rows that are returned as plain dicts again, which leave the sandbox much faster."""
    if type(value) is list:
        for index, item in enumerate(value):
            if type(item).__module__ == __name__ and isinstance(item, dict):
                value[index] = dict(item)
    return value


def as_names(lookups: Lookups) -> list[list[str]]:
    return [sorted(key for key in keys if type(key) is str) for keys in lookups]


def from_names(lists: object) -> Lookups:
    """The reverse of `as_names`, for what comes out of the sandbox and may be anything."""
    match lists:
        case [list(read), list(absent), list(tested)]:
            return Lookups(set(map(str, read)), set(map(str, absent)), set(map(str, tested)))
    return Lookups(set(), set(), set())


def can_be_watched(sources: Iterable[str]) -> bool:
    """YAML libraries write only a dict itself as a mapping, and none of its subclasses."""
    return not any(re.search(r"^\s*(import|from)\b.*yaml", source, re.MULTILINE) for source in sources)


def sees_past_tripwires(sources: Iterable[str]) -> bool:
    """A Tripwire cannot notice `type(value)`, nor `value is None` in a loop over a row's values."""
    for source in sources:
        if re.search(r"(?<![.\w])type\(|[(=]type[,)]", source):
            return True
        if re.search(r"\bis (not )?None", source) and re.search(
            r"\b(r|d|\w*row\w*|rec\w*|item|entry|line)(\[\w+\])?\.(values|items)\(", source
        ):
            return True
    return False
