"""Words and numbers in a form that is the same however they are written: `Maria Müller`, `maria_muller`, `85,000.0`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import regex

# Where words have no spaces between them, or endings attach to a name, each character is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"[{_UNSPACED}]|\d+|\p{{Lu}}?\p{{Ll}}[\p{{Ll}}\p{{M}}]*|\p{{Lu}}+(?!\p{{Ll}})|[\p{{Lo}}\p{{M}}--{_UNSPACED}]+",
    regex.V1,
)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_DIGIT = re.compile("[0-9]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\[nrt](?![a-z]*\\[A-Z])")
_URL_ESCAPE = re.compile(r"(?:%[0-9a-fA-F]{2})+")
_DIGEST = re.compile(r"\b(?=\d*[a-f])[0-9a-f]{16,}\b")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_GROUPED_NUMBER = re.compile(r"(?<!\d)(\d{1,3}(?:,\d\d)*(?:[,._' ]\d{3})+|\d+(?=,\d))(?:[.,](\d+))?(?!\d)")


class Token(NamedTuple):
    key: str
    start: int
    end: int


def normalize(text: str) -> str:
    """The text with the escapes of Python, JSON and URLs spelled out. It keeps its lines."""
    text = _ESCAPE.sub(_unescape, text)
    text = _URL_ESCAPE.sub(lambda escape: unquote(escape[0]).replace("\n", " "), text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _unescape(escape: re.Match[str]) -> str:
    halves = escape[0].encode().decode("unicode_escape")
    text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " " if text.isspace() else text.replace("\n", " ")


def fold(word: str) -> str:
    """Without case or accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare)


def tokens(text: str) -> list[Token]:
    return [Token(fold(found[0]), *found.span()) for found in _TOKEN.finditer(text)]


def keys(text: str) -> tuple[str, ...]:
    """The keys of `tokens(text)`, several times as quickly."""
    found: list[str] = []
    for chunk in text.split():
        found += _chunk_keys(chunk)
    return tuple(found)


@lru_cache(maxsize=100_000)
def _chunk_keys(chunk: str) -> tuple[str, ...]:
    return tuple(map(fold, _TOKEN.findall(chunk)))


def is_unspaced(key: str) -> bool:
    return not key.isascii() and bool(_UNSPACED_CHARACTER.match(key))


def numbers(text: str) -> Iterator[Token]:
    """Every reading of every number: `85.000` is both 85 and 85000."""
    text = _DIGEST.sub(lambda digest: "x" * len(digest[0]), text)
    for found in _PLAIN_NUMBER.finditer(text):
        whole, _, fraction = found[0].partition(".")
        yield Token(_number_key(whole, fraction), *found.span())
    for found in _GROUPED_NUMBER.finditer(text):
        whole = re.sub(r"\D", "", found[1])
        yield Token(_number_key(whole, found[2] or ""), *found.span())


def number_keys(text: str) -> set[str]:
    """The keys of `numbers(text)`, several times as quickly."""
    found: set[str] = set()
    for line in text.split("\n"):
        found.update(_line_numbers(line))
    return found


@lru_cache(maxsize=100_000)
def _line_numbers(line: str) -> tuple[str, ...]:
    if not _DIGIT.search(line):
        return ()
    return tuple(number.key for number in numbers(line))


def _number_key(whole: str, fraction: str) -> str:
    return f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").rstrip(".")
