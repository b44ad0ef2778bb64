"""A copy of the library for other people.

It has no history: text that was taken out of a file would still be in the commits before, and so would the times at
which the user worked.
"""

import shutil
import tempfile
from pathlib import Path

from growshell.data_manager.library.hook import hooks_folder
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput
from growshell.home import open_home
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
        copy = Library(open_home(draft))
        copy.commit(files, "Share the library")
        shutil.rmtree(hooks_folder(copy.root))  # the hook names paths of this machine
        copy.root.rename(folder)
    return sorted(files)
