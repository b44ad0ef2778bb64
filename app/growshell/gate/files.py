"""The files of a proposal that belong to no capability, and the check that each kind of them must pass."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from growshell.data_manager.library.identity import IDENTITY_PATH, parse_identity
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.errors import Rejected
from growshell.resources.catalog import FOLDER, PREFIX, name_at
from growshell.shell import Shell


class File(NamedTuple):
    """One file of the library as a proposal would leave it."""

    path: str
    text: str | None
    """None deletes it."""
    base: str
    """What `base_of_file` gave when work on this began."""

    @property
    def content(self) -> bytes | None:
        return None if self.text is None else self.text.encode()


def base_of_file(shell: Shell, path: str) -> str:
    """A digest of the file as it is now; empty if there is none."""
    content = shell.library.read(path)
    return "" if content is None else hashlib.sha256(content).hexdigest()


def _identity_problems(shell: Shell, file: File) -> list[str]:
    if file.content is None:
        return ["a library keeps its identity, which holds its lineage"]
    if parse_identity(file.content) is None:
        return ["it needs a name, a mission and a lineage, all in printable text"]
    return []


def _override_problems(shell: Shell, file: File) -> list[str]:
    from growshell.resources.checks import problems_of

    refuse_if_frozen(shell.home, PREFIX + name_at(file.path))
    return [] if file.text is None else problems_of(name_at(file.path), file.text)


CHECKS: Mapping[str, Callable[[Shell, File], Sequence[str]]] = {
    IDENTITY_PATH: _identity_problems,
    f"{FOLDER}/*": _override_problems,
}
"""For each kind of file, the pattern of its paths and what lists its problems. No other file can be proposed."""


def check_file(shell: Shell, file: File) -> None:
    checks = [check for pattern, check in CHECKS.items() if fnmatchcase(file.path, pattern)]
    if not checks:
        raise Rejected(f"{file.path} is no kind of file that the gate can check, so the library is unchanged.")
    for check in checks:
        problems = check(shell, file)
        if problems:
            raise Rejected(f"{file.path} is not acceptable, so the library is unchanged: {'; '.join(problems)}.")
