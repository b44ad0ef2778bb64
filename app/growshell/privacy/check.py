"""Find the user's private text in any text that is about to leave the home.

findings = find_private_text(home, [Outgoing("notes.md", text)])
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from growshell.data_manager.state.database import reading
from growshell.home import Home
from growshell.privacy.clues import Clue, Vocabulary, clues_in
from growshell.privacy.sources import Kind, Source, private_sources, secret_values
from growshell.privacy.tokens import keys, normalize, number_keys, numbers, tokens

_LONGEST_ORIGIN = 100
_LARGE_SOURCE = 200
"""With more values than this, a source holds common names and short numbers by chance."""


class Outgoing(NamedTuple):
    path: str
    """Where the text is. It is checked too, and an approval holds for this place alone."""
    text: str | None
    """None for what cannot be read as text."""
    commit: str = ""


class Finding(NamedTuple):
    text: str
    """Empty for a secret, and for what cannot be read."""
    origin: str
    path: str
    line: int
    """0 for the path itself, or the whole file."""
    commit: str
    fingerprint: str
    """The same for the same text at the same path, in whichever line or commit."""


class _Origin(NamedTuple):
    description: str
    only_in: str
    """It counts only at paths that contain this."""


class _Match(NamedTuple):
    start: int
    end: int
    origin: str


class _Scanned(NamedTuple):
    place: Outgoing
    text: str
    """The path on line 0, and then the content, with no secret in either."""
    words: tuple[str, ...]
    numbers: tuple[str, ...]


def find_private_text(
    home: Home, outgoing: Iterable[Outgoing], sources: Iterable[Source] | None = None
) -> list[Finding]:
    """Every finding, approved or not. `sources` are by default all the private records of the home."""
    secrets = secret_values(home)
    findings: list[Finding] = []
    scanned: list[_Scanned] = []
    for item in outgoing:
        place = item._replace(path=_without(secrets, item.path))
        if item.text is None:
            findings.append(_finding(place, "", "this is not text, so it cannot be checked", 0, item.commit))
        text = item.path.replace("\n", " ") + "\n" + (item.text or "")
        findings += _secrets_in(place, text, secrets)
        text = _readable(text, secrets)
        scanned.append(_Scanned(place, text, keys(text), tuple(number_keys(text))))
    if not scanned:
        return []

    with reading(home):
        clues = _ClueIndex(private_sources(home) if sources is None else sources, _vocabulary(scanned), secrets)
    for each in scanned:
        for match in _merge(clues.matches(each)):
            text = " ".join(each.text[match.start : match.end].split())
            line = each.text.count("\n", 0, match.start)
            findings.append(_finding(each.place, text, match.origin, line, " ".join(keys(text))))
    return findings


def _vocabulary(scanned: Iterable[_Scanned]) -> Vocabulary:
    vocabulary = Vocabulary(set(), set(), set())
    for each in scanned:
        vocabulary.words.update(each.words)
        vocabulary.pairs.update(pairwise(each.words))
        vocabulary.numbers.update(each.numbers)
    return vocabulary


class _ClueIndex:
    def __init__(self, sources: Iterable[Source], vocabulary: Vocabulary, secrets: Mapping[str, str]) -> None:
        self._numbers: dict[str, list[_Origin]] = defaultdict(list)
        self._phrases: dict[tuple[str, ...], dict[tuple[bool, str], _Origin]] = defaultdict(dict)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        """Of the phrases that start with each word."""
        for source in sources:
            is_large = len(source.texts) > _LARGE_SOURCE
            clues: set[Clue] = set()
            for text in source.texts:
                clues.update(clues_in(_readable(text, secrets), source.kind, vocabulary))
            description = _shorten(_without(secrets, source.description))
            for clue in clues:
                is_local = source.kind is Kind.FOUND or (is_large and clue.is_short)
                self._add(clue, _Origin(description, source.place if is_local else ""))

    def _add(self, clue: Clue, origin: _Origin) -> None:
        if clue.is_number:
            self._numbers[clue.keys[0]].append(origin)
        elif clue.keys:
            self._phrases[clue.keys].setdefault((clue.needs_capital, origin.only_in), origin)
            self._lengths[clue.keys[0]].add(len(clue.keys))

    def matches(self, scanned: _Scanned) -> Iterator[_Match]:
        path = scanned.place.path
        if not self._numbers.keys().isdisjoint(scanned.numbers):
            for number in numbers(scanned.text):
                for origin in self._numbers.get(number.key, ()):
                    if origin.only_in in path:
                        yield _Match(number.start, number.end, origin.description)
                        break
        if self._lengths.keys().isdisjoint(scanned.words):
            return
        spans = None
        for first, word in enumerate(scanned.words):
            for length in self._lengths.get(word, ()):
                phrase = scanned.words[first : first + length]
                for (needs_capital, only_in), origin in self._phrases.get(phrase, {}).items():
                    if only_in not in path:
                        continue
                    spans = spans or tokens(scanned.text)
                    start, end = spans[first].start, spans[first + len(phrase) - 1].end
                    if not needs_capital or scanned.text[start:end].istitle():
                        yield _Match(start, end, origin.description)


def _merge(matches: Iterable[_Match]) -> Sequence[_Match]:
    """Matches that overlap become one, with the origin of the first and longest."""
    merged: list[_Match] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if merged and match.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(match.end, merged[-1].end))
        else:
            merged.append(match)
    return merged


def _secrets_in(place: Outgoing, text: str, secrets: Mapping[str, str]) -> Iterator[Finding]:
    if not secrets:
        return
    spellings = (text, normalize(text))
    for description, value in secrets.items():
        for spelling in spellings:
            if value in spelling:
                yield _finding(place, "", description, spelling.count("\n", 0, spelling.index(value)), value)
                break


def _readable(text: str, secrets: Mapping[str, str]) -> str:
    """Secrets are taken out of both sides first, so that no other finding can show a part of one."""
    return _without(secrets, normalize(_without(secrets, text)))


def _without(secrets: Mapping[str, str], text: str) -> str:
    for value in sorted(secrets.values(), key=len, reverse=True):
        text = text.replace(value, "***")
    return text


def _shorten(description: str) -> str:
    line = " ".join(description.split())
    return line if len(line) <= _LONGEST_ORIGIN else line[: _LONGEST_ORIGIN - 3] + "..."


def _finding(place: Outgoing, text: str, origin: str, line: int, identity: str) -> Finding:
    fingerprint = hashlib.sha256(ascii((place.path, identity)).encode()).hexdigest()
    return Finding(text, origin, place.path, line, place.commit, fingerprint)
