"""The versions of a capability, as its commits tell them."""

import re
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.marks import mark_in
from growshell.data_manager.library.packages import TESTS, is_package
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput
from growshell.shell import Shell
from growshell_validators.bundle import INIT

_BACK_TO = re.compile(r"^Back-to: ([0-9a-f]+)$", re.MULTILINE)
_MODULE_PATH = re.compile(r"(?:^|/)(?!test_)(\w+)\.py$", re.MULTILINE)
_SHORTEST_COMMIT = 7


class Step(NamedTuple):
    """One commit that changed a capability's module or tests."""

    number: int
    """Of the version that it made, from 1. 0 if it took the module away."""
    commit: str
    time: float
    subject: str
    entry: Entry
    """Where the module was. Only its name and topic are filled in."""
    mark: str
    """Names the private state that the commit replaced. Empty if the gate did not make it."""
    back_to: str
    """The commit whose version it brought back, if any."""


class _Logged(NamedTuple):
    commit: str
    time: float
    message: str
    written: list[str]
    """The paths at which it added or changed the module."""
    deleted: bool
    is_package: bool


def steps_of(library: Library, name: str) -> list[Step]:
    """Oldest first. A module is followed from folder to folder."""
    if not name.isidentifier() or not library.head():
        return []
    steps = []
    entry = Entry(name, "")
    exists = False
    versions = 0
    for logged in _commits_touching(library, name):
        if logged.written:
            entry = Entry(name, logged.written[0].rpartition("/")[0], is_package=logged.is_package)
            exists = True
        elif not exists:
            continue  # only its tests changed, while there was no module
        elif logged.deleted:
            exists = False
        if exists:
            versions += 1
        number = versions if exists else 0
        subject = logged.message.partition("\n")[0]
        targets = _BACK_TO.findall(logged.message)
        back_to = targets[-1] if targets else ""
        steps.append(Step(number, logged.commit, logged.time, subject, entry, mark_in(logged.message), back_to))
    return steps


def _commits_touching(library: Library, name: str) -> list[_Logged]:
    """Those that changed the module or its tests, oldest first."""
    paths = [f":(glob)**/{name}.py", f":(glob)**/test_{name}.py"]
    packages = _package_folders(library)
    for folder in (each for each in packages if each.rpartition("/")[2] == name):
        paths += [f"{folder}/", f"{folder}{TESTS}/"]
    options = ("--reverse", "--first-parent", "--no-renames", "--name-status", "--format=%x00%H %ct%n%B%x00")
    parts = library.git("--no-literal-pathspecs", "log", *options, "--", *paths).decode(errors="replace").split("\0")
    commits = []
    for header, changes in zip(parts[1::2], parts[2::2], strict=True):
        first_line, _, message = header.partition("\n")
        commit, time = first_line.split()
        rows = [line.split("\t") for line in changes.strip().splitlines()]
        inits = {path: status for status, path in rows if path.removesuffix(INIT) in paths}
        modules = {path: status for status, path in rows if _is_module(path, name, packages)}
        modules |= {
            path.replace(f"/{INIT}", ".py"): status for path, status in inits.items() if status != "D" or not modules
        }
        if not modules and all(path.endswith(f"/{name}.py") for _, path in rows):
            continue  # a part of some package has this name
        written = [path for path, status in modules.items() if status != "D"]
        commits.append(
            _Logged(
                commit,
                float(time),
                message,
                written,
                "D" in modules.values(),
                any(each != "D" for each in inits.values()),
            )
        )
    return commits


def _package_folders(library: Library) -> set[str]:
    """Every folder that has been a package."""
    added = library.git(
        "--no-literal-pathspecs", "log", "--diff-filter=A", "--name-only", "--format=", "--", f":(glob)**/{INIT}"
    )
    folders = {path.removesuffix(f"/{INIT}") for path in added.decode(errors="replace").splitlines() if "/" in path}
    topics = {
        folder for folder in folders if (library.root / folder).is_dir() and not is_package(f"{library.root}/{folder}")
    }
    folders -= topics
    return {folder for folder in folders if folder.rpartition("/")[0] not in folders and TESTS not in folder}


def _is_module(path: str, name: str, packages: set[str]) -> bool:
    return path.rpartition("/")[2] == f"{name}.py" and not _is_a_part(path, packages)


def _is_a_part(path: str, packages: set[str]) -> bool:
    return f"{TESTS}/" in path or any(path.startswith(f"{folder}/") for folder in packages)


def history(shell: Shell, name: str) -> list[Step]:
    """The steps of the capability that the user named, which may be retired."""
    return steps_of(shell.library, name.replace("-", "_")) or steps_of(shell.library, shell.entry(name).name)


def numbered(steps: list[Step], wanted: str, name: str) -> Step:
    """The version with that number, or whose commit starts so."""
    for step in steps:
        by_number = wanted.lstrip("v") == str(step.number)
        by_commit = len(wanted) >= _SHORTEST_COMMIT and step.commit.startswith(wanted)
        if step.number and (by_number or by_commit):
            return step
    raise BadInput(f"{name} has no version {wanted!r}. `growshell log {name}` lists them.")


def before_the_last(steps: list[Step]) -> Step | None:
    """The version that the last one took over from. One that was brought back counts from where it first stood."""
    versions = [step for step in steps if step.number]
    places = {step.commit: place for place, step in enumerate(versions)}
    place = len(versions) - 1
    while place > 0 and places.get(versions[place].back_to, place) < place:
        place = places[versions[place].back_to]
    return versions[place - 1] if place > 0 else None


def retired_names(shell: Shell) -> list[str]:
    if not shell.library.head():
        return []
    deleted = shell.library.git("log", "--diff-filter=D", "--no-renames", "--name-only", "--format=", "--")
    packages = _package_folders(shell.library)
    paths = [path for path in deleted.decode(errors="replace").splitlines() if not _is_a_part(path, packages)]
    names = {*_MODULE_PATH.findall("\n".join(paths)), *(folder.rpartition("/")[2] for folder in packages)}
    return sorted(name for name in names if not shell.index.named(name))


def committed(library: Library, path: str) -> bytes | None:
    head = library.head()
    return library.read_at(head, path) if head else None


def as_text(content: bytes | None) -> str:
    """As `Shell.text` reads a file."""
    return (content or b"").decode("utf-8-sig", "replace")


def edited_by_hand(library: Library, entry: Entry) -> dict[str, bytes]:
    """The module and the tests, where they differ from what is committed."""
    now = {path: library.read(path) for path in (entry.path, entry.tests_path)}
    return {path: content for path, content in now.items() if content and content != committed(library, path)}
