"""The part of a preview that shows what written workbooks, documents, images and very large files hold."""

from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path

from growshell.runner.looking.description import Focus
from growshell.runner.looking.kinds import kind_of_file
from growshell.runner.looking.parser import Parser, Unreadable
from growshell.runner.looking.paths import describe_file
from growshell.runner.staging.changes import FileChange
from growshell.runner.staging.preview import COMPARED_LINES, DIFF_LINES, can_read_original, cut, printable
from growshell.runner.staging.sqlite_files import has_log

_CHARACTERS = 6_000
"""For all the files together."""
_MOST_CHARACTERS = 2_500
"""For one."""


def document_preview(changes: Sequence[FileChange], base: str, parser: Parser) -> str:
    """What a file holds is marked as in a diff, so that it cannot pass for a line of the preview's own."""
    lines = []
    for change in changes:
        focus = Focus("", min(_MOST_CHARACTERS, _CHARACTERS // len(changes)), as_written=True)
        name = change.path.removeprefix(base)
        shape, content = describe_file(parser, Path(change.source), name, focus)
        held = _difference(change, parser) or [f"+{line}" for line in content.splitlines()]
        lines += ["", cut(f"{name} will be {shape}"), *map(cut, held[:DIFF_LINES])]
        if held[DIFF_LINES:]:
            lines.append("… the rest is not shown")
    return "\n".join(map(printable, lines))


def _difference(change: FileChange, parser: Parser) -> list[str]:
    """Empty where there is nothing to compare it with. An unnamed file's old content is never shown."""
    if change.kind != "modify" or not can_read_original(change) or has_log(change.path):
        return []
    kind = kind_of_file(change.source, change.path)
    if kind is None or kind is not kind_of_file(change.path, change.path):
        return []
    try:
        old = parser.first_lines(kind, Path(change.path), COMPARED_LINES)
        new = parser.first_lines(kind, Path(change.source), COMPARED_LINES)
    except Unreadable:
        return []
    lines = list(unified_diff(old, new, n=1, lineterm=""))[2:]
    if COMPARED_LINES in (len(old), len(new)):
        return [*lines, "… only its start was compared" + ("" if lines else ", and is the same")]
    return lines or ["Its content is the same. Its formatting or metadata may differ."]
