"""Written files in a form that is equal when their content is, whatever their timestamps, styles or compression."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from growshell.runner.looking.kinds import TABLE_SUFFIXES, kind_of_file
from growshell.runner.looking.parser import Parser, Unreadable
from growshell.runner.looking.plain_digest import plain_digest

SHOWN_BYTES = 4096


class Written(NamedTuple):
    text: str = ""
    """A short text, as it is."""
    digest: str = ""
    """For anything else."""


def contents_of(names: Mapping[str, str], parser: Parser) -> dict[str, Written]:
    """`names` has what each file is called, by where it is. A document that cannot be parsed is known by its bytes."""
    kinds = {file: kind_of_file(file, name) for file, name in names.items()}
    documents = {file: kind for file, kind in kinds.items() if kind}
    found: dict[str, Written] = {}
    if documents:
        with suppress(Unreadable):
            found = {file: Written(digest=digest) for file, digest in parser.digests(documents).items()}
    return {file: found.get(file) or _plain(file, name) for file, name in names.items()}


def _plain(file: str, name: str) -> Written:
    is_table = name.lower().endswith(TABLE_SUFFIXES)
    # Line endings must not decide on which side of the limit a file falls, so they are not counted.
    if os.path.getsize(file) <= 3 * SHOWN_BYTES:
        with suppress(UnicodeDecodeError):
            text = Path(file).read_bytes().decode()
            even = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
            if len(even.encode()) <= SHOWN_BYTES:
                return Written(even + "\n" if text and (is_table or os.path.getsize(file) > SHOWN_BYTES) else text)
    with open(file, "rb") as stream:
        return Written(digest=plain_digest(stream))
