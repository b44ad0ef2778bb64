"""Describing files, results and failures to a model. A shape holds no content, so any model may be told it."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from growshell.data_manager.state.conversations import Turn
from growshell.generator.inputs import is_rows
from growshell.results.table import OWN_COLUMNS, Unfit, table_of
from growshell.runner.arguments.sheets import split_sheet
from growshell.runner.arguments.written import is_written
from growshell.runner.functions import functions_of
from growshell.runner.looking.paths import is_closed
from growshell.runner.looking.rows import columns_in_words
from growshell.runner.values import plain
from growshell.shell import Shell

_MOST_PATHS = 4
_MOST_WORDS_IN_A_NAME = 8


def named_paths(shell: Shell, text: str) -> dict[str, Path]:
    """The files and folders that exist and that the text names, as it names them. A name may have spaces."""
    found: dict[str, Path] = {}
    words, start = text.split(), 0
    while start < len(words) and len(found) < _MOST_PATHS:
        for length in range(_MOST_WORDS_IN_A_NAME, 0, -1):
            name = " ".join(words[start : start + length]).removesuffix(".").strip("'\"`,;:?!()").removesuffix(".")
            path = Path(os.path.expanduser(name))
            if re.search(r"\w", name) and os.path.exists(split_sheet(path)[0]) and not is_closed(shell, path):
                found[name] = path
                break
        start += length
    return found


def shape_of_value(value: object) -> str:
    if isinstance(value, list) and is_rows(value):
        return f"a table of {len(value)} rows with the columns {columns_in_words(value)}"
    if isinstance(value, list | dict):
        return f"a {type(value).__name__} of {len(value)} items{_own_columns(value)}"
    return "nothing" if value is None else f"the {type(value).__name__}"


def _own_columns(value: object) -> str:
    """What a shape calls its parts. Other keys of a dict may be content."""
    with suppress(Unfit):
        columns = table_of(value).columns
        if columns and set(columns) <= set(OWN_COLUMNS):
            return f" ({', '.join(columns)})"
    return ""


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
