"""Describing whatever is at a path."""

from pathlib import Path

from growshell.runner.looking.description import Description
from growshell.runner.looking.folder import describe_folder
from growshell.runner.tables import file_kind
from growshell.shell import Shell


def describe(shell: Shell, path: Path, words: str, characters: int) -> Description:
    """`words` are those of the request. The content has at most `characters`."""
    if path.is_dir():
        return describe_folder(path, characters, shell.home.root)
    if not path.is_file():
        return Description(f"a {file_kind(path)}")
    with path.open("rb") as file:
        start = file.read(characters)
    content = "" if b"\0" in start else start.decode(errors="replace")
    return Description(f"a {file_kind(path)} of {path.stat().st_size:,} bytes", content)
