"""Whether a request's own words show that a function is the one it asks for.

A model's pick is never enough, since small models pick the nearest function even when it does the opposite. The match
is clear only if the request says all that the function is about, nothing else, and in the same order.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from growshell.data_manager.entries import Function
from growshell.data_manager.phrasings import Phrasing
from growshell.data_manager.spans import spans, without
from growshell.data_manager.words import stems, words
from growshell.leader.grounding import is_label, is_written, leaves, without_values
from growshell.leader.request import Request

_IDLE = frozenset(
    stems("calculate compute convert determine find make generate show check write put turn work out much value")
    + stems("between based whether now")
)
"""Words that tell no job from another."""
_KINDS = frozenset(stems("number text string list integer date file table column"))
"""Words for what is passed, which a request need not say."""
_PIECES = re.compile(r"\{\w+\}|[-+*/^<>=$€£¥@#](?<!\w-)|[^\W_]+(?:['’]\w+)?|[,.;:?]")
_SPELLINGS = (
    (r"\bhow many\b|\bnumber of\b", "count"),
    (r"%|\bper cent\b|\bpercentage\b", " percent "),
    (r"\bwithout\b", "no"),
)
_NOUN_OF_NOUN = re.compile(r"\b(?!count\b)([a-z]+) of (?:an? |the )?(?!an?\b|the\b)([a-z]+)\b")
_CARRIES_ON = re.compile(
    r"^\W*(and|now|then|also|no|what about|how about)\b|\b(the same|again|instead|other way)\b|^那|呢\W*$",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"\s*(is|are|was|were|does|did|has)\b", re.IGNORECASE)


class Term(NamedTuple):
    stem: str
    is_target: bool
    """Whether it follows "to", "into" or the like, as the unit that a conversion ends in does."""


def _terms(text: str) -> list[Term]:
    text = text.replace("_", " ") if "{" not in text else text
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    terms, is_target = [], False
    for piece in _PIECES.findall(_NOUN_OF_NOUN.sub(r"\2 \1", text)):
        if piece.lower() in ("to", "into", "in", "as", "per", "than", "by"):
            is_target = True
        elif piece[0] in "{,.;:?" or piece.lower() in ("from", "of", "for", "with", "and"):
            is_target = False
        else:
            found = stems(piece) if words(piece) else [piece]
            terms += [Term(each, is_target) for each in found if each not in _IDLE]
    return terms


def reads_as_follow_up(text: str) -> bool:
    bare = without(text, spans(text))
    return bool(_CARRIES_ON.search(bare)) or not _terms(bare)


def says_nothing_but_values(text: str, arguments: Mapping[str, Any]) -> bool:
    """Whether the request is a follow-up such as "and 50?"."""
    return not {term.stem for term in _terms(without_values(text, arguments))} - {"again", "same", "instead"}


def is_clear(request: Request, arguments: Mapping[str, Any], function: Function, phrasings: Sequence[Phrasing]) -> bool:
    signature, last = function.signature, request.last
    follows_up = (
        last is not None and last.function == signature.name and says_nothing_but_values(request.text, arguments)
    )
    carried = last.arguments if last and follows_up else {}
    sources = "\n".join([request.text, *request.facts])
    if not all(
        value == "-"
        or is_written(value, sources)
        or carried.get(name) == value
        or is_label(signature, name, value, arguments, request.text)
        for name, value in arguments.items()
    ):
        return False
    template = without_values(request.text, arguments)
    if _splits_a_quotation(request.text, arguments) or _mislabelled(template, function):
        return False
    if follows_up:
        return True
    if _YES_OR_NO.match(request.text) and signature.returns != "bool":
        return False
    asked = _terms(template)
    earlier = [
        _terms(without_values(each.request, each.arguments)) for each in phrasings if each.function == signature.name
    ]
    named, described = _terms(signature.name), _terms(function.description)
    parameters = {term.stem for parameter in signature.inputs for term in _terms(parameter.name)}
    vocabulary = parameters | {term.stem for terms in (named, described, *earlier) for term in terms}
    if not asked or any(term.stem not in vocabulary for term in asked):
        return False
    # What both the user and the description said is essential, even where the name leaves it out.
    stressed = {term.stem for term in described} & {term.stem for terms in earlier[:1] for term in terms}
    essential = stressed - parameters - _KINDS - {"count"}
    by_name = _follows(asked, named, set()) and essential <= {term.stem for term in asked}
    in_order = all(_in_order(asked, terms, essential) for terms in earlier[:1])
    return (by_name and in_order) or any(
        _follows(asked, terms, parameters - {term.stem for term in named}) for terms in earlier
    )


def _follows(asked: Sequence[Term], reference: Sequence[Term], optional: set[str]) -> bool:
    """Whether `asked` has every telling term of `reference`, in its order and direction."""
    telling = [term for term in dict.fromkeys(reference) if term.stem not in _KINDS | optional]
    mine = [term for term in dict.fromkeys(asked) if term.stem in {each.stem for each in telling}]

    def ordered(terms: Sequence[Term]) -> list[Term]:
        return [term for term in terms if term.stem != "count"]

    return (
        bool(telling)
        and {term.stem for term in mine} == {term.stem for term in telling}
        and ordered(mine) == ordered(telling)
    )


def _in_order(asked: Sequence[Term], reference: Sequence[Term], essential: set[str]) -> bool:
    """Whether the words that the two share, besides the function's own, keep their order: "from small to large"."""
    shared = {term.stem for term in asked} & {term.stem for term in reference} - _KINDS - {"count"}
    targets = {term.stem for term in reference if term.is_target} & shared
    if not targets or targets == shared:
        return True
    return [term for term in asked if term.stem in shared | essential] == [
        term for term in reference if term.stem in shared | essential
    ]


def _splits_a_quotation(text: str, arguments: Mapping[str, Any]) -> bool:
    texts = [leaf for value in arguments.values() for leaf in leaves(value)]
    return any(span.text[1:-1] not in texts for span in spans(text) if span.kind == "quoted")


def _mislabelled(template: str, function: Function) -> bool:
    """Whether a value stands next to the name of another parameter, as the 20 in "20 percent" would as `bill`."""
    names = {parameter.name: {term.stem for term in _terms(parameter.name)} for parameter in function.signature.inputs}
    for name, after in re.findall(r"\{(\w+)\} ?(%|[^\W\d]+)", template):
        label = {term.stem for term in _terms(after)}
        if not label & names.get(name, set()) and any(label & other for other in names.values()):
            return True
    return False
