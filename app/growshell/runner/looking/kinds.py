"""Telling the files that need a parser, and so the sandbox, by their first bytes."""

import re
from enum import StrEnum
from pathlib import PurePath

SIGNATURE_BYTES = 512
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
"""XLS and DOC, and also any Office file that has a password."""
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv")
_WORD_SUFFIXES = (".docx",)
_IMAGE = rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}|....ftypavif"


class Kind(StrEnum):
    """Each is the name of a module in `documents`."""

    WORKBOOK = "workbook"
    WORD = "word"
    PDF = "pdf"
    IMAGE = "image"
    DATABASE = "database"
    ARCHIVE = "archive"


def document_kind(start: bytes, name: str) -> Kind | None:
    """Office files are all zip archives, so there the name decides."""
    suffix = PurePath(name).suffix.lower()
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06", OLD_OFFICE)):
        if suffix in (*WORKBOOK_SUFFIXES, *TABLE_SUFFIXES):
            return Kind.WORKBOOK
        if suffix in _WORD_SUFFIXES:
            return Kind.WORD
        return None if start.startswith(OLD_OFFICE) else Kind.ARCHIVE
    if start.lstrip().startswith(b"%PDF-"):
        return Kind.PDF
    if start.startswith(b"SQLite format 3\0"):
        return Kind.DATABASE
    if re.match(_IMAGE, start):
        return Kind.IMAGE
    if re.match(rb"(?s)\x1f\x8b|BZh\d1AY|\xfd7zXZ|.{257}ustar[\x00 ][0 ]", start):
        return Kind.ARCHIVE
    return None


def kind_of_file(file: str | PurePath, name: str) -> Kind | None:
    with open(file, "rb") as stream:
        return document_kind(stream.read(SIGNATURE_BYTES), name)


def is_table(path: PurePath) -> bool:
    """By its name alone."""
    return path.suffix.lower() in (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES)
