"""A change set in words: bounded in size, with every loss of content first."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from growshell.runner.data import DataChange
from growshell.runner.staging.changes import FileChange, starts_with
from growshell.runner.staging.changesets import ChangeSet
from growshell.runner.staging.scope import stamp_of

LISTED = 40
"""Lines shown for each kind of change, so that no kind can hide behind another."""
DIFFS, DIFF_LINES, LINE_WIDTH = 10, 40, 200
COMPARED_BYTES, COMPARED_LINES = 8 * 2**20, 1000
VERBS = {
    "delete": ("delete", "restored"),
    "replace": ("replace", "restored"),
    "modify": ("change", "restored"),
    "move": ("move", "moved back"),
    "create": ("create", "removed"),
    "attributes": ("set the mode or time of", "reset the mode or time of"),
    "create_folder": ("create", "removed"),
    "delete_folder": ("delete", "restored"),
}


class Preview(NamedTuple):
    summary: str
    text: str
    """Plain text with no control characters. Lines of a diff start with a space, +, - or @."""
    loses_content: bool


def preview(changeset: ChangeSet) -> Preview:
    files = changeset.files
    base = _shared_folder(files)
    moved_in = {change.path: change.source for change in files if change.kind == "move"}
    losses = [change for change in files if _loses_content(change)]
    lines = [f"In {base}"] if files else []
    lines += [_loss(change, base, moved_in.get(change.path)) for change in losses[:LISTED]]
    lines += _more(len(losses) - LISTED, "losses")
    lines += _listing(files, base, undone=False)
    for change in [change for change in files if change.writes][:DIFFS]:
        lines += _diff(change, base)
    summary = _summary(changeset, undone=False).capitalize() or "No changes"
    if losses:
        summary += f". Content of {_count(len(losses), 'file')} is lost"
    return Preview(summary + ".", "\n".join(map(_printable, lines)), bool(losses))


def preview_of_undo(changeset: ChangeSet) -> Preview:
    base = _shared_folder(changeset.files)
    lines = [f"In {base}", *_listing(changeset.files, base, undone=True)] if changeset.files else []
    summary = f"Undid {changeset.label}: {_summary(changeset, undone=True)}."
    return Preview(_printable(summary), "\n".join(map(_printable, lines)), False)


def _printable(line: str) -> str:
    return "".join(sign if sign.isprintable() or sign == "\t" else ascii(sign)[1:-1] for sign in line)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _more(number: int, what: str) -> list[str]:
    return [f"… and {number:,} more {what}"] if number > 0 else []


def _shared_folder(files: Sequence[FileChange]) -> str:
    folders = {path.rpartition("/")[0] or "/" for change in files for path in (change.origin, change.path)}
    return os.path.join(os.path.commonpath(folders or ["/"]), "")


def _summary(changeset: ChangeSet, undone: bool) -> str:
    counts = Counter((VERBS[c.kind][undone], "folder" if "folder" in c.kind else "file") for c in changeset.files)
    parts = [f"{verb} {_count(number, noun)}" for (verb, noun), number in counts.items()]
    return ", ".join(parts + (_data_summary(changeset.data, undone) if changeset.data else []))


def _data_summary(data: DataChange, undone: bool) -> list[str]:
    before, after = (
        {(table, number): row for table, rows in tables.items() for number, row in rows.items()}
        for tables in (data.before, data.after)
    )
    counts = {
        ("add", "removed"): len(after.keys() - before.keys()),
        ("change", "restored"): sum(before[key] != after[key] for key in before.keys() & after.keys()),
        ("delete", "brought back"): len(before.keys() - after.keys()),
    }
    parts = [f"{verbs[undone]} {_count(number, 'stored row')}" for verbs, number in counts.items() if number]
    return parts or [f"{VERBS['modify'][undone]} the stored tables"]


def _listing(files: Sequence[FileChange], base: str, undone: bool) -> Iterator[str]:
    for kind, verbs in VERBS.items():
        changes = [change for change in files if change.kind == kind]
        for change in changes[:LISTED]:
            names = [path.removeprefix(base) for path in dict.fromkeys((change.origin, change.path))]
            name = " -> ".join(reversed(names) if undone else names) + "/" * ("folder" in kind)
            yield f"{verbs[undone]} {name}{'' if undone else _details(change)}"
        yield from _more(len(changes) - LISTED, "like that")


def _details(change: FileChange) -> str:
    details = [_count(os.path.getsize(change.source), "byte")] if change.writes else []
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
    if not _can_read_original(change):
        return True
    if starts_with(change.source, change.path):
        return False
    old, new = _lines(change.path), _lines(change.source)
    remaining = iter(new or ())
    return old is None or not all(line in remaining for line in old)


def _can_read_original(change: FileChange) -> bool:
    return stamp_of(change.path) == change.before and os.access(change.path, os.R_OK)


def _loss(change: FileChange, base: str, overwritten_by: str | None) -> str:
    name, size = change.path.removeprefix(base), _count(change.before.size if change.before else 0, "byte")
    if change.kind == "modify":
        return f"LOSS: some of the content of {name} ({size}) is removed or rewritten"
    if change.kind == "replace":
        return f"LOSS: {name} ({size}), which you did not name, is overwritten"
    if overwritten_by:
        return f"LOSS: {name} ({size}) is overwritten by {overwritten_by.removeprefix(base)}"
    return f"LOSS: {name} ({size}) is deleted, or overwritten after a move"


def _lines(path: str) -> list[str] | None:
    """None for a file that is binary or too large to compare."""
    if os.path.getsize(path) > COMPARED_BYTES or b"\0" in (content := Path(path).read_bytes()):
        return None
    return [line.decode(errors="backslashreplace") for line in content.splitlines()]


def _diff(change: FileChange, base: str) -> list[str]:
    """An unnamed file's old content is never shown."""
    from difflib import unified_diff

    old = [] if change.kind != "modify" else _lines(change.path) if _can_read_original(change) else None
    new, name = _lines(change.source), change.path.removeprefix(base)
    if old is None or new is None:
        return ["", f"{name} is binary or too large to show"]
    if old == new:
        return ["", f"{name}: only line endings change"] if old else []
    # difflib is quadratic, so it sees only a window that starts at the first difference.
    first = next((n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), min(len(old), len(new)))
    start = max(0, first - 3) if first > COMPARED_LINES // 2 else 0
    end = start + COMPARED_LINES
    title = f"{name}, from line {start + 1}" if start else name
    lines = list(unified_diff(old[start:end], new[start:end], title, title, lineterm=""))
    shown = [line[:LINE_WIDTH] + "…" * (len(line) > LINE_WIDTH) for line in lines[:DIFF_LINES]]
    is_cut = len(lines) > DIFF_LINES or old[end:] != new[end:]
    return ["", *shown, *["… the rest is not shown"] * is_cut]
