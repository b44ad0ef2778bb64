"""A request, name or description as its telling words, each with the part that it plays."""

import re
from typing import NamedTuple

from growshell.data_manager.search.words import stems, words
from growshell.leader.lexicon import usual

KINDS = frozenset(stems("number text string list integer date file table column"))
"""Words for what is passed, which a request need not say."""
_IDLE = re.compile(
    r"(calculat|comput|determin|generat|writ|mak)(e|es|ing)|(convert|find|show|check|put|turn|value)s?"
    r"|much|between|based|whether|now|pls|whats",
    re.IGNORECASE,
)
"""Words that tell no job from another."""
_PIECES = re.compile(r"\{\w+\}|[-+*/^<>=$€£¥@#](?<!\w-)|[^\W_]+(?:['’]\w+)?|[,.;:?]")
_NOUN_OF_NOUN = re.compile(r"(?!count )\w+ of (?:an? |the )?\w+")
_TARGETS = ("to", "into", "in", "as", "per", "than", "by")
_GIVENS = ("with", "has", "have", "if", "whose")
_FILLERS = ("a", "an", "the", "of", "is", "are", ":")
_STILL_TELLING = ("but", "or", "just", "where", "when", "who")


class Term(NamedTuple):
    stem: str
    is_target: bool
    """Whether it follows "to", "into" or the like, as the unit that a conversion ends in does."""
    is_given: bool
    """Whether it follows "with", "has" or the like, and so is no longer what is asked for."""
    beside: frozenset[str]
    """The values that it stands next to, as "width" does in "a width of {width}" and in "{width} cm width"."""
    unit_of: str
    """The value that it directly follows, if any."""


def terms_in(text: str) -> list[Term]:
    """`text` has `{name}` in place of each value."""
    pieces = _PIECES.findall(usual(text.replace("_", " ") if "{" not in text else text))
    terms: list[Term] = []
    is_target, is_given, last = False, False, -9
    for place, piece in enumerate(pieces):
        word = piece.lower()
        is_given = word in _GIVENS or (is_given and piece not in ",.;:?")
        if word in _TARGETS:
            is_target = True
        elif piece[0] in "{,.;:?" or word in ("from", "of", "for", "with", "and"):
            is_target = False
        elif not _IDLE.fullmatch(word) and (
            found := stems(piece) if words(piece) and word not in _STILL_TELLING else [word]
        ):
            ahead = next((each for each in pieces[place + 1 : place + 5] if each.lower() not in _FILLERS), "")
            unit_of = _name(pieces[place - 1]) if place else ""
            beside = frozenset({unit_of, _name(ahead), terms[-1].unit_of if last == place - 1 else ""} - {""})
            # "The volume of a cone" is "the cone volume".
            turned = place - last < 4 and _NOUN_OF_NOUN.fullmatch(" ".join(pieces[last : place + 1]))
            at = len(terms) - bool(turned)
            terms[at:at] = [Term(each, is_target, is_given, beside, unit_of) for each in found]
            last = place
    return terms


def _name(piece: str) -> str:
    return piece[1:-1] if piece.startswith("{") else ""


def stems_in(text: str) -> set[str]:
    return {term.stem for term in terms_in(text)}


def covers(text: str, name: str) -> bool:
    """Whether `text` has every telling word of a function's `name`, and converts in the same direction."""
    wanted = terms_in(name)
    mine = [term.stem for term in wanted if term.stem not in KINDS]
    shared = [stem for stem in dict.fromkeys(term.stem for term in terms_in(text)) if stem in mine]
    converts = any(term.is_target for term in wanted)
    return bool(mine) and set(mine) == set(shared) and (not converts or shared[-1] == mine[-1])
