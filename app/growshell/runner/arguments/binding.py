"""From command-line options, or JSON, to the typed arguments of a function."""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.arguments.annotations import Type, parse_type
from growshell.runner.arguments.conversion import Piped, Word, convert, table_sources
from growshell_validators.signature import Parameter, Signature

if TYPE_CHECKING:
    from growshell.runner.tables.rows import Reader

__all__ = ["Piped", "bind", "missing", "option_of", "parse_options", "paths_in", "tables_in", "usage", "with_defaults"]

NEW_NAME = r"new(_.*)?"
PLACEHOLDERS = {
    "str": "TEXT",
    "int": "INTEGER",
    "float": "NUMBER",
    "bool": "true|false",
    "dict": "JSON",
    "any": "VALUE",
}


def option_of(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")


def usage(signature: Signature) -> str:
    """The options on one line, such as `--rows TABLE [--column TEXT]`."""
    words = []
    for parameter in signature.inputs:
        word = f"{option_of(parameter.name)} {_placeholder(parse_type(parameter.annotation))}"
        words.append(word if parameter.default is None else f"[{word}]")
    return " ".join(words)


def _placeholder(wanted: Type) -> str:
    if wanted.is_rows:
        return "TABLE"
    if wanted.kind in ("literal", "union"):
        return "|".join([*map(str, wanted.choices), *map(_placeholder, wanted.items)])
    if wanted.kind in ("list", "set", "tuple"):
        return "JSON" if wanted.fixed or wanted.items[0].is_collection else _placeholder(wanted.items[0]) + "..."
    return PLACEHOLDERS.get(wanted.kind, wanted.kind.upper())


def _refusal(signature: Signature, problems: Iterable[str]) -> BadInput:
    lines = [problem if problem.endswith((".", "?")) else problem + "." for problem in problems]
    return BadInput("\n".join([*lines, f"{signature.name} takes {usage(signature) or 'no options'}"]))


def _unknown(option: str, signature: Signature) -> str:
    from difflib import get_close_matches

    if option in ("--json", "--yes", "--format", "--timeout", "--home"):
        return f"There is no option {option}. If growshell's own is meant, put it before the capability's name."
    near = get_close_matches(option, [option_of(parameter.name) for parameter in signature.inputs], 1, 0.7)
    return f"There is no option {option}." + (f" Did you mean {near[0]}?" if near else "")


def parse_options(signature: Signature, words: Sequence[str], stdin: Callable[[], bytes]) -> dict[str, object]:
    """Raw values for `bind`. A collection's option may be repeated, or followed by several values as a glob's are."""
    parameters = {option_of(parameter.name): parameter for parameter in signature.inputs}
    given, problems = _group(words, signature)
    if sum(values.count(None) for values in given.values()) > 1:
        problems.append("Standard input (-) can be given only once")
    for option, values in given.items():
        if option not in parameters:
            problems.append(_unknown(option, signature))
            continue
        wanted = parse_type(parameters[option].annotation)
        if not values and wanted.kind != "bool":
            problems.append(f"{option} needs a value")
        elif len(values) > 1 and not wanted.is_collection:
            problems.append(f"{option} takes one value and got {len(values)}. Put quotes around a value with spaces")
        elif len(values) > 1 and None in values and not wanted.is_rows:
            problems.append(f"{option} takes standard input (-) or other values, not both")
    if problems:
        raise _refusal(signature, problems)
    raw: dict[str, object] = {}
    for option, values in given.items():
        read = [Piped(stdin()) if value is None else Word(value) for value in values or ["true"]]
        raw[parameters[option].name] = read if len(read) > 1 else read[0]
    return raw


def _group(words: Sequence[str], signature: Signature) -> tuple[dict[str, list[str | None]], list[str]]:
    """The values after each option, with None for standard input, and the problems met."""
    given: dict[str, list[str | None]] = {}
    problems = []
    values = None
    for word in words:
        if found := re.fullmatch(r"--([^\W\d][\w-]*)(?:=(.*))?", word, re.DOTALL):
            values = given.setdefault(option_of(found[1]), [])
            if found[2] is not None:
                values.append(None if found[2] == "-" else found[2])
        elif values is None:
            example = f", as in {option_of(signature.inputs[0].name)} VALUE" if signature.inputs else ""
            problems.append(f"{word!r} must follow an option{example}")
        else:
            values.append(None if word == "-" else word)
    return given, problems


def missing(signature: Signature, raw: Mapping[str, object]) -> tuple[Parameter, ...]:
    """The required parameters that have no value."""
    return tuple(p for p in signature.inputs if p.default is None and not _is_given(p, raw))


def _is_given(parameter: Parameter, raw: Mapping[str, object]) -> bool:
    """A null counts only where the type allows one: models and clients send it for what they leave out."""
    if raw.get(parameter.name) is not None:
        return True
    wanted = parse_type(parameter.annotation)
    return parameter.name in raw and (wanted.optional or wanted.kind == "any")


def bind(
    signature: Signature,
    raw: Mapping[str, object],
    home: Home | None = None,
    read: "Reader | None" = None,
    no_columns: Collection[str] = (),
) -> dict[str, object]:
    """Typed values, or one BadInput with every problem. A parameter left to its default gets no entry.

    `read` reads each table. `no_columns` are the parameters that are known not to name a column.
    """
    names = {parameter.name for parameter in signature.inputs}
    problems = [_unknown(option_of(name), signature) for name in raw if name not in names]
    problems += [f"{option_of(parameter.name)} is missing" for parameter in missing(signature, raw)]
    arguments: dict[str, object] = {}
    for parameter in signature.inputs:
        if not _is_given(parameter, raw):
            continue
        wanted, value = parse_type(parameter.annotation), raw[parameter.name]
        try:
            arguments[parameter.name] = convert(wanted, value, home, read)
        except BadInput as problem:
            problems.append(f"{option_of(parameter.name)}: {problem}")
    if problems:
        raise _refusal(signature, problems)
    return arguments | _columns_named(signature, arguments, no_columns)


def with_defaults(signature: Signature, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {parameter.name: arguments.get(parameter.name, _default(parameter)) for parameter in signature.inputs}


def _names_in(table: Any) -> Iterable[str]:
    """The receipts of rows that were read spare a look at each of them."""
    if hasattr(table, "receipts"):
        return chain.from_iterable(receipt.columns for receipt in table.receipts if receipt.size)
    return chain.from_iterable(table)


def _columns_named(
    signature: Signature, arguments: Mapping[str, Any], no_columns: Collection[str]
) -> dict[str, object]:
    """Text arguments, defaults included, that name a column in another letter case or spacing, respelled."""
    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}
    tables: list[Any] = [arguments.get(name) or () for name, wanted in types.items() if wanted.is_rows]
    columns = {name for table in tables for name in _names_in(table)}
    if not columns:
        return {}
    values = with_defaults(signature, arguments)
    # With `--old "Unit Price" --new unit_price`, the second spelling is meant to differ.
    taken = {value for name, value in values.items() if types[name].kind == "str" and value in columns}

    def respell(text: object) -> object:
        if not isinstance(text, str) or text in columns or not _folded(text):
            return text
        alike = [column for column in columns - taken if _folded(column) == _folded(text)]
        if len(alike) != 1 or any(text in row.values() for table in tables for row in table):
            return text
        return alike[0]

    respelled: dict[str, object] = {}
    for name, value in values.items():
        wanted = types[name]
        if name in no_columns or re.fullmatch(NEW_NAME, name):
            continue
        if wanted.kind == "str" and (column := respell(value)) != value:
            respelled[name] = column
        elif wanted.kind == "list" and wanted.items[0].kind == "str" and isinstance(value, list):
            respelled[name] = [respell(item) for item in value]
    return respelled


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _default(parameter: Parameter) -> object:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(parameter.default or "None")
    return None


def paths_in(arguments: Mapping[str, object]) -> list[Path]:
    """Every path among typed arguments, once each."""
    return list(dict.fromkeys(_paths(arguments.values())))


def _paths(values: Iterable[object]) -> Iterable[Path]:
    for value in values:
        if isinstance(value, Path):
            yield value
        elif isinstance(value, dict):
            yield from _paths([*value, *value.values()])
        elif isinstance(value, tuple | set) or type(value) is list:  # the rows of a file hold no paths
            yield from _paths(value)


def tables_in(signature: Signature, raw: Mapping[str, object]) -> list[Path]:
    """The files that `bind` would read into rows, so that approval can come first."""
    values = [raw[p.name] for p in signature.inputs if raw.get(p.name) and parse_type(p.annotation).is_rows]
    return [source for source in table_sources(values) if isinstance(source, Path)]
