"""What a call did to files and data: shown, approved and applied."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.inbox import Held, hold
from growshell.errors import Declined
from growshell.front import ALWAYS, NO, YES, Question, Scheduled, Unanswered
from growshell.outcome import Saved
from growshell.runner.data import Tables
from growshell.runner.staging.changesets import ChangeSet, discard, load, new_stage_folder
from growshell.runner.staging.databases import refuse_open_databases
from growshell.runner.staging.journal import apply
from growshell.runner.staging.outputs import own_outputs
from growshell.runner.staging.preview import Preview, preview, shared_folder, written_names
from growshell.runner.staging.retention import expire
from growshell.runner.staging.stage import Stage, stage
from growshell.runner.values import from_stored, plain
from growshell.shell import Shell

_FIELDS_TOLD = 8
_LONGEST_TOLD = 60


@contextmanager
def staged(shell: Shell, paths: Sequence[Path]) -> Iterator[Stage]:
    made = stage(paths, new_stage_folder(shell.home), shell.home)
    try:
        yield made
    finally:
        made.remove()


def settle(shell: Shell, grant: Grant, changes: ChangeSet) -> tuple[str, ...]:
    """Apply the changes, those to files only with approval, and say what was done."""
    if changes.is_empty:
        return ()
    shown = preview(changes, own_outputs(shell.home, changes))
    if changes.files:
        is_allowed = any(_folder_of(changes).is_relative_to(folder) for folder in grant.changes_in)
        if shown.loses_content or not is_allowed:
            _approve(shell, grant, changes, shown)
    return _apply(shell, changes, shown)


def saved_rows(changes: ChangeSet) -> tuple[Saved, ...]:
    """Empty if files changed too, since the note on those tells of both."""
    if changes.files or not changes.data:
        return ()
    before, after = _by_place(changes.data.before), _by_place(changes.data.after)
    added = [row for place, row in after.items() if place not in before]
    removed = [row for place, row in before.items() if place not in after]
    changed = [_what_changed(before[place], row) for place, row in after.items() if place in before]
    saved = [
        Saved("Added", len(added), _told(added)),
        Saved("Changed", len(changed), _told(changed)),
        Saved("Removed", len(removed), _told(removed)),
    ]
    return tuple(each for each in saved if each.rows)


def _by_place(tables: Tables) -> dict[tuple[str, str], dict[str, Any]]:
    return {(table, number): row for table, rows in tables.items() for number, row in rows.items()}


def _what_changed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """With its first field, to say which row it is."""
    names = [*list(new)[:1], *(name for name in old | new if old.get(name) != new.get(name))]
    return {name: new.get(name) for name in names}


def _told(rows: list[dict[str, Any]]) -> dict[str, Any]:
    if len(rows) != 1:
        return {}
    fields = list(plain(from_stored(rows[0])).items())[:_FIELDS_TOLD]
    return {
        name: value if len(str(value)) <= _LONGEST_TOLD else f"{value!s:.{_LONGEST_TOLD}}…" for name, value in fields
    }


def accept_changes(shell: Shell, held: Held, answer: str) -> tuple[str, ...]:
    """Apply changes that waited in the inbox, and say what was done."""
    changes = load(shell.home, held.work["changes"])
    done = _apply(shell, changes, preview(changes, own_outputs(shell.home, changes)))
    if answer == ALWAYS.key:
        approve_always(shell, held.work["code"], changes)
    return done


def _apply(shell: Shell, changes: ChangeSet, shown: Preview) -> tuple[str, ...]:
    scheduled = isinstance(shell.front, Scheduled)
    apply(shell.home, changes.id, shell.settings.undo_history, scheduled)
    warnings = expire(shell.home, shell.settings)
    if not changes.files:
        return warnings
    command = f"growshell undo {changes.id}" if scheduled else "growshell undo"
    names = written_names(changes)
    wrote = f" Wrote {names}." if names else ""
    return (f"Applied: {shown.summary}{wrote} To reverse it: {command}", *warnings)


def _approve(shell: Shell, grant: Grant, changes: ChangeSet, shown: Preview) -> None:
    try:
        question = Question(f"Apply this? {shown.summary}", (NO, YES, ALWAYS), _in_full(shell, changes, shown), "diff")
        refuse_open_databases(changes.files)
        answer = shell.ask(question)
    except Unanswered:
        raise hold(shell.home, "changes", question, {"changes": changes.id, "code": grant.code}).stop() from None
    except BaseException:
        discard(shell.home, changes.id)
        raise
    if answer == NO.key:
        discard(shell.home, changes.id)
        raise Declined("Not applied. Your files are as they were.")
    if answer == ALWAYS.key:
        approve_always(shell, grant.code, changes)


def _in_full(shell: Shell, changes: ChangeSet, shown: Preview) -> str:
    if not shown.documents:
        return shown.text
    from growshell.runner.looking.parser import Parser
    from growshell.runner.staging.document_preview import document_preview

    with Parser(shell.home, shell.settings, shell.front.cancel) as parser:
        return f"{shown.text}\n{document_preview(shown.documents, shared_folder(changes.files), parser)}"


def approve_always(shell: Shell, code: Mapping[str, str], changes: ChangeSet) -> None:
    """Make the approval standing, for that version of the capability and the folder of these changes."""
    grant = shell.grants.valid(changes.label, code)
    shell.grants.save(
        changes.label, grant._replace(code=code, changes_in=(*grant.changes_in, str(_folder_of(changes))))
    )


def _folder_of(changes: ChangeSet) -> Path:
    return Path(os.path.commonpath([path.parent for change in changes.files for path in change.paths]))
