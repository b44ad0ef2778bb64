"""What a model is told about the real input of a build: its shape freely, and its content with leave."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from growshell.disclosure import may_disclose
from growshell.front import Unanswered
from growshell.generator.task import PRIVATE, Task
from growshell.runner.arguments.binding import Piped, paths_in
from growshell.runner.blame import fault_in
from growshell.runner.data import Tables
from growshell.runner.tables import file_kind, shape_of
from growshell.runner.values import from_stored
from growshell.shell import Shell
from growshell_validators.matrix import Cell, Origin, Test

_MOST_COLUMNS = 40
_SAMPLE_CHARACTERS = 600


def is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def columns_in_words(rows: list[dict[str, object]]) -> str:
    return ", ".join(f"{column.name[:60]!r} ({column.type})" for column in shape_of(rows)[:_MOST_COLUMNS])


def records_in_words(tables: Tables) -> list[str]:
    """The fields of a capability's stored rows, without their values."""
    lines = []
    for table, rows in from_stored(tables).items():
        place = "db" if table == "_default" else f"db.table({table!r})"
        if rows:
            lines.append(f"The records in {place} have the fields {columns_in_words(list(rows.values()))}.")
    return lines


def content_of(task: Task) -> dict[str, object]:
    """The arguments that the user pointed at rather than wrote."""
    call, content = task.call, {}
    if call is None:
        return {}
    for name, value in call.arguments.items():
        given = call.given.get(name)
        read_from_a_file = is_rows(value) and not is_rows(given)
        if name in call.passed_on or isinstance(given, Piped) or read_from_a_file or paths_in({name: value}):
            content[name] = value
    return content


def shapes(task: Task) -> list[str]:
    """Column names and types, and kinds of file. No content."""
    lines = []
    for name, value in content_of(task).items():
        paths = paths_in({name: value})
        if isinstance(value, list) and is_rows(value):
            lines.append(f"`{name}` has the columns {columns_in_words(value)}. An empty cell is None.")
        elif paths:
            lines.append(f"`{name}` is a {file_kind(paths[0])}.")
    return lines


def sample(shell: Shell, task: Task) -> str:
    """The start of the content, if the model may see it; else nothing."""
    starts = {name: _start_of(shell, value) for name, value in content_of(task).items()}
    text = "\n".join(f"{name}:\n{start}" for name, start in starts.items() if start)
    try:
        return text if text and may_disclose(shell, "a sample of the input", text) else ""
    except Unanswered:
        if task.needs_sample:
            raise
        return ""


def failure_in_words(shell: Shell, task: Task, test: Test, cell: Cell, disclosed: bool) -> str:
    """Why a candidate failed a test. An error's message may quote content, which the rest of the report cannot."""
    holds_content = bool(test.given) or bool(content_of(task)) or task.uses_web
    is_real = test.sample == PRIVATE and (bool(test.given) or test.origin is not Origin.USER)
    if disclosed or not (shell.model.remote and is_real and holds_content):
        return f"{test.source[:400]}\nfails: {cell.error[:800]}"
    if not cell.crashed:
        return "On the real input it gives a wrong result."
    first_line = cell.error.partition("\n")[0]
    refusals = [line for line in cell.error.split("\n") if line.startswith("The sandbox refused")]
    report = [f"On the real input it fails with {first_line.partition(':')[0][:80]}", fault_in(cell).trace, *refusals]
    return "\n".join(filter(None, report))


def _start_of(shell: Shell, value: object) -> str:
    if paths := paths_in({"": value}):
        return "" if paths[0].resolve().is_relative_to(shell.home.root) else _start_of_path(paths[0])
    if isinstance(value, list):
        value = value[:3]
    return str(value)[:_SAMPLE_CHARACTERS]


def _start_of_path(path: Path) -> str:
    if path.is_dir():
        return "\n".join(child.name for child in islice(path.iterdir(), 10))
    return start_of_file(path, _SAMPLE_CHARACTERS) if path.is_file() else ""


def start_of_file(file: Path, size: int) -> str:
    """Empty for a file that is not text."""
    with file.open("rb") as opened:
        start = opened.read(size)
    return "" if b"\0" in start else start.decode(errors="replace")
