"""Describing files, results and failures to a model. A shape holds no content, so any model may be told it."""

import json
import os
import re
import shlex
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from growshell.data_manager.state.conversations import Turn
from growshell.errors import GrowshellError
from growshell.generator.inputs import columns_in_words, is_rows, start_of_file
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.conversion import convert
from growshell.runner.arguments.written import is_written
from growshell.runner.functions import functions_of
from growshell.runner.tables import file_kind
from growshell.runner.values import plain
from growshell.shell import Shell

_MOST_PATHS = 4
_MOST_ENTRIES = 2_000
_LARGEST_TABLE_READ = 2_000_000
_ROWS_SHOWN = 20
_TABLES = (".csv", ".tsv", ".xlsx", ".ods", ".json", ".jsonl")


def named_paths(shell: Shell, text: str) -> dict[str, Path]:
    """The files and folders that exist and that the text names, as it names them."""
    words = text.split()
    with suppress(ValueError):
        words += shlex.split(text)
    found = {}
    for word in words:
        name = word.strip("'\"`,;:?!()").removesuffix(".")
        path = Path(os.path.expanduser(name))
        if re.search(r"\w", name) and os.path.exists(path) and not is_closed(shell, path):
            found[name] = path
    return dict(islice(found.items(), _MOST_PATHS))


def shape_of_path(path: Path) -> str:
    try:
        if path.is_dir():
            kinds = Counter(file_kind(child) for child in islice(path.iterdir(), _MOST_ENTRIES))
            listed = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common(8))
            return f"a folder with {listed or 'nothing in it'}"
        rows = _rows_in(path)
        return shape_of_value(rows) if rows else f"a {file_kind(path)} of {path.stat().st_size:,} bytes"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def content_of_path(path: Path, characters: int) -> str:
    if path.is_dir():
        children = sorted(islice(path.iterdir(), _MOST_ENTRIES))
        return "\n".join(f"{child.name}/" if child.is_dir() else child.name for child in children)
    if not path.is_file():
        return ""
    text = start_of_file(path, characters + 1)
    return text or "\n".join(as_json(row) for row in _rows_in(path)[:_ROWS_SHOWN])


def shape_of_value(value: object) -> str:
    if isinstance(value, list) and is_rows(value):
        return f"a table of {len(value)} rows with the columns {columns_in_words(value)}"
    if isinstance(value, list | dict):
        return f"a {type(value).__name__} of {len(value)} items"
    return "nothing" if value is None else f"the {type(value).__name__}"


def as_json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)


def failure_in_outline(shell: Shell, turn: Turn) -> str:
    """As much of a turn's error as cannot quote the user's content."""
    if turn.route == "declined":
        return turn.error.partition("\n")[0]
    if turn.function and (_had_only_the_words(shell, turn) or _quotes_nothing(shell, turn)):
        return turn.error
    return outline_of_error(turn.error)


def outline_of_error(message: str) -> str:
    """The kind of a crash, or else what the message is about. The rest may quote a file, a page or stored rows."""
    crash = re.match(r"\w+ failed: \w+", message)
    return crash[0] if crash else re.split(r"[:'\"\n]", message)[0]


def _had_only_the_words(shell: Shell, turn: Turn) -> bool:
    for stored in functions_of(shell.index.named(turn.capability or "")):
        if stored.signature.name == turn.function:
            reaches_further = stored.takes_files or stored.uses_web or stored.signature.keeps_data
            return (
                not reaches_further and "-" not in turn.arguments.values() and is_written(turn.arguments, turn.request)
            )
    return False


def _quotes_nothing(shell: Shell, turn: Turn) -> bool:
    """Whether each word of the error stands in the code or in the request, which the model may see anyway."""
    sources = [shell.source(entry) for entry in shell.index.named(turn.capability or "")]
    known = " ".join([*sources, turn.request, outline_of_error(turn.error)])
    return set(re.findall(r"\w+", turn.error)) <= set(re.findall(r"\w+", known))


def _rows_in(file: Path) -> list[dict[str, object]]:
    """None for what is no table, is large, or is too untidy to be read without a question."""
    if file.suffix.lower() not in _TABLES or not file.is_file() or file.stat().st_size > _LARGEST_TABLE_READ:
        return []
    try:
        rows = convert(parse_type("list[dict]"), str(file), None)
    except GrowshellError:
        return []
    return rows if isinstance(rows, list) else []


def is_closed(shell: Shell, path: Path) -> bool:
    """The home and the system's own folders are never opened, whoever names them."""
    real = path.resolve()
    return any(real.is_relative_to(folder) for folder in (shell.home.root, "/proc", "/sys", "/dev"))
