"""A copy of the library for other people.

It has no history: text that was taken out of a file would still be in the commits before, and so would the times at
which the user worked.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from growshell.data_manager.library.git import git
from growshell.errors import BadInput
from growshell.privacy.approval import guard
from growshell.privacy.outgoing import committed_files, outgoing_files
from growshell.shell import Shell


def share_library(shell: Shell, folder: Path) -> list[str]:
    """Returns the paths of the files. `folder` gets all of them or none."""
    if folder.is_relative_to(shell.home.root):
        raise BadInput(f"{folder} is inside this home. Choose a folder outside it.")
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is in use. Choose a new or empty folder.")
    files = committed_files(shell.library)
    if not files:
        raise BadInput("The library has no commit, so there is nothing to share. `growshell check` commits its files.")
    guard(shell, outgoing_files(files))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".growshell-", dir=folder.parent) as draft:
        copy = Path(draft, "library")
        _write_repository(copy, files)
        copy.rename(folder)
    return sorted(files)


def _write_repository(root: Path, files: Mapping[str, bytes]) -> None:
    """A copy can be made again, so it does not wait for the disk after each file as the library does."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    git(root, "init")
    git(root, "-c", "core.fsync=none", "add", "--force", "--all")
    git(root, "commit", "--quiet", "--message=Share the library")
