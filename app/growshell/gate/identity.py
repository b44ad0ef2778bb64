"""A library's identity goes through the gate, like any other change."""

from collections.abc import Mapping

from growshell.data_manager.library.identity import IDENTITY_PATH, Identity
from growshell.data_manager.library.repository import Library
from growshell.errors import Rejected
from growshell.gate.files import File, base_of_file, check_file
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.shell import Shell


def submit_identity(shell: Shell, identity: Identity, base: str | None = None) -> None:
    """`base` is that of the identity which this one was made from. Without it, this replaces whatever is there."""
    if base is None:
        base = base_of_file(shell, IDENTITY_PATH)
    file = File(IDENTITY_PATH, identity.to_bytes().decode(), base)
    submit(shell, Proposal((), f"Describe the library {identity.name}", files=(file,), source="identity"))


def found_library(shell: Shell, child: Library, files: Mapping[str, bytes], message: str) -> None:
    """Make a child's first commit: its identity, and capabilities of `shell`'s library that the caller has tested."""
    if child.head():
        raise Rejected(f"{child.root} already holds a library, so it is unchanged.")
    check_file(shell, File(IDENTITY_PATH, files[IDENTITY_PATH].decode(), ""))
    child.commit(files, message)
