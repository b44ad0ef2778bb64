"""A zip or tar archive, or one compressed file."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile
from typing import IO

from growshell.runner.looking.description import Description, Focus, counted
from growshell.runner.looking.documents.tasks import digest
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.kinds import SIGNATURE_BYTES, Kind, document_kind
from growshell.runner.looking.plain_digest import plain_digest
from growshell.runner.looking.text import START_BYTES, lines_in_brief

_MOST_MEMBERS = 5_000
_SEARCHED_BYTES = 2**28
"""A tar file has no index, so it is unpacked this far to list it."""


def describe(file: Path, focus: Focus) -> Description:
    if _is_zip(file):
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
        what = "an encrypted zip archive" if any(each.flag_bits & 1 for each in members) else "a zip archive"
        return _listing(f"{what} of", [(each.filename, each.file_size) for each in members if not each.is_dir()], focus)
    if _is_tar(file):
        return _describe_tar(file, focus)
    with _unpacked(file) as stream:
        start = stream.read(START_BYTES)
    size = counted(len(start), "byte") + (" or more" if len(start) == START_BYTES else "")
    if b"\0" in start:
        return Description(f"compressed binary data of {size}")
    return Description(f"compressed text of {size}", lines_in_brief(start.decode(errors="replace"), focus))


def contents(file: Path) -> Iterator[str]:
    """Each file's name and a digest of what it holds, whatever the order, times and compression."""
    lines, folders = [], []
    if _is_zip(file):
        yield "zip"
        with zipfile.ZipFile(file) as archive:
            for part in archive.infolist():
                if part.is_dir():
                    folders.append(f"{PurePath(part.filename)}/")
                else:
                    lines.append(_member(part.filename, archive.open(part)))
    elif _is_tar(file):
        yield f"tar, {_compression(file) or 'plain'}"
        with tarfile.open(file) as tar:
            for entry in tar:
                if entry.isdir():
                    folders.append(f"{PurePath(entry.name)}/")
                else:
                    stream = tar.extractfile(entry) if entry.isfile() else None
                    lines.append(_member(entry.name, stream) if stream else f"{entry.name} -> {entry.linkname}")
    else:
        lines.append(f"{_compression(file)} {plain_digest(_unpacked(file))}")
    empty = [folder for folder in folders if folder != "./" and not any(line.startswith(folder) for line in lines)]
    yield from sorted(lines + empty)


def _member(name: str, stream: IO[bytes]) -> str:
    kind = document_kind(stream.read(SIGNATURE_BYTES), name)
    stream.seek(0)
    if kind is None or kind is Kind.ARCHIVE:
        return f"{PurePath(name)} {plain_digest(stream)[:16]}"
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        return f"{PurePath(name)} {digest(kind, Path(copy.name))[:16]}"


def _describe_tar(file: Path, focus: Focus) -> Description:
    files = []
    with tarfile.open(file) as tar:
        for number, entry in enumerate(tar, 1):
            if not entry.isdir():
                files.append((entry.name, entry.size))
            if number == _MOST_MEMBERS or entry.offset_data + entry.size > _SEARCHED_BYTES:
                return _listing("a tar archive, of which only the start was looked at, with", files, focus)
    return _listing("a tar archive of", files, focus)


def _listing(what: str, files: list[tuple[str, int]], focus: Focus) -> Description:
    suffixes = Counter(PurePath(name).suffix.lower() for name, _ in files)
    kinds = [f"{count:,} {each}" for each, count in suffixes.most_common(8) if re.fullmatch(r"\.[a-z0-9]{1,5}", each)]
    shape = f"{what} {counted(len(files), 'file')}" + (f" ({', '.join(kinds)})" if kinds else "")
    shape += f", {counted(sum(size for _, size in files), 'byte')} unpacked"
    passages = [Passage("", f"{name} ({counted(size, 'byte')})") for name, size in files[:_MOST_MEMBERS]]
    return Description(shape, excerpt(passages, focus.words, focus.characters))


def _is_zip(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _is_tar(file: Path) -> bool:
    """`tarfile.is_tarfile` takes any run of zeros for one."""
    with _unpacked(file) as stream:
        return stream.read(SIGNATURE_BYTES)[257:262] == b"ustar"


def _compression(file: Path) -> str:
    with file.open("rb") as stream:
        return {b"\x1f\x8b\x08": "gzip", b"BZh": "bzip2", b"\xfd7z": "xz"}.get(stream.read(3), "")


def _unpacked(file: Path) -> io.BufferedIOBase:
    match _compression(file):
        case "gzip":
            return gzip.GzipFile(file)
        case "bzip2":
            return bz2.BZ2File(file)
        case "xz":
            return lzma.LZMAFile(file)
    return file.open("rb")
