"""What a model is told about the real input of a build: its shape freely, and its content with leave."""

from collections.abc import Mapping

from growshell.disclosure import may_disclose
from growshell.front import Unanswered
from growshell.generator.task import PRIVATE, Task
from growshell.runner.arguments.binding import Piped, paths_in
from growshell.runner.blame import fault_in
from growshell.runner.data import Tables
from growshell.runner.looking.description import Description, shortened, within
from growshell.runner.looking.paths import describe
from growshell.runner.looking.rows import columns_in_words, describe_rows
from growshell.runner.tables import file_kind
from growshell.runner.values import from_stored
from growshell.shell import Shell
from growshell_validators.matrix import Cell, Origin, Test


def is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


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


def has_files(task: Task) -> bool:
    """Whether the real input has a table or a path."""
    return any(is_rows(value) or paths_in({name: value}) for name, value in content_of(task).items())


def shapes(task: Task) -> list[str]:
    """Column names and types, and kinds of file. No content."""
    lines = []
    for name, value in content_of(task).items():
        paths = paths_in({name: value})
        if isinstance(value, list) and is_rows(value):
            lines.append(
                f"`{name}` has the columns {columns_in_words(value)}. An empty cell is None, or '' among text."
            )
        elif paths:
            lines.append(f"`{name}` is a {file_kind(paths[0])}.")
    return lines


def describe_value(shell: Shell, value: object, words: str, characters: int) -> Description:
    """A typed argument. Several paths share the characters."""
    if isinstance(value, list) and is_rows(value):
        return describe_rows(value, words, characters)
    paths = paths_in({"": value})
    if not paths:
        return Description(f"a {type(value).__name__}", shortened(str(value), characters))
    first = describe(shell, paths[0], words, characters // min(len(paths), 2))
    if len(paths) == 1:
        return first
    names = within([path.name for path in paths], characters // 2)
    return Description(
        f"{len(paths):,} paths. The first is {first.shape}", "\n".join([first.content, "The names:", *names])
    )


def look(shell: Shell, task: Task) -> str:
    """What the real input holds, if the model may see it; else nothing."""
    content = content_of(task)
    characters = task.characters // max(len(content), 1)
    looks = {name: describe_value(shell, value, task.request, characters) for name, value in content.items()}
    text = "\n".join(f"`{name}` is {each}" for name, each in looks.items() if each.content)
    try:
        return text if text and may_disclose(shell, f"a look at {_inputs_in_words(task)}", text) else ""
    except Unanswered:
        if task.needs_sample:
            raise
        return ""


def _inputs_in_words(task: Task) -> str:
    given = task.call.given if task.call and has_files(task) and not task.call.passed_on else {}
    names = [given[name] for name in content_of(task) if isinstance(given.get(name), str)]
    return ", ".join(names) or "the input"


def failure_in_words(shell: Shell, task: Task, test: Test, cell: Cell, disclosed: bool) -> str:
    """Why a candidate failed a test. An error's message may quote content, which the rest of the report cannot."""
    holds_content = bool(test.given) or bool(content_of(task)) or task.uses_web
    is_real = test.sample == PRIVATE and (bool(test.given) or test.origin is not Origin.USER)
    if disclosed or not (shell.model.remote and is_real and holds_content):
        return f"{test.source[:400]}\nfails: {cell.error[:800]}"
    if not cell.crashed:
        return "On the real input it gives a wrong result."
    return real_failure_in_outline(cell)


def real_failure_in_outline(cell: Cell) -> str:
    """A crash on the real input, without its message."""
    first_line = cell.error.partition("\n")[0]
    refusals = [line for line in cell.error.split("\n") if line.startswith("The sandbox refused")]
    report = [f"On the real input it fails with {first_line.partition(':')[0][:80]}", fault_in(cell).trace, *refusals]
    return "\n".join(filter(None, report))
