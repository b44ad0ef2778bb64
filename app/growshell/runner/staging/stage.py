"""A stage: a writable mirror of the named paths, in which each file is a link to its read-only original."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.looking.parser import Parser
from growshell.runner.looking.written import Written, contents_of
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.scratch import remove_tree
from growshell.runner.staging.changes import Comparison, FileChange, blocked, read_records, read_uses, same_content
from growshell.runner.staging.databases import with_side_files
from growshell.runner.staging.line_endings import restore_line_endings, sets_line_endings
from growshell.runner.staging.native import opens_files_from_c, respell
from growshell.runner.staging.protocol import LAYOUT, LINK_MARK, LOG_SUFFIXES, RECORDS, TREE, USES, Layout, Use
from growshell.runner.staging.scope import Scope
from growshell.runner.staging.sqlite_files import database_of


class Stage:
    def __init__(self, scope: Scope, folder: Path) -> None:
        self.scope = scope
        self.folder = folder
        self.root = folder / "stage"
        """The one folder that the sandbox may write."""
        self.readable = tuple(scope.readable())
        """The real paths that the sandbox may read."""
        self.is_native = True
        """Whether files may be opened from C, unseen. Such code is given the stage's own paths."""
        self.only_endings: list[str] = []
        """Files that were rewritten with other line endings and nothing else, which is taken for no change."""
        self.uncopied: tuple[str, ...] = ()
        """The named paths that other programs can only read."""
        self._has_copies = False
        self._keeps_endings = True
        self._tree = str(self.root / TREE)
        self._folders: dict[int, str] = {}

    def inside(self, real_path: Path) -> Path:
        return Path(self._tree + str(_absolute(real_path)))

    def arguments_for(self, program: Program, arguments: Mapping[str, object]) -> dict[str, object]:
        """The arguments as `program`, which is about to run on this stage, must get them."""
        self.is_native = bool(program.programs) or opens_files_from_c(program)
        if program.programs:
            from growshell.runner.staging.copies import copy_in

            self.uncopied, self._has_copies = copy_in(self.scope, self._tree), True
        self._keeps_endings = not sets_line_endings(program, arguments.values())
        place = self.inside if self.is_native else _absolute
        return {name: _mapped(value, place, str) for name, value in arguments.items()}

    @cached_property
    def uses(self) -> dict[Use, set[str]]:
        """Ask only once the sandboxed process has ended."""
        return read_uses(self.root / USES)

    def outside(self, value: Any) -> Any:
        """A result, message or table, with each staged path replaced by the real one."""
        return _mapped(value, lambda path: Path(self._real(str(path))), self._real)

    def _real(self, text: str) -> str:
        return text.replace(self._tree + "/", "/").replace(self._tree, "/")

    def changes(self) -> tuple[FileChange, ...]:
        """Raises CapabilityFailed if anything is out of bounds. Call it only once the sandboxed process has ended."""
        try:
            records = read_records(self.root / RECORDS)
            found = Comparison(self.scope, self._tree, self._folders, records, self._has_copies).changes()
            changes = []
            for change in found:
                if change.writes and self.is_native:
                    respell(change, self._tree)
                changes += self._with_endings_restored(change)
            unreplaced = self.uses[Use.REMOVED] - {change.path for change in changes if change.writes}
            if unreplaced:
                raise blocked(f"would delete {min(unreplaced)}, which you did not name")
            return with_side_files(changes, self.scope)
        except OSError as error:
            raise blocked(f"left files that cannot be read back ({error.strerror})") from error

    def _with_endings_restored(self, change: FileChange) -> list[FileChange]:
        """What is left of the change afterwards."""
        is_text = change.kind == "modify" and change.path in self.uses[Use.AS_TEXT]
        if not (is_text and self._keeps_endings and os.access(change.path, os.R_OK)):
            return [change]
        restore_line_endings(change.path, change.source)
        if not same_content(change.path, change.source):
            return [change]
        self.only_endings.append(change.path)
        return [] if change.mode is None else [change._replace(kind="attributes", source="")]

    def effects(self, parser: Parser) -> dict[str, str]:
        """The changes by path, equal for two stages of the same paths that were left with the same content."""
        changes = self.changes()
        try:
            written = contents_of({change.source: change.path for change in changes if change.writes}, parser)
        except OSError as error:
            raise blocked(f"left files that cannot be read back ({error.strerror})") from error
        return {change.path: _effect(change, written) for change in reversed(changes)}

    def remove(self) -> None:
        remove_tree(str(self.folder))

    def _mirror(self) -> None:
        scope = self.scope
        for folder in sorted(scope.above | {"/"}):
            os.makedirs(self._tree + folder, exist_ok=True)
        for path, stamp in scope.originals.items():
            if stamp.is_folder and path not in scope.sealed:
                os.makedirs(self._tree + path, stamp.mode & 0o777 | 0o700, exist_ok=True)
                self._folders[os.lstat(self._tree + path).st_ino] = path
            else:
                os.symlink(LINK_MARK + path, self._tree + path)
        for path in self._folders.values():
            os.utime(self._tree + path, ns=(scope.originals[path].mtime_ns,) * 2)
        logs = [path for path, stamp in scope.side_files.items() if stamp.size and path.endswith(LOG_SUFFIXES)]
        layout = Layout(list(scope.named), scope.complete, [database_of(path) for path in logs])
        (self.root / LAYOUT).write_text(json.dumps(layout))


def stage(paths: Iterable[Path], folder: Path, home: Home) -> Stage:
    """Mirror `paths` in `folder`, which the stage then owns. A path that does not exist is an output."""
    try:
        scope = Scope(paths, private=(home.root, folder))
        if files := [path for path in scope.above if os.path.lexists(path) and not os.path.isdir(path)]:
            raise BadInput(f"{files[0]} is a file, so nothing can be inside it. Check the path.")
        made = Stage(scope, folder.resolve())
        made._mirror()
    except BaseException as error:
        remove_tree(str(folder))
        if isinstance(error, OSError):
            raise BadInput(f"Cannot stage {error.filename}: {error.strerror}. Nothing was changed.") from error
        raise
    return made


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(os.path.join(os.path.realpath(path.parent), path.name)))


def digest_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _effect(change: FileChange, written: Mapping[str, Written]) -> str:
    if change.writes:
        text, digest = written[change.source]
        return f"written with SHA-256 {digest}" if digest else f"written: {text}"
    if change.kind == "attributes":
        mode = "" if change.mode is None else f" mode {change.mode:o}"
        return f"set{mode}" + ("" if change.mtime_ns is None else f" time {change.mtime_ns // 10**9}")
    return f"moved from {change.source}" if change.kind == "move" else change.kind.replace("_", " ")


def _mapped(value: object, on_path: Callable[[Path], Path], on_text: Callable[[str], str]) -> object:
    if isinstance(value, str):
        return on_text(value)
    if isinstance(value, Path):
        return on_path(value)
    if isinstance(value, dict):
        return {_mapped(key, on_path, on_text): _mapped(item, on_path, on_text) for key, item in value.items()}
    for collection in (list, tuple, set, frozenset):
        if type(value) is collection and isinstance(value, Iterable):
            return collection(_mapped(item, on_path, on_text) for item in value)
    return value
