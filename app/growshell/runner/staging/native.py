"""Code that opens files from C cannot be led into the stage, so it is given the stage's own paths.

Those are then taken out of what it wrote.
"""

import io
import os
import re
from functools import lru_cache
from pathlib import Path

from growshell.runner.sandbox.jobs import Program
from growshell.runner.staging.changes import FileChange, blocked

LARGEST_BYTES = 256 * 2**20
"""The most that is unpacked or rewritten of one file."""
_OPENED_THROUGH_PYTHON = {
    *("numpy", "pandas", "scipy", "PIL", "pillow", "matplotlib", "contourpy", "kiwisolver", "fontTools"),
    *("yaml", "markupsafe", "charset_normalizer", "regex", "cryptography", "_cffi_backend", "pydantic_core"),
}
"""Packages with compiled parts that leave the opening of files to Python."""
_OPENS_FROM_C = re.compile(
    r"""
    ^\s*(import|from)\s.*\b(ctypes|dbm|shelve|python_calamine)\b
    | \bsqlite3\.Connection\(
    | (?i: \bATTACH\s+(DATABASE\b|[?:'{]) | \bVACUUM\s+INTO\b )
    """,
    re.MULTILINE | re.VERBOSE,
)
"""The ways in which code without packages has C open a path."""


def opens_files_from_c(program: Program) -> bool:
    if any(_OPENS_FROM_C.search(source) for source in program.sources.values()):
        return True
    return program.packages is not None and _has_compiled_code(program.packages)


@lru_cache
def _has_compiled_code(packages: Path) -> bool:
    for package in packages.iterdir():
        if package.name.partition(".")[0] in _OPENED_THROUGH_PYTHON:
            continue
        if package.suffix == ".so" or any(package.rglob("*.so")):
            return True
    return False


def respell(change: FileChange, tree: str) -> None:
    """Put real paths in place of staged ones in text and archives. Any other file that holds one blocks the run."""
    staged, mark = Path(change.source), os.fsencode(tree).lstrip(b"/") + b"/"
    if staged.stat().st_size > LARGEST_BYTES:
        if _holds(staged, mark):
            raise _cannot_respell(change)
        return
    content = staged.read_bytes()
    respelled = _respelled(content, mark)
    if respelled is None:
        raise _cannot_respell(change)
    if respelled != content:
        staged.write_bytes(respelled)


def _cannot_respell(change: FileChange) -> Exception:
    return blocked(f"wrote temporary paths into {change.path}, where they cannot be put right")


def _holds(path: Path, mark: bytes) -> bool:
    import mmap

    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(mark) >= 0


def _respelled(content: bytes, mark: bytes) -> bytes | None:
    """None if it holds the mark and cannot be rewritten."""
    import tarfile
    import zipfile

    try:
        if content.startswith(b"PK\x03\x04"):
            return _respelled_zip(content, mark)
        if b"\0" in content and tarfile.is_tarfile(io.BytesIO(content)):
            return _respelled_tar(content, mark)
    except (zipfile.BadZipFile, tarfile.TarError, RuntimeError, EOFError):
        return None if mark in content else content  # damaged, or locked with a password
    return _respelled_text(content, mark)


def _respelled_text(content: bytes, mark: bytes) -> bytes | None:
    if mark in content and (b"\0" in content or content.startswith(b"%PDF")):
        return None  # such formats count their bytes
    return content.replace(mark, b"")


def _respelled_zip(content: bytes, mark: bytes) -> bytes | None:
    import zipfile

    output, is_changed = io.BytesIO(), False
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(output, "w") as new:
        if sum(member.file_size for member in old.infolist()) > LARGEST_BYTES:
            return None if mark in content else content
        new.comment = old.comment
        for member in old.infolist():
            before = old.read(member)
            name, after = member.filename.replace(os.fsdecode(mark), ""), _respelled_text(before, mark)
            if after is None:
                return None
            is_changed = is_changed or (name, after) != (member.filename, before)
            member.filename = name
            new.writestr(member, after)
    return output.getvalue() if is_changed else content


def _respelled_tar(content: bytes, mark: bytes) -> bytes:
    import tarfile

    packings = {b"\x1f\x8b": "w:gz", b"BZ": "w:bz2", b"\xfd7": "w:xz"}
    prefix, output = os.fsdecode(mark), io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(content)) as old:
        if not any(prefix in name for name in old.getnames()):
            return content
        with tarfile.open(fileobj=output, mode=packings.get(content[:2], "w")) as new:  # type: ignore[call-overload]
            for member in old.getmembers():
                file = old.extractfile(member) if member.isfile() else None
                member.name = member.name.replace(prefix, "")
                member.pax_headers = {key: value for key, value in member.pax_headers.items() if key != "path"}
                new.addfile(member, file)
    return output.getvalue()
