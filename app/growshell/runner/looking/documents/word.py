"""A DOCX document: its paragraphs, tables, headers and footers."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import docx
from docx.blkcntnr import BlockItemContainer
from docx.document import Document
from docx.table import Table
from docx.text.paragraph import Paragraph

from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened, within
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.kinds import OLD_OFFICE

_PLACEHOLDER = r"\{\{[^{}]{1,60}\}\}|\$?\{[^{}]{1,60}\}|\[[^][]{1,60}\]|<<[^<>]{1,60}>>|«[^«»]{1,60}»"
_MARGINS = ("header", "footer", "first_page_header", "first_page_footer", "even_page_header", "even_page_footer")

Line = tuple[str, list[list[Paragraph]]]
"""A paragraph or a table's row: its place, and the paragraphs of each of its cells."""


def describe(file: Path, focus: Focus) -> Description:
    with file.open("rb") as stream:
        if stream.read(len(OLD_OFFICE)) == OLD_OFFICE:
            return Description("a document that is protected by a password or in the old DOC format, and is not read")
    document = docx.Document(str(file))
    lines = list(_lines(document))
    splits = [note for line in lines for note in _split_placeholders(line)]
    notes = within(splits, focus.characters // 3)
    passages = [Passage(place, text) for place, cells in lines if (text := _text(cells))]
    passages += [Passage("text box", text) for text in _text_boxes(document)]
    counts = [counted(len(document.paragraphs), "paragraph"), counted(len(document.tables), "table")]
    counts += [f"a {part}" for part in ("header", "footer") if any(part in passage.place for passage in passages)]
    if document.inline_shapes:
        counts.append(counted(len(document.inline_shapes), "picture"))
    if splits:
        counts.append(f"{counted(len(splits), 'placeholder')} split over runs")
    shown = excerpt(passages, focus.words, room_after(notes, focus.characters))
    return Description(f"a Word document with {', '.join(counts)}", "\n".join([shown, *notes]))


def contents(file: Path) -> Iterator[str]:
    document = docx.Document(str(file))
    for place, cells in _lines(document):
        if text := _text(cells):
            part = re.sub(r" ?(\d+|\(.*\)|paragraph)", "", place).strip()
            yield str(Passage(part, text))
    yield from _text_boxes(document)
    for picture in sorted(hashlib.sha256(part.blob).hexdigest() for part in document.part.package.image_parts):
        yield f"picture {picture[:16]}"


def _lines(document: Document) -> Iterator[Line]:
    yield from _lines_in(document, "")
    for section in document.sections:
        for name in _MARGINS:
            margin = getattr(section, name)
            if not margin.is_linked_to_previous:
                yield from _lines_in(margin, f"{name} ")


def _lines_in(container: Document | BlockItemContainer, prefix: str) -> Iterator[Line]:
    """They are numbered from 0, as python-docx indexes them."""
    paragraphs = tables = 0
    for block in container.iter_inner_content():
        if isinstance(block, Table):
            for number, row in enumerate(block.rows):
                yield f"{prefix}table {tables} row {number}", [list(_paragraphs_in(cell)) for cell in row.cells]
            tables += 1
        else:
            style = block._p.style  # `block.style` searches all the styles each time
            yield f"{prefix}paragraph {paragraphs}" + (f" ({style})" if style else ""), [[block]]
            paragraphs += 1


def _paragraphs_in(cell: BlockItemContainer) -> Iterator[Paragraph]:
    for _, cells in _lines_in(cell, ""):
        for paragraphs in cells:
            yield from paragraphs


def _text(cells: list[list[Paragraph]]) -> str:
    texts = ["\n".join(paragraph.text for paragraph in paragraphs) for paragraphs in cells]
    return " | ".join(texts).replace("\n", "\\n") if any(texts) else ""


def _text_boxes(document: Document) -> list[str]:
    """Text boxes and content controls, which python-docx passes over."""
    texts = []
    for box in document.element.xpath("//w:txbxContent | //w:sdtContent"):
        texts.append("".join(piece.text or "" for piece in box.iterfind(".//{*}t")))
    return list(filter(None, dict.fromkeys(texts)))


def _split_placeholders(line: Line) -> Iterator[str]:
    place, cells = line
    for paragraphs in cells:
        for paragraph in paragraphs:
            for placeholder in dict.fromkeys(re.findall(_PLACEHOLDER, paragraph.text)):
                runs = [run.text for run in paragraph.runs]
                if sum(run.count(placeholder) for run in runs) < paragraph.text.count(placeholder):
                    yield f"In {place}, {placeholder} is split over runs: {shortened(str(runs), 160)}"
