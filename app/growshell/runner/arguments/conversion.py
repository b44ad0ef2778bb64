"""One raw value becomes one typed value, or a BadInput that says why it cannot."""

import json
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.arguments.annotations import Type
from growshell.runner.arguments.dates import read_date

if TYPE_CHECKING:
    from growshell.runner.tables.doubts import Answers
    from growshell.runner.tables.rows import Reader, Rows, Table

RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


class Piped(NamedTuple):
    """Standard input."""

    content: bytes

    @property
    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise BadInput("Standard input is not UTF-8 text. Convert it, or give the file's path.") from error


class Word(str):
    """Text from a command line, which unlike a JSON string may stand for a value of any type."""


def convert(wanted: Type, value: object, home: Home | None, read: "Reader | None" = None) -> object:
    if value is None and (wanted.optional or wanted.kind == "any"):
        return None
    if wanted.kind == "union":
        return _first_that_fits(wanted, value, home)
    if wanted.optional and wanted.kind != "str" and isinstance(value, Word) and value == "null":
        return None
    if wanted.is_rows:
        return _rows(value, home, read)
    if isinstance(value, Piped):
        value = _unpiped(wanted, value.text)
    if wanted.kind == "literal":
        return _choice(wanted.choices, value)
    if wanted.kind == "dict":
        key, item = wanted.items
        return {convert(key, name, home): convert(item, entry, home) for name, entry in _entries(value).items()}
    return _collection(wanted, value, home) if wanted.is_collection else SCALARS[wanted.kind](value)


def _unfit(value: object, wanted: str) -> BadInput:
    shown = repr(value)
    return BadInput(f"{shown[:60]}{'…' * (len(shown) > 60)} is not {wanted}")


def _unpiped(wanted: Type, text: str) -> object:
    if wanted.kind == "str":
        return text
    if not wanted.is_collection:
        return Word(text if wanted.kind == "any" else text.strip())
    with suppress(BadInput):
        if isinstance(parsed := _json(text), list | dict):
            return parsed
    if wanted.items[0].kind == "str" and wanted.kind != "dict":
        return re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")) if text else []
    words = text.split() if wanted.items[0].kind in ("int", "float") else text.splitlines()
    return [Word(word) for word in words if word.strip()]


def _first_that_fits(wanted: Type, value: object, home: Home | None) -> object:
    """Text fits anything, so it is tried last, unless the value came as a JSON string."""
    if wanted.optional and isinstance(value, Word) and value == "null":
        return None
    order = ["path", "str"] if type(value) is str else []
    order += ["int", "float", "bool", "literal", "date", "datetime", "path", "str", "list", "tuple", "set", "dict"]
    if isinstance(value, Word) and value.startswith(("[", "{")):
        order = ["dict", "list", "tuple", "set", *order]
    if isinstance(value, bool | float):
        order.insert(0, type(value).__name__)
    problems = []
    for member in sorted(wanted.items, key=lambda member: [*order, "any"].index(member.kind)):
        try:
            return convert(member, value, home)
        except BadInput as problem:
            problems.append(str(problem))
    raise BadInput(", and ".join(problems))


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _unfit(text, f"valid JSON ({error})") from error


def _anything(value: object) -> object:
    if not isinstance(value, Word):
        return value
    with suppress(BadInput):
        return _json(value)
    return str(value)


def _nothing(value: object) -> None:
    raise _unfit(value, "null")


def _text(value: object) -> str:
    if isinstance(value, str) or type(value) in (int, float):
        return str(value)
    raise _unfit(value, "text")


def _float(value: object) -> float:
    if type(value) in (int, float) or (isinstance(value, str) and re.fullmatch(NUMBER, value.strip())):
        with suppress(ValueError):
            if math.isfinite(number := float(str(value))):
                return number
    raise _unfit(value, "a number such as 1234.5")


def _int(value: object) -> int:
    if type(value) is int:
        return value
    with suppress(BadInput, ValueError):
        if isinstance(value, str) and re.fullmatch(r"[+-]?\d+", value.strip()):
            return int(value)
        if (number := _float(value)).is_integer() and abs(number) < 2**53:
            return int(number)
    raise _unfit(value, "a whole number")


def _bool(value: object) -> bool:
    if isinstance(value, bool | str) and (word := str(value).strip().lower()) in TRUTHS:
        return TRUTHS[word]
    raise _unfit(value, "true or false")


def _choice(choices: tuple[object, ...], value: object) -> object:
    for spell in (str, lambda choice: str(choice).casefold()):
        if len(found := [choice for choice in choices if spell(choice) == spell(value)]) == 1:
            return found[0]
    raise _unfit(value, "one of " + ", ".join(map(str, choices)))


def _moment(value: object) -> date:
    if isinstance(value, date):
        return value
    text = value.strip().lower() if isinstance(value, str) else ""
    if text in RELATIVE_DAYS:
        return date.today() + timedelta(RELATIVE_DAYS[text])
    readings = sorted({reading for reading in read_date(text) if reading})
    if len(readings) > 1:
        raise BadInput(f"{value!r} could be {readings[0]} or {readings[1]}: write the one you mean that way")
    if not readings:
        raise _unfit(value, "a date such as 2024-03-31, or today, tomorrow or yesterday")
    return readings[0]


def _date(value: object) -> date:
    moment = date.today() if value == "now" else _moment(value)
    if not isinstance(moment, datetime):
        return moment
    if moment.time() != time():
        raise _unfit(value, "a date without a time")
    return moment.date()


def _datetime(value: object) -> datetime:
    moment = datetime.now() if value == "now" else _moment(value)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def expand(value: object) -> list[Path]:
    """The absolute paths that a name or a glob stands for. A name that exists is never taken for a glob."""
    if not isinstance(value, str | Path) or not str(value) or "\0" in str(value):
        raise _unfit(value, "a path")
    if isinstance(value, Path) and value.is_absolute():
        return [value]
    name = os.path.expanduser(value)
    if not os.path.lexists(name):
        if name.lower() == "here":
            return [Path.cwd()]
        if re.search(r"[*?[]", name):
            # A link that a pattern happens to match is not followed: the user did not name its target.
            if found := _matches(name):
                return [Path(os.path.normpath(path.parent.resolve() / path.name)) for path in found]
            if re.search(r"[*?]", name):
                raise BadInput(f"nothing matches {str(value)!r}")
    return [Path(os.path.realpath(name))]


def _matches(pattern: str) -> list[Path]:
    """The folders at its start that exist are names. Other brackets are names too, if as a set they match nothing."""
    import glob

    folder = os.path.dirname(pattern)
    while folder and not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    start, rest = glob.escape(folder), pattern[len(folder) :]
    found = glob.glob(start + rest, recursive=True) or glob.glob(start + rest.replace("[", "[[]"), recursive=True)
    return sorted(map(Path, found))


def _path(value: object) -> Path:
    paths = expand(value)
    if len(paths) > 1:
        raise BadInput(f"{value!r} matches {len(paths)} paths, and only one is wanted")
    return paths[0]


def _entries(value: object) -> dict[object, object]:
    if isinstance(value, dict):
        return value
    entries: dict[object, object] = {}
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, str) and part.lstrip().startswith("{"):
            entries |= _json(part)
        elif isinstance(part, str) and "=" in part:
            key, _, entry = part.partition("=")
            entries[key] = Word(entry)
        else:
            raise _unfit(part, 'a JSON object such as {"key": 1}, or KEY=VALUE')
    return entries


def _items(wanted: Type, value: object) -> list[object]:
    if isinstance(value, list | tuple | set):
        return list(value)
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            return list(_json(value))
        except BadInput:
            if not wanted.is_path:  # "[draft] notes.txt" is a name
                raise
    return [value]


def _collection(wanted: Type, value: object, home: Home | None) -> object:
    items = _items(wanted, value)
    if wanted.fixed:
        if len(items) != len(wanted.items):
            raise _unfit(value, f"a list of {len(wanted.items)} values")
        return tuple(convert(kind, item, home) for kind, item in zip(wanted.items, items, strict=True))
    if wanted.items[0].kind == "path":
        typed: list[object] = list(dict.fromkeys(path for item in items for path in expand(item)))
    else:
        typed = [convert(wanted.items[0], item, home) for item in items]
    if wanted.kind != "set":
        return typed if wanted.kind == "list" else tuple(typed)
    try:
        return set(typed)
    except TypeError as error:
        raise _unfit(value, "a set of plain values") from error


def table_sources(value: object) -> list[Path | Piped | dict[str, object]]:
    """Where the rows of a rows argument come from, in order. Nothing is read yet."""
    if isinstance(value, Piped | dict):
        return [value]
    if isinstance(value, list | tuple):
        return [source for part in value for source in table_sources(part)]
    if isinstance(value, str) and re.match(r'\s*(\[\s*[]{["]|\{)', value) and not os.path.lexists(value):
        return table_sources(_json(value))
    if not isinstance(value, str | Path):
        raise _unfit(value, "a row, or the path of a table")
    return list(expand(value))


def _rows(value: object, home: Home | None, read: "Reader | None") -> object:
    """Rows that were read from a table carry its receipt. By default, only the answers remembered in `home` count."""
    sources = table_sources(value)
    given = [source for source in sources if isinstance(source, dict)]
    if len(given) == len(sources):
        return given
    from growshell.runner.tables import read_table
    from growshell.runner.tables.rows import given_rows, join

    tables: list[Rows | Table] = []
    for source in sources:
        if isinstance(source, Path) and home and source.resolve().is_relative_to(home.root):
            raise BadInput(f"{source} is inside growshell's home, which no capability may read. Copy it elsewhere")
        if isinstance(source, dict):
            tables.append(given_rows([source]))
        else:
            content = source.content if isinstance(source, Piped) else source
            tables.append(read(content) if read else read_table(content, _remembered_in(home)))
    return join(tables)


def _remembered_in(home: Home | None) -> "Answers":
    if home is None:
        return lambda doubt: None
    from growshell.data_manager.state.table_answers import remembered_answer

    return lambda doubt: remembered_answer(home, doubt.key, doubt.readings)


SCALARS: dict[str, Callable[[object], object]] = {
    "any": _anything,
    "none": _nothing,
    "str": _text,
    "int": _int,
    "float": _float,
    "bool": _bool,
    "date": _date,
    "datetime": _datetime,
    "path": _path,
}
