"""A change set in words: bounded in size, with every loss of content first."""

import json
import os
import stat
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from growshell.runner.data import DataChange
from growshell.runner.looking.kinds import kind_of_file
from growshell.runner.staging.changes import FileChange, starts_with
from growshell.runner.staging.changesets import ChangeSet
from growshell.runner.staging.protocol import SIDE_SUFFIXES
from growshell.runner.staging.scope import stamp_of
from growshell.runner.staging.sqlite_files import database_of
from growshell.runner.values import from_stored, plain

LISTED = 40
"""Lines shown for each kind of change, so that no kind can hide behind another."""
NAMED = 5
DIFFS, DIFF_LINES, LINE_WIDTH = 10, 40, 200
COMPARED_BYTES, COMPARED_LINES = 8 * 2**20, 1000


class Verbs(NamedTuple):
    apply: str
    undo: str
    undone: str


Form = Literal["apply", "undo", "undone"]
VERBS = {
    "delete": Verbs("delete", "restore", "restored"),
    "replace": Verbs("replace", "restore", "restored"),
    "modify": Verbs("change", "restore", "restored"),
    "move": Verbs("move", "move back", "moved back"),
    "create": Verbs("create", "remove", "removed"),
    "attributes": Verbs("set the mode or time of", "reset the mode or time of", "reset the mode or time of"),
    "create_folder": Verbs("create", "remove", "removed"),
    "delete_folder": Verbs("delete", "restore", "restored"),
}
ROW_VERBS = {
    "add": Verbs("add", "remove", "removed"),
    "change": VERBS["modify"],
    "delete": Verbs("delete", "bring back", "brought back"),
}


class Preview(NamedTuple):
    summary: str
    text: str
    """Plain text with no control characters. Lines of a diff start with a space, +, - or @."""
    loses_content: bool
    documents: Sequence[FileChange] = ()
    """Written files that have no diff in the text. `document_preview` shows them, at the cost of parsing them."""


def preview(changeset: ChangeSet, own_outputs: Container[str] = ()) -> Preview:
    files = changeset.files
    base = shared_folder(files)
    moved_in = {change.path: change.source for change in files if change.kind == "move"}
    lost = losses(changeset, own_outputs)
    listed = [change for change in lost if not (change.writes and _is_gits_own(change))]
    lines = [f"In {base}"] if files else []
    lines += [_loss(change, base, moved_in.get(change.path)) for change in listed[:LISTED]]
    lines += more(len(listed) - LISTED, "losses")
    lines += _listing(files, base, "apply")
    documents = []
    for change in [change for change in files if change.writes and not _is_gits_own(change)][:DIFFS]:
        diff = _diff(change, base)
        if diff is None:
            documents.append(change)
        lines += diff or []
    summary = summary_of(changeset, "apply").capitalize() or "No changes"
    if listed:
        summary += f". Content of {count(len(listed), 'file')} is lost"
    if any(map(_is_gits_own, files)):
        summary += ". It changes a git repository's own files"
    return Preview(summary + ".", "\n".join(map(printable, lines)), bool(lost), documents)


def _is_gits_own(change: FileChange) -> bool:
    """Its objects, index and references say nothing to a reader. Its hooks and settings must be seen."""
    inside = change.path.partition("/.git/")[2]
    return inside.startswith(("objects/", "refs/", "logs/")) or inside in (
        "index",
        "HEAD",
        "ORIG_HEAD",
        "COMMIT_EDITMSG",
    )


def preview_of_undo(changeset: ChangeSet, form: Literal["undo", "undone"]) -> Preview:
    """What an undo will do, or what it did."""
    base = shared_folder(changeset.files)
    lines = [f"In {base}", *_listing(changeset.files, base, form)] if changeset.files else []
    if changeset.data:
        lines += _row_listing(changeset.data, form)
    summary = f"{'Undo' if form == 'undo' else 'Undid'} {changeset.label}: {summary_of(changeset, form)}"
    return Preview(printable(summary), "\n".join(map(printable, lines)), False)


def written_names(changeset: ChangeSet) -> str:
    """Such as `a.pdf, b.pdf, c.pdf and 9 more`, as seen from the working folder."""
    here = os.path.join(os.getcwd(), "")
    names = [change.path.removeprefix(here) for change in changeset.files if change.writes]
    rest = f" and {len(names) - NAMED:,} more" if names[NAMED:] else ""
    return printable(", ".join(map(cut, names[:NAMED]))) + rest


def losses(changeset: ChangeSet, own_outputs: Container[str] = ()) -> list[FileChange]:
    """The changes that lose content. Ask before they are applied."""
    changes = [change for change in changeset.files if change.path not in own_outputs and _loses_content(change)]
    databases = {change.path for change in changes}
    return [c for c in changes if not (c.path.endswith(SIDE_SUFFIXES) and database_of(c.path) in databases)]


def printable(line: str) -> str:
    return "".join(sign if sign.isprintable() or sign == "\t" else ascii(sign)[1:-1] for sign in line)


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def more(number: int, what: str) -> list[str]:
    return [f"… and {number:,} more {what}"] if number > 0 else []


def cut(line: str) -> str:
    return line if len(line) <= LINE_WIDTH else line[:LINE_WIDTH] + "…"


def shared_folder(files: Sequence[FileChange]) -> str:
    folders = {path.rpartition("/")[0] or "/" for change in files for path in (change.origin, change.path)}
    return os.path.join(os.path.commonpath(folders or ["/"]), "")


def summary_of(changeset: ChangeSet, form: Form) -> str:
    counts: Counter[tuple[str, str]] = Counter()
    for change in changeset.files:
        counts[getattr(VERBS[change.kind], form), "folder" if "folder" in change.kind else "file"] += 1
    rows = list(_changed_rows(changeset.data)) if changeset.data else []
    for kind, _ in rows:
        counts[getattr(ROW_VERBS[kind], form), "stored row"] += 1
    parts = [f"{verb} {count(number, noun)}" for (verb, noun), number in counts.items()]
    if changeset.data and not rows:
        parts.append(f"{getattr(VERBS['modify'], form)} the stored tables")
    return ", ".join(parts)


def _changed_rows(data: DataChange) -> Iterator[tuple[str, object]]:
    """What happens to each row, and the row as it was, unless it is new."""
    for table, rows in data.after.items():
        old_rows = data.before.get(table, {})
        for number, row in rows.items():
            yield ("change", old_rows[number]) if number in old_rows else ("add", row)
    for table, rows in data.before.items():
        for number, row in rows.items():
            if number not in data.after.get(table, {}):
                yield "delete", row


def _row_listing(data: DataChange, form: Form) -> Iterator[str]:
    rows = list(_changed_rows(data))
    for kind, row in rows[:LISTED]:
        yield cut(f"{getattr(ROW_VERBS[kind], form)} {json.dumps(plain(from_stored(row)), ensure_ascii=False)}")
    yield from more(len(rows) - LISTED, "rows")


def _listing(files: Sequence[FileChange], base: str, form: Form) -> Iterator[str]:
    for kind, verbs in VERBS.items():
        changes = [change for change in files if change.kind == kind]
        for change in changes[:LISTED]:
            names = [path.removeprefix(base) for path in dict.fromkeys((change.origin, change.path))]
            name = " -> ".join(names if form == "apply" else reversed(names))
            if "folder" in kind:
                name += "/"
            yield f"{getattr(verbs, form)} {name}{_details(change) if form == 'apply' else ''}"
        yield from more(len(changes) - LISTED, "like that")


def _details(change: FileChange) -> str:
    details = [count(os.path.getsize(change.source), "byte")] if change.writes else []
    if change.mode is not None:
        details.append(f"mode {change.mode:o}")
    if change.mtime_ns is not None:
        details.append(f"time {datetime.fromtimestamp(change.mtime_ns // 10**9)}")
    return f" ({', '.join(details)})" if details else ""


def _loses_content(change: FileChange) -> bool:
    """A file loses nothing if it is only added to, at its end or by whole lines."""
    if not change.before or not change.before.size or not stat.S_ISREG(change.before.mode):
        return False
    if change.kind != "modify":
        return change.kind in ("delete", "replace")
    if not can_read_original(change):
        return True
    if starts_with(change.source, change.path):
        return False
    old, new = _lines(change.path), _lines(change.source)
    remaining = iter(new or ())
    return old is None or not all(line in remaining for line in old)


def can_read_original(change: FileChange) -> bool:
    return stamp_of(change.path) == change.before and os.access(change.path, os.R_OK)


def _loss(change: FileChange, base: str, overwritten_by: str | None) -> str:
    name, size = change.path.removeprefix(base), count(change.before.size if change.before else 0, "byte")
    if change.kind == "modify":
        return f"LOSS: some of the content of {name} ({size}) is removed or rewritten"
    if change.kind == "replace":
        return f"LOSS: {name} ({size}), which you did not name, is overwritten"
    if overwritten_by:
        return f"LOSS: {name} ({size}) is overwritten by {overwritten_by.removeprefix(base)}"
    return f"LOSS: {name} ({size}) is deleted, or overwritten after a move"


def _lines(path: str) -> list[str] | None:
    """None for a file that is binary or too large to compare."""
    if os.path.getsize(path) > COMPARED_BYTES:
        return None
    content = Path(path).read_bytes()
    if b"\0" in content:
        return None
    return [line.decode(errors="backslashreplace") for line in content.splitlines()]


def _diff(change: FileChange, base: str) -> list[str] | None:
    """None for a document, or what is binary or too large. An unnamed file's old content is never shown."""
    from difflib import unified_diff

    old = [] if change.kind != "modify" else _lines(change.path) if can_read_original(change) else None
    new, name = _lines(change.source), change.path.removeprefix(base)
    if old is None or new is None or kind_of_file(change.source, name):
        return None
    if old == new:
        return ["", f"{name}: only line endings change"] if old else []
    # difflib is quadratic, so it sees only a window that starts at the first difference.
    first = next((n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), min(len(old), len(new)))
    start = max(0, first - 3) if first > COMPARED_LINES // 2 else 0
    end = start + COMPARED_LINES
    title = f"{name}, from line {start + 1}" if start else name
    lines = list(unified_diff(old[start:end], new[start:end], title, title, lineterm=""))
    shown = ["", *map(cut, lines[:DIFF_LINES])]
    if len(lines) > DIFF_LINES or old[end:] != new[end:]:
        shown.append("… the rest is not shown")
    if len(old) > 1 and len(new) > 1 and _uses_crlf(change.path) != _uses_crlf(change.source):
        shown.append(f"{name}: its line endings change too")
    return shown


def _uses_crlf(path: str) -> bool:
    return b"\r\n" in Path(path).read_bytes()
