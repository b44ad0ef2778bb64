"""Folders that sandboxed code wrote in."""

import os
from contextlib import suppress


def remove_tree(root: str) -> None:
    """Unlike shutil.rmtree, this copes with closed and very deep folders. No guest may be running in the tree."""
    folders = [root]
    for folder in folders:
        with suppress(OSError):
            os.chmod(folder, 0o700)
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    os.unlink(entry.path)
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)
