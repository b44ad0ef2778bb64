"""The encoding of a text file. A few accented letters can fit several, and then the user is asked."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import chardet

from growshell.errors import BadInput
from growshell.runner.tables.doubts import Doubt, Doubtful
from growshell.runner.tables.grid import shown
from growshell.runner.tables.receipt import Receipt
from growshell.runner.tables.rows import Record

FROM_A_TELLING_BYTE = re.compile(rb"(?s)[\x00\x1b\x80-\xff](?:(?<=\x1b)[^\n]*|[^,;\t\n]*).?")
"""To the end of its cell. After an escape, letters are made of any ASCII, so it is to the end of the line."""
SAMPLE_CELLS = 2000
CLEAR_LEAD = 3
"""How many times as confident chardet must be of one text as of the next."""
LEAST_CONFIDENCE = 0.01
MOST_READINGS = 8
UNKNOWN = "it is not a workbook, nor text in a known encoding. Save it as UTF-8"


class Reading(NamedTuple):
    encodings: list[str]
    """All those that give the same text, the likeliest first."""
    confidence: float
    cells: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The stored answer. It names them all, since the user has not chosen among them for a later file."""
        return " or ".join(sorted(self.encodings))


def readings_of(content: bytes) -> list[Reading]:
    """The likeliest first, and that alone if it is clear."""
    sample = b"".join(islice(_telling_cells(content), SAMPLE_CELLS))
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(sample, ignore_threshold=True, encoding_era=era, prefer_superset=True)
    if len(guesses) == 1:
        return [Reading([guesses[0]["encoding"] or "utf-8"], guesses[0]["confidence"])]
    cells = b"\n".join(dict.fromkeys(_telling_cells(content)))
    by_text: dict[tuple[str, ...], Reading] = {}
    for guess in guesses:
        encoding = str(guess["encoding"])
        try:
            texts = tuple(cells.decode(encoding).split("\n"))
        except UnicodeDecodeError:
            continue
        if texts in by_text:
            by_text[texts].encodings.append(encoding)
        elif len(by_text) < MOST_READINGS:
            by_text[texts] = Reading([encoding], guess["confidence"], texts)
    readings = list(by_text.values())
    if not readings:
        raise BadInput(UNKNOWN)
    if len(readings) > 1 and readings[0].confidence > max(LEAST_CONFIDENCE, CLEAR_LEAD * readings[1].confidence):
        return readings[:1]
    return readings


def _telling_cells(content: bytes) -> Iterator[bytes]:
    """The cells that are not plain ASCII. Dates and amounts around them would drown what they show."""
    end = 0
    for found in FROM_A_TELLING_BYTE.finditer(content):
        before = content[max(end, found.start() - 40) : found.start()]
        yield re.split(rb"[,;\t\n]", before)[-1] + found[0]
        end = found.end()


def decode(content: bytes, reading: Reading) -> str:
    try:
        return content.decode(reading.encodings[0])
    except UnicodeDecodeError as error:
        raise BadInput(UNKNOWN) from error


def encoding_doubts(readings: Sequence[Reading], records: list[Record], receipt: Receipt) -> list[Doubt]:
    """One for each column that depends on the encoding. A cell that was read as a date or an amount proves it."""
    if len(readings) == 1:
        return []
    labels = dict(zip([reading.name for reading in readings], _examples(readings), strict=True))
    problem = f"its encoding is not clear, so {labels[readings[0].name]} could be {labels[readings[1].name]}"
    doubt = Doubt(receipt.source, receipt.layout, "the encoding", problem, labels, "Save it as UTF-8", is_shared=True)
    unclear = {each.column for each in receipt.doubts if not each.problem.isascii()}
    for name in receipt.columns:
        if not name.isascii() or not all(str(record[name]).isascii() for record in records):
            unclear.add(name)
    return [doubt._replace(column=name) for name in receipt.columns if name in unclear]


def _examples(readings: Sequence[Reading]) -> list[str]:
    """The same cells in each reading: enough of them to tell all the readings apart."""
    examples: list[tuple[str, ...]] = [()] * len(readings)
    for cells in zip(*(reading.cells for reading in readings), strict=True):
        longer = [(*example, cell) for example, cell in zip(examples, cells, strict=True)]
        if len(set(longer)) > len(set(examples)):
            examples = longer
    return [", ".join(shown(cell.strip(',;\t\r" ')) for cell in example) for example in examples]


def withhold(doubts: Sequence[Doubt], records: list[Record], receipt: Receipt) -> None:
    """Any other doubt about these columns waits, since it may come from the wrong encoding."""
    columns = {doubt.column for doubt in doubts}
    receipt.doubts = [*doubts, *(doubt for doubt in receipt.doubts if doubt.column not in columns)]
    for doubt in doubts:
        is_text = all(type(record[doubt.column]) is str for record in records)
        placeholder = Doubtful(doubt, "str" if is_text else "float")
        receipt.converted.pop(doubt.column, None)
        receipt.chosen.pop(doubt.column, None)
        for record in records:
            record[doubt.column] = placeholder
