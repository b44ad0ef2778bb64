"""A PDF: the text of its pages, and its form fields."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from growshell.runner.looking.description import Description, Focus, counted
from growshell.runner.looking.excerpt import Passage, excerpt

_MOST_PAGES = 40
_LOCKED = Description("a PDF that is encrypted, and cannot be read")


def describe(file: Path, focus: Focus) -> Description:
    with file.open("rb") as stream:
        try:
            reader = PdfReader(stream)
            if reader.is_encrypted and not reader.decrypt(""):
                return _LOCKED
            return _describe(reader, focus)
        except DependencyError:  # a cipher that needs another package
            return _LOCKED


def _describe(reader: PdfReader, focus: Focus) -> Description:
    count = len(reader.pages)
    read = range(count) if count <= _MOST_PAGES else [*range(_MOST_PAGES - 1), count - 1]
    pages = {index + 1: _lines(reader.pages[index]) for index in read}
    fields = _fields(reader)
    shape = f"a PDF of {counted(count, 'page')}"
    if count > _MOST_PAGES:
        shape += f", of which only the first {_MOST_PAGES - 1} and the last were looked at"
    if blank := sum(not lines for lines in pages.values()):
        shape += f", {blank:,} with no text (scanned or drawn)"
    if fields:
        shape += f", with {counted(len(fields), 'form field')}"
    passages = list(fields)
    for number, lines in pages.items():
        passages += [Passage(f"page {number}" if count > 1 else "", line) for line in lines]
    return Description(shape, excerpt(passages, focus.words, focus.characters))


def contents(file: Path) -> Iterator[str]:
    reader = PdfReader(file)
    if reader.is_encrypted:
        raise ValueError("an encrypted PDF is compared by its bytes")
    for number, page in enumerate(reader.pages, 1):
        yield f"page {number}" + (f", turned by {page.rotation % 360}°" if page.rotation % 360 else "")
        lines = _lines(page)
        yield from (" ".join(line.split()) for line in lines)
        for image in page.images:
            yield f"picture {hashlib.sha256(image.data or b'').hexdigest()[:16]}"
        drawing = None if lines else page.get_contents()
        if drawing is not None:
            yield f"drawing {hashlib.sha256(drawing.get_data()).hexdigest()[:16]}"
    yield from map(str, _fields(reader))


def _lines(page: PageObject) -> list[str]:
    return [line for line in page.extract_text().splitlines() if line.strip()]


def _fields(reader: PdfReader) -> list[Passage]:
    fields = reader.get_fields() or {}
    return [Passage(f"field {name!r}", repr(str(field.get("/V", "")))) for name, field in fields.items()]
