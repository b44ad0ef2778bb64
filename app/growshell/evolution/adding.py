"""The user's own module, through the gate."""

import tokenize
from pathlib import Path

from growshell.data_manager.evidence import Evidence
from growshell.data_manager.private_tests import PrivateTests, read_private_tests
from growshell.errors import BadInput
from growshell.evolution.gate import submit
from growshell.evolution.proposal import Proposal, Version, base_of
from growshell.shell import Shell

LARGEST_FILE = 1_000_000


def add_file(shell: Shell, file: Path, tests: Path | None, topic: str | None) -> Version:
    """Add `file` under its own name. If that name exists this is a revision, which keeps the tests unless given new."""
    name, source = file.stem, _read(file)
    current = shell.index.get(name)
    version = Version(
        name,
        current.topic if current else topic or "general",
        source,
        _read(tests) if tests else shell.text(current.tests_path) if current else "",
        Evidence("", "revised" if current else "added"),
        base_of(shell, name),
        recordings=shell.text(current.recordings_path) if current else "",
        private=read_private_tests(shell.home, name) if current else PrivateTests(),
    )
    # The file is the user's own words, so the packages in its header count as named by them.
    named = " ".join(version.module.entry.needs.packages)
    summary = f"{'Revise' if current else 'Add'} {name}"
    submit(shell, Proposal((version,), summary, f"add {file} {named}".strip(), live_tests=True))
    return version


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise BadInput(f"{file} is larger than {LARGEST_FILE:,} bytes. Split it into smaller modules.")
        with tokenize.open(file) as text:
            return text.read()
    except (OSError, SyntaxError, UnicodeError) as error:
        raise BadInput(f"Cannot read {file} as Python source: {error}.") from error
