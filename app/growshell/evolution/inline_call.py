"""A call written out in full, files and stored rows included, so that a test can make it again by itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from growshell.runner.data import Tables
from growshell.runner.values import from_stored
from growshell_validators.literals import literal
from growshell_validators.signature import Signature

LARGEST = 200_000
"""Characters in one test, and bytes in one of its files."""


class File(NamedTuple):
    name: str
    content: bytes


def with_files_read(arguments: Mapping[str, object]) -> dict[str, object]:
    """The arguments with a File for each path of a small file."""
    return {
        name: File(value.name, value.read_bytes())
        if isinstance(value, Path) and value.is_file() and value.stat().st_size <= LARGEST
        else value
        for name, value in arguments.items()
    }


def spelled_out(signature: Signature, arguments: Mapping[str, object], data: Tables) -> str:
    """Statements whose last line is the call. Empty if it is too large, or takes a folder or several paths."""
    try:
        setup = [f"db.storage.write({literal(from_stored(data))})"] if signature.keeps_data else []
    except ValueError:
        return ""
    passed = [f"{each.name}={each.fixture}" for each in signature.parameters if each.fixture]
    for name, value in arguments.items():
        if isinstance(value, File):
            setup.append(f"(tmp_path / {value.name!r}).write_bytes({value.content!r})")
            passed.append(f"{name}=tmp_path / {value.name!r}")
            continue
        try:
            passed.append(f"{name}={literal(value)}" if len(ascii(value)) <= LARGEST else "")
        except ValueError:
            return ""
    source = "\n".join([*setup, f"{signature.name}({', '.join(passed)})"])
    return source if all(passed) and len(source) <= LARGEST else ""
