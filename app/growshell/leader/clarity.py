"""Whether a request's own words show that a function is the one it asks for.

A model's pick is never enough, since small models pick the nearest function even when it does the opposite. The match
is clear only if the request says all that the function is about, nothing else, and the same way round.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from growshell.data_manager.index.entries import Function
from growshell.data_manager.phrasings.spans import numbers_of, spans, without
from growshell.data_manager.phrasings.store import Phrasing
from growshell.leader.grounding import is_label, is_written, leaves, without_values
from growshell.leader.lexicon import spelled_out
from growshell.leader.request import Request
from growshell.leader.roles import asks_for_the_result, evident_kinds, values_fit
from growshell.leader.terms import KINDS, Term, stems_in, terms_in

_CARRIES_ON = re.compile(
    r"^\W*(and|now|then|also|no|what about|how about)\b|\b(the same|again|instead|other way)\b|^那|呢\W*$",
    re.IGNORECASE,
)


def reads_as_follow_up(text: str) -> bool:
    bare = without(text, spans(text))
    return bool(_CARRIES_ON.search(bare)) or not terms_in(bare)


def says_nothing_but_values(text: str, arguments: Mapping[str, Any]) -> bool:
    """Whether the request is a follow-up such as "and 50?"."""
    return stems_in(without_values(text, arguments)) <= {"again", "same", "instead"}


def is_clear(request: Request, arguments: Mapping[str, Any], function: Function, phrasings: Sequence[Phrasing]) -> bool:
    signature, last = function.signature, request.last
    follows_up = (
        last is not None and last.function == signature.name and says_nothing_but_values(request.text, arguments)
    )
    carried = last.arguments if last and follows_up else {}
    sources = "\n".join([request.text, *request.facts])
    if _splits_a_quotation(request.text, arguments) or not all(
        value == "-"
        or is_written(value, sources)
        or carried.get(name) == value
        or is_label(signature, name, value, arguments, request.text)
        for name, value in arguments.items()
    ):
        return False
    if follows_up:
        return True
    template = spelled_out(without_values(request.text, arguments), function.description)
    earlier, evident = _templates(function, phrasings), evident_kinds(arguments.values())
    return (
        _has_its_words(template, function, earlier, evident)
        and values_fit(template, signature, earlier)
        and asks_for_the_result(template, signature, earlier, one_way=bool(evident) and len(arguments) == 1)
    )


def may_be_clear(text: str, function: Function, phrasings: Sequence[Phrasing]) -> bool:
    """Whether the request has the function's words, and enough values, before a model has said which is which."""
    found = spans(text)
    values = sum(len(numbers_of(span)) if span.kind == "numbers" else 1 for span in found)
    template = spelled_out(without(text, found).replace("\0", "{value}"), function.description)
    evident = evident_kinds(span.text[1:-1] if span.kind == "quoted" else span.text for span in found)
    enough = values >= max(1, sum(parameter.default is None for parameter in function.signature.inputs))
    return enough and _has_its_words(template, function, _templates(function, phrasings), evident)


def _templates(function: Function, phrasings: Sequence[Phrasing]) -> list[str]:
    own = (each for each in phrasings if each.function == function.signature.name)
    return [spelled_out(without_values(each.request, each.arguments), function.description) for each in own]


def _has_its_words(template: str, function: Function, earlier: Sequence[str], evident: set[str]) -> bool:
    name, description = (
        spelled_out(text, function.description)
        for text in (function.signature.name.replace("_", " "), function.description)
    )
    asked, named, described, *before = (
        [term for term in terms_in(text) if term.stem not in evident]
        for text in (template, name, description, *earlier)
    )
    parameters = {stem for parameter in function.signature.inputs for stem in stems_in(parameter.name)}
    if not asked or not _stems(asked) <= parameters.union(*map(_stems, (named, described, *before))):
        return False
    labels = parameters - _stems(named)

    def restates(reference: Sequence[Term]) -> bool:
        """All that the user said before is essential: the code may heed a word that its name leaves out."""
        mine, theirs = (_tally(terms, labels | {"count"}) for terms in (asked, reference))
        by_name = _follows(asked, named, set()) and _in_order(asked, reference, labels)
        return all(mine[stem] == theirs[stem] for stem in theirs) and (by_name or _follows(asked, reference, labels))

    if before:
        return any(map(restates, before))
    return _follows(asked, named, set()) and _in_order(asked, described, labels)


def _tally(terms: Sequence[Term], labels: set[str]) -> Counter[str]:
    return Counter(term.stem for term in terms if term.stem not in labels | KINDS)


def _stems(terms: Sequence[Term]) -> set[str]:
    return {term.stem for term in terms}


def _order(terms: Sequence[Term], among: set[str]) -> list[tuple[str, bool]]:
    return list(dict.fromkeys((term.stem, term.is_target) for term in terms if term.stem in among - {"count"}))


def _follows(asked: Sequence[Term], reference: Sequence[Term], optional: set[str]) -> bool:
    """Whether `asked` has every telling term of `reference`, in its order and direction."""
    telling = _stems(reference) - KINDS - optional
    return bool(telling) and telling <= _stems(asked) and _order(asked, telling) == _order(reference, telling)


def _in_order(asked: Sequence[Term], reference: Sequence[Term], labels: set[str]) -> bool:
    """Whether the words that the two share keep their order. The units and labels of values may move with them."""
    moving = {term.stem for term in asked if term.beside} & {term.stem for term in reference if term.beside}
    shared = (_stems(asked) & _stems(reference)) - KINDS - labels - moving
    related = any(term.is_target or term.is_given for term in reference if term.stem in shared)
    return not related or [stem for stem, _ in _order(asked, shared)] == [stem for stem, _ in _order(reference, shared)]


def _splits_a_quotation(text: str, arguments: Mapping[str, Any]) -> bool:
    texts = [leaf for value in arguments.values() for leaf in leaves(value)]
    return any(span.text[1:-1] not in texts for span in spans(text) if span.kind == "quoted")
