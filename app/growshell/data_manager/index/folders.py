"""Which files of the library are modules, found without following a link."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from growshell.data_manager.library.packages import TESTS, files_beneath, is_package

_SETTLING_NS = 50_000_000


def stamp(path: str | Path) -> str | None:
    """Changes whenever `path` does. None if it changed so lately that a second change could get the same time."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    if 0 <= time.time_ns() - status.st_ctime_ns < _SETTLING_NS:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def module_name(path: str) -> str:
    """The name of the capability whose source would be at `path`; empty for any other file."""
    file = path.rpartition("/")[2]
    name = file.removesuffix(".py")
    fits = name != file and name.isidentifier() and name != "conftest" and not name.startswith(("test_", "_"))
    return name if fits else ""


class Folders:
    def __init__(self, root: Path) -> None:
        self._root = f"{root}/"
        self._children: dict[str, tuple[str | None, list[str]]] = {}

    def modules(self) -> Iterator[str]:
        """The path of every module, and the one that stands for each package."""
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            for item in self._list(folder):
                if item.name.endswith(".py") and module_name(item.name) and item.is_file(follow_symlinks=False):
                    yield folder + item.name
                elif _is_folder(item) and not is_package(item.path):
                    waiting.append(f"{folder}{item.name}/")
                elif _is_folder(item) and module_name(f"{item.name}.py"):
                    yield f"{folder}{item.name}.py"

    def named(self, name: str) -> list[str]:
        """The paths of the modules called `name`. A folder is listed again only if it has changed."""
        if module_name(f"{name}.py") != name or not name:
            return []
        folders = [""]
        for folder in folders:
            folders += self._subfolders(folder)
        found = [folder for folder in folders if self._is_file(f"{folder}{name}.py", name)]
        found += [folder for folder in folders if is_package(f"{self._root}{folder}{name}")]
        return [f"{folder}{name}.py" for folder in found]

    def stamps(self, path: str) -> list[str | None]:
        """Of the module's file, or of each of the package's."""
        if own := stamp(self._root + path):
            return [own]
        folder = self._root + path.removesuffix(".py")
        return [own, *(stamp(f"{folder}/{each}") for each in files_beneath(folder))]

    def _subfolders(self, folder: str) -> list[str]:
        now, known = stamp(self._root + folder), self._children.get(folder)
        if now is None or known is None or known[0] != now:
            known = now, [f"{folder}{item.name}/" for item in self._list(folder) if _is_folder(item)]
            self._children[folder] = known
        return [child for child in known[1] if not is_package(self._root + child)]

    def _is_file(self, path: str, name: str) -> bool:
        try:
            if not stat.S_ISREG(os.lstat(self._root + path).st_mode):
                return False
            # On macOS the file may be there under another case.
            return sys.platform != "darwin" or f"{name}.py" in os.listdir(os.path.dirname(self._root + path))
        except OSError:
            return False

    def _list(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(self._root + folder) as items:
                yield from items
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return


def _is_folder(item: os.DirEntry[str]) -> bool:
    """A topic or a package."""
    return item.is_dir(follow_symlinks=False) and not item.name.startswith((".", "_")) and not item.name.endswith(TESTS)
