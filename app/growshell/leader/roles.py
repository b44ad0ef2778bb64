"""Whether a request that has a function's words also gives its values, and asks for its result, the same way round.

"Side of a square with area 9" has all the words of "area of a square with side 3". Templates have `{name}` for values.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from growshell.leader.terms import KINDS, Term, stems_in, terms_in
from growshell_validators.signature import Signature

_ASKS_FOR = re.compile(
    r"\b(?:what|which)\b(?!['’]s| is| are| was| do| does| will| would)\W*(\w*)|\w\W+(?:what|which)\b", re.IGNORECASE
)
_YES_OR_NO = re.compile(r"\s*(is|are|was|were|does|did|has)\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"\s*(what|which|how|when)", re.IGNORECASE)
_BEFORE_A_VALUE = re.compile(r"(?:\b([a-z]+)[^\w{}]*)?\{(\w+)\}", re.IGNORECASE)
_FORMS = {r"[^@\s]+@[^@\s]+\.\w+": "email address", r"https?://\S+": "url link", r"\d{4}-\d\d-\d\d": "date"}
_RELATIONS = frozenset("to from by into in on at as per than over with".split())  # noqa: SIM905


def values_fit(template: str, signature: Signature, earlier: Sequence[str]) -> bool:
    """Whether each value is shown to be its parameter's: by a word beside it, or by a place that it had before."""
    owners: dict[str, set[str]] = {}
    for term in (term for each in earlier for term in terms_in(each) if term.beside):
        owners.setdefault(term.stem, set()).update(term.beside)
    named = {parameter.name: stems_in(parameter.name) for parameter in signature.inputs}
    owners |= {stem: {name for name in named if stem in named[name]} for own in named.values() for stem in own}
    labels = [term for term in terms_in(template) if term.beside and term.stem in owners]
    if any(term.beside.isdisjoint(owners[term.stem]) for term in labels):
        return False
    had_units = {term.unit_of for each in earlier for term in terms_in(each)} - {""}
    strange = [term for term in terms_in(template) if term.unit_of and term.stem not in owners]
    if any(term.unit_of in had_units or term.stem not in stems_in(signature.name) for term in strange):
        return False
    labelled = {name for term in labels if len(owners[term.stem]) == 1 for name in owners[term.stem]}
    types = {each.name: each.annotation.replace("int", "float") for each in signature.inputs}
    bare = {name: types[name] for _, name in _BEFORE_A_VALUE.findall(template) if name not in labelled}
    rivals = [name for name, kind in bare.items() if list(bare.values()).count(kind) > 1]
    plainly = " and ".join(f"{{{parameter.name}}}" for parameter in signature.inputs)
    relations = dict(_places(template, bare))

    def is_like(other: str) -> bool:
        kept = all(relations.get(name, "") in ("", word) for name, word in _places(other, bare) if word)
        return _places(template, rivals) == _places(other, rivals) and (kept or len(types) == 1)

    return any(map(is_like, earlier or [plainly]))


def _places(template: str, names: Collection[str]) -> list[tuple[str, str]]:
    """The values in order, each with the word that relates it. "From A to B" is the same as "A and B"."""
    before: dict[str, str] = {}
    for word, name in _BEFORE_A_VALUE.findall(template):
        if name in names:
            before.setdefault(name, word.lower() * (word.lower() in _RELATIONS - {"to" if before else "from"}))
    return list(before.items())


def asks_for_the_result(template: str, signature: Signature, earlier: Sequence[str], one_way: bool) -> bool:
    """Whether it asks for what the function returns. With `one_way`, its value could not be a result."""
    if (_OPEN_QUESTION if signature.returns == "bool" else _YES_OR_NO).match(template):
        return False
    named = stems_in(signature.name)
    targets = {term.stem for term in terms_in(signature.name) if term.is_target}
    labels = {stem for parameter in signature.inputs for stem in stems_in(parameter.name)}
    inputs = labels | KINDS
    usual = {found.lower() for each in earlier for found in _ASKS_FOR.findall(each)}
    for noun in _ASKS_FOR.findall(template):
        if noun.lower() not in usual and not (one_way and stems_in(noun) & named - inputs):
            return False

    def is_odd(term: Term) -> bool:
        """An input with no value beside it, or a result that is given."""
        if term.stem in targets - labels and term.beside and not term.is_target:
            return True
        if term.stem in named:
            return term.is_given and term.stem not in inputs
        return term.stem in inputs and not term.beside

    familiar = {term.stem for each in earlier for term in terms_in(each) if is_odd(term)}
    return all(term.stem in familiar for term in terms_in(template) if is_odd(term))


def evident_kinds(values: Iterable[object]) -> set[str]:
    """What the form of the values says, and so the request need not."""
    said = (kind for value in values for form, kind in _FORMS.items() if re.fullmatch(form, str(value)))
    return stems_in(" ".join(said))
