"""The user's own module, through the gate."""

import tokenize
from pathlib import Path

from growshell.data_manager.library.evidence import Evidence, read_evidence
from growshell.data_manager.library.packages import files_beneath
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.errors import BadInput
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.shell import Shell
from growshell_validators.bundle import INIT, packed

LARGEST_FILE = 1_000_000
MOST_FILES, LARGEST_FOLDER = 2_000, 15_000_000


def add_file(shell: Shell, file: Path, tests: Path | None, topic: str | None, migration: Path | None = None) -> Version:
    """Add `file` under its own name. If that name exists this is a revision, which keeps the tests unless given new."""
    name, source = (file.resolve().name, read_package(file)) if file.is_dir() else (file.stem, read_source(file))
    current = shell.index.get(name)
    if migration and (not current or shell.source(current) == source):
        raise BadInput(f"A migration goes with a change to a module of the library, and {file} is none. Leave it out.")
    before = read_evidence(shell.library, current) if current else None
    evidence = Evidence("", "revised" if current else "added")
    if current and before:
        same = before.digest == current.digest and shell.source(current) == source
        evidence = before if same else evidence._replace(result_kind=before.result_kind)
    version = Version(
        name,
        current.topic if current else topic or "general",
        source,
        read_tests(tests) if tests else shell.text(current.tests_path) if current else "",
        evidence._replace(verified=True),
        base_of(shell, name),
        recordings=shell.text(current.recordings_path) if current else "",
        private=read_private_tests(shell.home, name) if current else PrivateTests(),
        migration=read_source(migration) if migration else "",
    )
    # The file is the user's own words, so the packages in its header count as named by them.
    named = " ".join(version.module.entry.needs.packages)
    summary = f"{'Revise' if current else 'Add'} {name}"
    submit(shell, Proposal((version,), summary, f"add {file} {named}".strip(), live_tests=True))
    return version


def read_package(folder: Path) -> str:
    files = _files_in(folder)
    if INIT not in files:
        raise BadInput(f"{folder} has no {INIT}, so it is no package.")
    if others := [path for path in files if not path.endswith((".py", ".md", "py.typed"))]:
        raise BadInput(f"A package holds only Python and Markdown, and {folder} has {others[0]}. Put that in a module.")
    sources = {path: read_source(folder / path).encode() for path in files if path.endswith(".py")}
    files |= sources
    return packed(files.pop(INIT).decode(), files)


def read_tests(place: Path) -> str:
    """A pytest file, or a folder of them with the data that they read."""
    return packed("", _files_in(place)) if place.is_dir() else read_source(place)


def _files_in(folder: Path) -> dict[str, bytes]:
    paths = files_beneath(str(folder))
    if len(paths) > MOST_FILES or sum((folder / path).stat().st_size for path in paths) > LARGEST_FOLDER:
        raise BadInput(f"{folder} is past the limit of {MOST_FILES:,} files and {LARGEST_FOLDER // 10**6} MB.")
    if not any(path.endswith(".py") for path in paths):
        raise BadInput(f"{folder} holds no Python file.")
    return {path: (folder / path).read_bytes() for path in paths}


def read_source(file: Path) -> str:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise BadInput(f"{file} is larger than {LARGEST_FILE:,} bytes. Split it into smaller modules.")
        with tokenize.open(file) as text:
            return text.read()
    except (OSError, SyntaxError, UnicodeError) as error:
        raise BadInput(f"Cannot read {file} as Python source: {error}.") from error
