"""Asking which of the detector's guesses is right, where a table has too few letters past ASCII to tell."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from growshell.runner.tables.doubts import Doubt, Doubtful, Unsettled
from growshell.runner.tables.receipt import Receipt
from growshell.runner.tables.rows import Columns

if TYPE_CHECKING:
    from chardet import DetectionDict

SURE = 0.04
"""Below this confidence, the best guess is wrong about as often as it is right."""
MOST_READINGS = 9
_WORD_PAST_ASCII = rb"[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,20}"
_OTHER_SCRIPT = "[\u0370-\u1dff\u2200-\uffff]"
_NO_WORD = f"[A-Za-z]{_OTHER_SCRIPT}|{_OTHER_SCRIPT}[A-Za-z]|\ufffd"


def settle_encoding(content: bytes, guesses: Sequence["DetectionDict"], receipt: Receipt) -> tuple[str, Doubt | None]:
    """The encoding, and the doubt about it if that can wait until such letters are used."""
    best = guesses[0]["encoding"] or "utf-8"
    if best.lower().startswith("utf") or content.isascii():
        return best, None
    words = _word_for_each_letter(content)
    readings = _readings(b", ".join(words), guesses) if guesses[0]["confidence"] < SURE else {}
    best = next(iter(readings), best)
    if len(readings) > 1:
        first_line = content.partition(b"\n")[0]
        receipt.layout = (ascii(first_line[:200]),)
        where = "letters past ASCII" if first_line.isascii() else ""
        try:
            best = receipt.choose(
                "the encoding", "its letters fit several encodings", readings, "Save it as UTF-8", where
            )
        except Unsettled as stop:
            if not where:
                raise
            return best, stop.doubt
    sample = b", ".join(words[:3]).decode(best, "replace")
    receipt.remarks.append(f"Its text was taken to be {best}, as in {sample!r}")
    return best, None


def put_in_doubt(columns: Columns, doubt: Doubt, receipt: Receipt) -> None:
    """Each column that holds such letters, or may. If a column's name does, they all depend on the answer."""
    has_odd_name = not "".join(receipt.columns).isascii()
    odd = [index for index, values in enumerate(columns) if has_odd_name or any(map(_is_odd, values))]
    if odd:
        receipt.doubts.insert(0, doubt)
    for index in odd:
        columns[index] = [Doubtful(doubt, "str")] * len(columns[index])


def _is_odd(value: object) -> bool:
    return isinstance(value, Doubtful) or not str(value).isascii()


def _word_for_each_letter(content: bytes) -> list[bytes]:
    words, seen = [], set(range(128))
    for word in islice(re.finditer(_WORD_PAST_ASCII, content), 1000):
        if not seen.issuperset(word[0]):
            seen.update(word[0])
            words.append(word[0])
    return words


def _readings(sample: bytes, guesses: Sequence["DetectionDict"]) -> dict[str, str]:
    readings: dict[str, str] = {}
    for name in filter(None, (guess["encoding"] for guess in guesses)):
        text = sample.decode(name, "replace")
        if text not in readings.values() and not re.search(_NO_WORD, text) and len(readings) < MOST_READINGS:
            readings[name] = text
    return readings
