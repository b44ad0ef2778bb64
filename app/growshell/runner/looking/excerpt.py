"""Choosing the lines, paragraphs or cells that tell the most, when not all of them fit."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from growshell.runner.looking.description import shortened

GAP = "…"
_FIRST, _BEST, _LAST = 2, 3, 2
_SHORTEST_CUT = 160


class Passage(NamedTuple):
    place: str
    """Such as `line 7`. It may be empty."""
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


def excerpt(passages: Sequence[Passage], words: str, characters: int) -> str:
    """All of them if they fit. Otherwise the start, those with the rarest of the `words`, and the end, in order."""
    whole = "\n".join(map(str, passages[: characters + 2]))
    if len(whole) <= characters:
        return whole
    asked = _words_in(words)
    longest = min(max(_SHORTEST_CUT, characters // min(len(passages), 8)), characters // 2)
    chosen: dict[int, str] = {}
    room = characters - len(GAP)
    for index in most_telling_first([passage.text for passage in passages], words):
        line = str(passages[index]._replace(text=_cut(passages[index].text, asked, longest)))
        room -= len(line) + 1
        if index - 1 not in chosen and index + 1 not in chosen:
            room -= len(GAP) + 1
        if room < 0:
            break
        chosen[index] = line
    lines = []
    for index in sorted(chosen):
        lines.append(chosen[index])
        if index + 1 not in chosen and index + 1 < len(passages):
            lines.append(GAP)
    return "\n".join(lines)


def most_telling_first(texts: Sequence[str], words: str) -> list[int]:
    """The places of the texts: the start, those with the rarest of the `words`, the end, and then the rest."""
    matching, every = best_matches(texts, words), range(len(texts))
    return list(dict.fromkeys([*every[:_FIRST], *matching[:_BEST], *every[-_LAST:], *matching, *every]))


def best_matches(texts: Sequence[str], words: str) -> list[int]:
    """The places of the texts that have any of the `words`, those with the rarest first."""
    asked = _words_in(words)
    found = [asked.intersection(re.findall(r"\w+", text.casefold())) for text in texts] if asked else []
    texts_with = Counter(word for each in found for word in each)
    scores = {index: sum(1 / texts_with[word] for word in each) for index, each in enumerate(found) if each}
    return sorted(scores, key=lambda index: -scores[index])


def _words_in(request: str) -> set[str]:
    return set(re.findall(r"\w{3,}|\d+", request.casefold()))


def _cut(text: str, asked: set[str], characters: int) -> str:
    """A long text is cut around the rarest word asked."""
    if len(text) <= characters:
        return text
    lowered = text.lower()
    present = [word for word in sorted(asked) if word in lowered]
    start = lowered.find(min(present, key=lowered.count)) - characters // 3 if present else 0
    return shortened(GAP + text[start:] if start > 0 else text, characters)
