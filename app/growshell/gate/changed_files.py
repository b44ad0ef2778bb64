"""A proposal as git sees it: the content that it gives each path of the library."""

import hashlib

from growshell.gate.history import as_text, steps_of
from growshell.gate.proposal import Proposal, Version, paths_of
from growshell.shell import Shell

Contents = dict[str, bytes | None]
"""By path. None deletes the file."""


def changed_files(shell: Shell, proposal: Proposal) -> Contents:
    contents: Contents = {}
    for name in proposal.bases:
        contents |= dict.fromkeys(_present_paths(shell, name))
    for version in proposal.versions:
        contents |= _files_of(shell, version)
    for file in proposal.files:
        contents[file.path] = file.content
    return contents


def _present_paths(shell: Shell, name: str) -> list[str]:
    entry = shell.index.get(name)
    if entry is None:
        return []
    paths = list(paths_of(entry))
    steps = steps_of(shell.library, name)
    if steps:  # where the user moved a module to another folder, git still has it in the old one
        paths += [path for path in paths_of(steps[-1].entry) if shell.library.read(path) is None]
    return paths


def _files_of(shell: Shell, version: Version) -> Contents:
    entry = version.module.entry
    source = _encoded(shell, version, entry.path, version.source)
    evidence = version.evidence._replace(digest=hashlib.sha256(source or b"").hexdigest())
    return {
        entry.path: source,
        entry.tests_path: _encoded(shell, version, entry.tests_path, version.tests),
        entry.evidence_path: evidence.to_bytes(),
        entry.recordings_path: version.recordings.encode() or None,
    }


def _encoded(shell: Shell, version: Version, path: str, text: str) -> bytes | None:
    """A file that is taken in or brought back keeps its bytes, in whatever encoding they are."""
    known = shell.library.read_at(version.back_to, path) if version.back_to else shell.library.read(path)
    if as_text(known) == text:
        return known
    return text.encode() or None
