"""What a model may learn about the user's files, tables and piped input."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from growshell.front import Question, Unanswered
from growshell.generator.spec import Order
from growshell.runner.arguments.binding import Piped, paths_in
from growshell.runner.tables import file_kind, shape_of
from growshell.shell import Shell

_MOST_COLUMNS = 40
_SAMPLE_CHARACTERS = 600


def columns_in_words(rows: list[dict[str, object]]) -> str:
    return ", ".join(f"{column.name[:60]!r} ({column.type})" for column in shape_of(rows)[:_MOST_COLUMNS])


def _contents(order: Order) -> dict[str, object]:
    """The arguments that the user pointed at rather than wrote."""
    return {
        name: value
        for name, value in (order.arguments or {}).items()
        if name in order.passed_on
        or isinstance(order.given.get(name), Piped)
        or paths_in({name: value})
        or (_is_rows(value) and not _is_rows(order.given.get(name)))
    }


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def holds_content(order: Order) -> bool:
    return bool(_contents(order))


def shapes(order: Order) -> list[str]:
    """Column names and types, and kinds of file. No content."""
    lines = []
    for name, value in _contents(order).items():
        if isinstance(value, list) and _is_rows(value):
            lines.append(f"`{name}` has the columns {columns_in_words(value)}. An empty cell is None.")
        elif paths := paths_in({name: value}):
            lines.append(f"`{name}` is {file_kind(paths[0]) if paths[0].exists() else 'a path to write to'}.")
    return lines


def sample(shell: Shell, order: Order) -> str:
    """The start of the content, for a model on this machine or with the user's approval; else nothing."""
    text = "\n".join(
        f"{name}:\n{start}" for name, value in _contents(order).items() if (start := _start_of(shell, value))
    )
    if not text or not shell.model.remote:
        return text
    question = Question(f"The format is hard to guess. Send this sample to {shell.model.name}?", evidence=text)
    try:
        return text if shell.approves(question) else ""
    except Unanswered:
        if order.needs_sample:
            raise
        return ""


def _start_of(shell: Shell, value: object) -> str:
    paths = paths_in({"": value})
    if not paths:
        return (value if isinstance(value, str) else repr(value[:3] if isinstance(value, list) else value))[
            :_SAMPLE_CHARACTERS
        ]
    return "" if paths[0].resolve().is_relative_to(shell.home.root) else _start_of_path(paths[0])


def _start_of_path(path: Path) -> str:
    if path.is_dir():
        return "\n".join(child.name for child in islice(path.iterdir(), 10))
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        start = file.read(_SAMPLE_CHARACTERS)
    return "" if b"\0" in start else start.decode(errors="replace")
