"""Asking which of the detector's guesses is right, where a table has too few letters past ASCII to tell."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from growshell.runner.tables.receipt import Receipt

if TYPE_CHECKING:
    from chardet import DetectionDict

SURE = 0.04
"""Below this confidence, the best guess is wrong about as often as it is right."""
MOST_READINGS = 9
_WORD_PAST_ASCII = rb"[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,20}"


def settle_encoding(content: bytes, guesses: Sequence["DetectionDict"], receipt: Receipt) -> str:
    best = guesses[0]["encoding"] or "utf-8"
    if best.lower().startswith("utf") or content.isascii():
        return best
    words = dict.fromkeys(word[0] for word in islice(re.finditer(_WORD_PAST_ASCII, content), 20))
    sample = b", ".join(islice(words, 3))
    if guesses[0]["confidence"] < SURE and not _is_western(content, best):
        receipt.layout = (ascii(content.partition(b"\n")[0][:200]),)
        problem = "its letters fit several encodings"
        best = receipt.choose("the encoding", problem, _readings(sample, guesses), "Save it as UTF-8")
    receipt.remarks.append(f"Its text was taken to be {best}, as in {sample.decode(best, 'replace')!r}")
    return best


def _is_western(content: bytes, guess: str) -> bool:
    """Most spreadsheets that don't save UTF-8 save Windows-1252, whose languages have few accents in a row."""
    reads_alike = content.decode(guess, "replace") == content.decode("cp1252", "replace")
    return reads_alike and not re.search(rb"[\x80-\xff]{3}", content)


def _readings(sample: bytes, guesses: Sequence["DetectionDict"]) -> dict[str, str]:
    readings: dict[str, str] = {}
    for name in filter(None, (guess["encoding"] for guess in guesses)):
        text = sample.decode(name, "replace")
        if text not in readings.values() and len(readings) < MOST_READINGS:
            readings[name] = text
    return readings
