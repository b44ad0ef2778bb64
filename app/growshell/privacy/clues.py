"""The pieces of a private text that would give something away if they stood in outgoing text.

A capability rightly shares plain words, short phrases and small numbers with the request that it was built for. So a
piece is a clue only if it is a name, a code or an uncommon number, or is too unlikely to be there by chance.
"""

import builtins
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from growshell.privacy import rarity
from growshell.privacy.sources import Kind
from growshell.privacy.tokens import is_unspaced, keys, number_keys, tokens

_PHRASE_WORDS = {Kind.REQUEST: 9, Kind.FACT: 4, Kind.VALUE: 5}
"""How many words in a row count as a quotation. A description repeats fewer of its request."""
_SURPRISING = 9
"""One chance in a billion: `hello world` is likelier, and `divorce hearing` is not."""
_LONGEST_UNSPACED_NAME = 8
_WORDS_OF_CODE = frozenset([*dir(builtins), "mark"])
"""Max and Mark are names, but any module may have `max` or `pytest.mark`."""

_QUOTED = re.compile(r"""(?<!\w)(["'`])(.{1,500}?)\1(?!\w)|[“„‘«「『](.{1,500}?)[”“’»」』]""")
_CHUNK = re.compile(r"""[^\s"'`<>()\[\]{},;\u3000-\u9fff]+""")
_CODE_SIGN = re.compile(r"[\d@/\\]")
_ADDRESS = re.compile(r"\w@\w|://|^(?:~|\.\.?)?/.+/|^~/|^[A-Za-z]:\\|/.+/|/.+\.[A-Za-z]")
_HOST = re.compile(r"(?:://(?:[^/@]*@)?|@)([\w-]+(?:\.[\w-]+)+)")
_RESERVED_HOST = re.compile(r"(?:^|\.)example\.\w+$|^127\.")
_FILE_NAME = re.compile(r"(\S+)\.[a-z]\w{1,3}")
_SPACED_DIGITS = re.compile(r"\d{2,}(?:\)?[ -]\(?\d{2,}){2,}")
_BINARY = re.compile(r"[01]{1,4}|[01]*1")
_PLAIN_DATE = re.compile(r"\d{4}-(?:\d\d-01|12-31)")
_SENTENCE_END = re.compile(r"[.!?:\n]")


class Clue(NamedTuple):
    keys: tuple[str, ...]
    """Tokens in a row, or one number."""
    is_number: bool = False
    is_short: bool = False
    """Whether a large table would hold it by chance."""
    needs_capital: bool = False
    """Whether it takes a capital in the outgoing text to show that it is a name."""


class Vocabulary(NamedTuple):
    """All that the outgoing text holds. Nothing else need be judged."""

    words: set[str]
    pairs: set[tuple[str, str]]
    """Words that stand side by side."""
    numbers: set[str]

    def may_hold(self, phrase: tuple[str, ...]) -> bool:
        return phrase[0] in self.words and all(pair in self.pairs for pair in pairwise(phrase))


def clues_in(text: str, kind: Kind, outgoing: Vocabulary) -> Iterator[Clue]:
    if kind is Kind.FOUND:
        yield Clue(keys(text), needs_capital=text.istitle())
        return
    for number in number_keys(text):
        if number in outgoing.numbers and _is_uncommon(number):
            yield Clue((number,), is_number=True, is_short=len(_digits(number)) < 7)
    if _CODE_SIGN.search(text):
        yield from (code for code in _codes(text) if outgoing.may_hold(code.keys))
    words = keys(text)
    if outgoing.words.isdisjoint(words):
        return
    if not text.islower() or not text.isascii() or any(map(rarity.is_personal_name, words)):
        yield from _names(text, outgoing)
    if not text.isascii():
        yield from _unspaced_names(words)
    yield from _phrases(words, _PHRASE_WORDS[kind], outgoing)
    if kind is Kind.VALUE:
        yield from _whole_value(text.strip(), outgoing)
    for quoted in _QUOTED.finditer(text):
        yield from clues_in(quoted[2] or quoted[3], Kind.VALUE, outgoing)


def _digits(number: str) -> str:
    """The significant ones."""
    return number.replace(".", "").strip("0")


def _is_uncommon(number: str) -> bool:
    """Tests are full of small and round numbers, years, binary, powers of two and 12345."""
    digits = _digits(number)
    if len(set(number)) == 1 or _BINARY.fullmatch(number) or digits in ("1", "5") or number in "1234567890":
        return False
    if "." in number or len(number) > 18:
        return len(digits) >= 4
    value = int(number)
    if value < 1000 or 1900 <= value <= 2100 or value.bit_count() == 1:
        return False
    return value >= 10_000 or value % 500 != 0


def _codes(text: str) -> Iterator[Clue]:
    """Addresses, paths, dates, telephone numbers and identifiers."""
    for chunk in _CHUNK.findall(text) + _SPACED_DIGITS.findall(text):
        parts = keys(chunk)
        if len(parts) < 2:
            continue
        if _ADDRESS.search(chunk):
            yield Clue(parts)
            host = _HOST.search(chunk)
            if host and not _RESERVED_HOST.search(host[1]):
                yield Clue(keys(host[1]))
        elif _is_code(chunk, parts):
            yield Clue(parts, is_short=len(chunk) <= 10)
            joined = keys("".join(parts))
            if len(joined) == 1:
                yield Clue(joined)


def _is_code(chunk: str, parts: tuple[str, ...]) -> bool:
    """`SHA-256`, `base64` and `12.50` are not codes."""
    digit_runs = [part for part in parts if part.isdigit()]
    digits = sum(map(len, digit_runs))
    if len(digit_runs) == len(parts):
        return len(parts) >= 3 and digits >= 7 and not _PLAIN_DATE.fullmatch(chunk.rstrip(".?!"))
    return (len(digit_runs) >= 2 and len(parts) >= 4) or (digits >= 4 and parts[0].isalpha())


def _names(text: str, outgoing: Vocabulary) -> Iterator[Clue]:
    """Personal names, rare words with a capital, and unlikely pairs of words with capitals."""
    previous_name, previous_end = "", 0
    for key, start, end in tokens(text):
        written, gap = text[start:end], text[previous_end:start]
        starts_sentence = previous_end == 0 or bool(_SENTENCE_END.search(gap))
        is_acronym = written.isupper() and len(written) <= 3
        is_word = len(key) > 1 and not key.isdigit() and not is_acronym and key not in rarity.public_names()
        is_proper = is_word and written.istitle() and not starts_sentence
        if key in _WORDS_OF_CODE:
            if is_proper and rarity.is_personal_name(key):
                yield Clue((key,), is_short=True, needs_capital=True)
        elif is_word and key in outgoing.words:
            if is_proper and gap and rarity.is_rare(written.casefold()):
                yield Clue((key,), is_short=True)
            elif rarity.is_personal_name(key) and (len(key) > 2 or is_proper):
                yield Clue((key,), is_short=True, needs_capital=written.islower())
            elif written.istitle() and len(key) > 3 and rarity.is_unknown(written.casefold()):
                yield Clue((key,), is_short=True)
        if is_proper and previous_name and gap in (" ", "-"):
            pair = (previous_name, key)
            if rarity.surprise(pair) >= _SURPRISING - 1 or any(map(rarity.is_personal_name, pair)):
                yield Clue(pair)
                yield Clue((previous_name + key,))
        is_name = is_proper or (is_word and written.istitle() and rarity.is_personal_name(key))
        previous_name, previous_end = key if is_name else "", end


def _unspaced_names(words: tuple[str, ...]) -> Iterator[Clue]:
    for unspaced, group in groupby(words, is_unspaced):
        run = "".join(group) if unspaced else ""
        for start in range(len(run) - 1):
            for end in range(start + 2, min(start + _LONGEST_UNSPACED_NAME, len(run)) + 1):
                piece = run[start:end]
                if rarity.is_personal_name(piece) or (rarity.is_full_name(piece) and not _cuts_words(run, start, end)):
                    yield Clue(tuple(piece), is_short=True)


def _cuts_words(run: str, start: int, end: int) -> bool:
    """The end of one word and the start of the next may happen to read as a name."""
    if start == 0 or end == len(run):
        return False
    return not rarity.is_rare(run[start - 1 : start + 1]) and not rarity.is_rare(run[end - 1 : end + 1])


def _phrases(words: tuple[str, ...], length: int, outgoing: Vocabulary) -> Iterator[Clue]:
    for start, first in enumerate(words):
        size = 2 * length if is_unspaced(first) else length
        phrase = words[start : start + size]
        if len(phrase) == size and outgoing.may_hold(phrase) and _is_surprising(phrase):
            yield Clue(phrase)


def _is_surprising(words: tuple[str, ...]) -> bool:
    return rarity.surprise(word for word in words if not word.isdigit() and not _is_letter(word)) >= _SURPRISING


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


def _whole_value(value: str, outgoing: Vocabulary) -> Iterator[Clue]:
    file_name = _FILE_NAME.fullmatch(value)
    if file_name:
        value = file_name[1]
    words = keys(value)
    if not words or not outgoing.may_hold(words):
        return
    if all(map(is_unspaced, words)):
        if len(words) > 1 and rarity.is_rare("".join(words)):
            yield Clue(words, is_short=len(words) < 4)
    elif len(words) == 1:
        if _is_private_word(value, words[0]):
            yield Clue(words, is_short=True)
    elif _looks_like_field(value) and not file_name:
        return
    elif _is_surprising(words) or _is_street_address(value, words) or _is_spaced_code(value, words):
        yield Clue(words)


def _is_private_word(written: str, key: str) -> bool:
    if len(key) < 3 or key.isdigit() or key in rarity.public_names():
        return False
    if rarity.is_personal_name(key):
        return len(key) > 3 or written.istitle()
    if written.islower() or written.isupper():
        return len(key) > 4 and not rarity.is_listed(written.casefold())
    return rarity.is_rare(written.casefold())


def _looks_like_field(value: str) -> bool:
    return value.isidentifier() and value.islower()


def _is_street_address(value: str, words: tuple[str, ...]) -> bool:
    return " " in value and value.istitle() and any(map(str.isdigit, words)) and len(words) > 2


def _is_spaced_code(value: str, words: tuple[str, ...]) -> bool:
    """Such as a postcode or a number plate."""
    return value.isupper() and " " in value and any(map(str.isdigit, words)) and len(words) > 2
