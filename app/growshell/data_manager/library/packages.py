"""A package is a folder in git, and one text everywhere else.

So `topic/name.py` stands for the folder `topic/name/` too, and `topic/test_name.py` for that file together with the
folder `topic/name.tests/`.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from growshell_validators.bundle import INIT, can_hold, is_bundle, packed, unpacked

TESTS = ".tests"
_EVIDENCE = ".evidence.json"


def folder_for(path: str) -> str:
    """The folder that a module's or a test file's path may stand for, with a slash. Empty for any other path."""
    topic, slash, file = path.rpartition("/")
    if not file.endswith(".py") or not file.removesuffix(".py").isidentifier():
        return ""
    name = file.removesuffix(".py")
    return (
        f"{topic}{slash}{name.removeprefix('test_')}{TESTS}/" if name.startswith("test_") else f"{topic}{slash}{name}/"
    )


def _main_of(path: str) -> str:
    folder = folder_for(path)
    return path if folder.endswith(f"{TESTS}/") else folder + INIT


def holds_a_package(names: Collection[str]) -> bool:
    """Whether a folder with these entries is one. A topic in which the user has put an `__init__.py` is not."""
    return INIT in names and not any(name.endswith(_EVIDENCE) for name in names)


def is_package(folder: str) -> bool:
    """On the disk."""
    if not os.path.isfile(f"{folder}/{INIT}") or os.path.islink(folder.rstrip("/")):
        return False
    return holds_a_package(os.listdir(folder))


def files_beneath(folder: str) -> list[str]:
    """On the disk, by their paths in it, without links, hidden files and Python's caches."""
    found = []
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if can_hold(name) and name != "__pycache__"]
        paths = [os.path.join(place, name) for name in files if can_hold(name)]
        found += [os.path.relpath(path, folder) for path in paths if os.path.isfile(path) and not os.path.islink(path)]
    return sorted(found)


def members(path: str, beneath: Collection[str]) -> list[str]:
    """The files of the folder that `path` stands for, out of the paths in that. None if the folder is a topic."""
    folder = folder_for(path)
    if not folder.endswith(f"{TESTS}/") and (INIT not in beneath or any(each.endswith(_EVIDENCE) for each in beneath)):
        return []
    return [folder + each for each in beneath if can_hold(each)]


def as_one(path: str, paths: Iterable[str], read: Callable[[str], bytes | None]) -> bytes:
    """The text of the files at `paths`, which `members` gave."""
    folder, main = folder_for(path), _main_of(path)
    files = {each.removeprefix(folder): read(each) or b"" for each in paths if each != main}
    return packed((read(main) or b"").decode("utf-8-sig", "replace"), files).encode()


def as_files(path: str, content: bytes | None) -> dict[str, bytes | None]:
    """What stands in git for the content of `path`."""
    text = (content or b"").decode(errors="replace")
    if not (folder_for(path) and is_bundle(text)):
        return {path: content}
    main, files = unpacked(text)
    written: dict[str, bytes | None] = {folder_for(path) + each: content for each, content in files.items()}
    is_needless = not main and _main_of(path) == path
    return written | {path: None} | {_main_of(path): None if is_needless else main.encode()}


def grouped(paths: Iterable[str]) -> Mapping[str, list[str]]:
    """Of all the paths of a library: those in packages and folders of tests, by the path that stands for them."""
    names = defaultdict(set)
    for path in (paths := list(paths)):
        folder, _, name = path.rpartition("/")
        names[folder].add(name)
    standing_for = {folder: f"{folder}.py" for folder, inside in names.items() if folder and holds_a_package(inside)}
    groups = defaultdict(list)
    for path in paths:
        parts = path.split("/")
        for depth in range(1, len(parts)):
            folder, name = "/".join(parts[:depth]), parts[depth - 1]
            tests = "/".join([*parts[: depth - 1], f"test_{name.removesuffix(TESTS)}.py"])
            if whole := standing_for.get(folder) or (tests if name.endswith(TESTS) else ""):
                if can_hold("/".join(parts[depth:])):
                    groups[whole].append(path)
                break
    return groups
