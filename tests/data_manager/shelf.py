"""A library with its index, and short ways to fill it."""

import subprocess

from growshell.data_manager.index.cache import Index
from growshell.data_manager.library.repository import Library


def module(name, description="Do a job.", imports=""):
    header = f"import {imports}\n" if imports else ""
    return f'"""{description}"""\n{header}\n\ndef {name}(value: int) -> int:\n    return value\n'.encode()


def shelf(home, **descriptions):
    library = Library(home)
    if descriptions:
        library.commit({f"topic/{name}.py": module(name, text) for name, text in descriptions.items()}, "Add")
    return library, Index(home, library)


def plain_git(folder, *args):
    command = ["git", "-C", folder, "-c", "user.name=Someone", "-c", "user.email=someone@example.org", *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def working_files(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.relative_to(root).parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in files}
