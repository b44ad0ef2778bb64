"""A package in the making: its accepted files, which a branch of the library holds."""

import threading
from collections.abc import Mapping

from growshell.data_manager.library.branches import commit_to, files_on
from growshell.data_manager.library.header import read_needs
from growshell.data_manager.library.packages import TESTS, as_one
from growshell.data_manager.library.repository import Library
from growshell.runner.looking.description import shortened
from growshell_validators.bundle import INIT, module_at

CONTEXT = "CONTEXT.md"
PARTS = "parts"
"""The folder of the tests that were generated. All others are the user's."""


class Project:
    """Any thread may use it. Paths are those of the branch."""

    def __init__(self, library: Library, name: str, branch: str) -> None:
        self._library, self.name, self.branch = library, name, branch
        self._lock = threading.Lock()
        self.files = files_on(library, branch)
        """It is replaced and never changed, so a reader holds one accepted version."""
        self.tests_folder = f"{name}{TESTS}/"

    def accept(self, changes: Mapping[str, str | bytes], message: str) -> None:
        contents = {path: each.encode() if isinstance(each, str) else each for path, each in changes.items()}
        with self._lock:
            commit_to(self._library, self.branch, contents, message)
            self.files = self.files | contents

    def text(self, path: str) -> str:
        return self.files.get(path, b"").decode(errors="replace")

    def source(self, changes: Mapping[str, str] = {}) -> str:
        """The package as one text."""
        files = self.files | {path: text.encode() for path, text in changes.items()}
        return as_one(
            f"{self.name}.py", [path for path in files if path.startswith(f"{self.name}/")], files.get
        ).decode()

    def tests(self) -> str:
        files = self.files
        return as_one(
            f"test_{self.name}.py", [path for path in files if path.startswith(self.tests_folder)], files.get
        ).decode()

    @property
    def users_tests(self) -> list[str]:
        paths = [path for path in self.files if path.startswith(self.tests_folder)]
        return sorted(path for path in paths if not path.startswith(f"{self.tests_folder}{PARTS}/"))

    @property
    def packages(self) -> tuple[str, ...]:
        return read_needs(self.text(self.file_of(self.name))).packages

    def modules(self) -> dict[str, str]:
        """The source of each, by its dotted name."""
        paths = [path for path in self.files if path.startswith(f"{self.name}/") and path.endswith(".py")]
        return {module_at(self.name, path.partition("/")[2]): self.text(path) for path in paths}

    def file_of(self, module: str) -> str:
        """A new module is a folder, so that it has room for its CONTEXT.md and for parts."""
        stem = module.replace(".", "/")
        return f"{stem}.py" if f"{stem}.py" in self.files else f"{stem}/{INIT}"

    def is_folder(self, module: str) -> bool:
        return self.file_of(module).endswith(INIT)

    def tests_of(self, module: str) -> str:
        return f"{self.tests_folder}{PARTS}/test_module{module.removeprefix(self.name).replace('.', '__')}.py"

    def context_of(self, module: str) -> str:
        return f"{self.file_of(module).rpartition('/')[0]}/{CONTEXT}"

    def with_note(self, module: str, note: str) -> dict[str, str]:
        """The change that adds to its CONTEXT.md."""
        path = self.context_of(module)
        before = self.text(path) or f"# {module}\n"
        return {} if note.strip() in before else {path: f"{before}\n{note.strip()}\n"}

    def contexts(self, module: str, characters: int) -> list[str]:
        """From the root down. The root's, which holds the brief, gets the most room."""
        names = [module.rsplit(".", up)[0] for up in range(module.count("."), -1, -1)]
        paths = dict.fromkeys(map(self.context_of, names))
        rooms = [4 * characters, *[characters // 2] * len(paths)]
        return [f"{path}:\n{_both_ends(self.text(path), room)}" for path, room in zip(paths, rooms, strict=False)]

    def excerpts(self, paths: list[str], characters: int) -> list[str]:
        room = characters // max(len(paths), 1)
        return [
            f"{path}:\n{shortened(self.text(path), room) if path in self.files else 'There is no such file.'}"
            for path in paths
        ]


def _both_ends(text: str, room: int) -> str:
    """It begins with the objective, and ends with the latest lessons."""
    return text if len(text) <= room else f"{text[: room // 2]}\n[...]\n{text[-room // 2 :]}"
