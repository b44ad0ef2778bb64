"""The sentences that a module's header declares, which are understood with no model.

A request that only resembles one is left to the model, so a gap takes little: a number, a date, a choice, a value that
is stored already, quoted text or one word. Only a gap after a colon takes any text.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from growshell.data_manager.library.header import declared, with_declared
from growshell.errors import BadInput
from growshell.runner.arguments.annotations import Type, parse_type
from growshell.screens.declaration import Screen, as_table, part_from
from growshell_validators.signature import Signature

MOST_SENTENCES = 30
GAP = re.compile(r"\{(\w+)\}")
_PATTERNS = {
    "int": r"-?\d+",
    "float": r"-?\d+(?:\.\d\d?)?",  # with three decimals, the point may mark the thousands
    "date": r"\d{4}-\d\d-\d\d|today|yesterday|tomorrow",
    "str": r".+",
    "literal": r".+",
}


class Sentence(NamedTuple):
    say: str = ""
    """With {PARAMETER} for each gap."""
    call: str = ""
    arguments: Mapping[str, Any] = {}

    @property
    def gaps(self) -> list[str]:
        return GAP.findall(self.say)


def sentences_in(source: str) -> list[Sentence]:
    """Raises BadInput for a declaration of the wrong form."""
    tables = declared(source, "sentences") or []
    if not isinstance(tables, list) or len(tables) > MOST_SENTENCES:
        raise BadInput(f"`sentences` must be a list of at most {MOST_SENTENCES} tables")
    return [part_from(Sentence(), table, "a sentence") for table in tables]


def sentences_in_words(source: str) -> str:
    """What the user may say, for a module that is new to them. Empty if it has no sentences."""
    lines = ["  " + GAP.sub(lambda gap: gap[1].upper(), sentence.say) for sentence in sentences_in(source)]
    return "\n".join(["These need no model:", *lines]) if lines else ""


def with_sentences(source: str, sentences: Sequence[Sentence]) -> str:
    return with_declared(source, "sentences", [as_table(sentence) for sentence in sentences])


def wording_problem(sentence: Sentence, signature: Signature) -> str:
    types = _types(signature)
    if unreadable := [name for name in sentence.gaps if types[name].kind not in _PATTERNS]:
        return f"a sentence cannot give {unreadable[0]}: a gap is for a text, a number, a date or a choice"
    if len(set(sentence.gaps)) < len(sentence.gaps) or len(sentence.gaps) > 4 or re.search(r"\}\s*\{", sentence.say):
        return "a sentence has at most 4 gaps, all different, with words between them"
    return "" if re.search(r"\w", GAP.sub("", sentence.say)) else "a sentence needs words of its own"


def arguments_in(
    request: str, sentence: Sentence, signature: Signature, screen: Screen, stored: Callable[[], Mapping[str, str]]
) -> dict[str, Any] | None:
    """None unless the request is that sentence. `stored` gives the texts in the data, by their folded spelling."""
    types, parts = _types(signature), GAP.split(" ".join(sentence.say.split()).rstrip(".?!"))
    words = parts[::2]
    pattern = re.escape(words[0])
    for name, after in zip(sentence.gaps, words[1:], strict=True):
        pattern += f"({_PATTERNS[types[name].kind]}){re.escape(after)}"
    # A wrong request must fail at once, and several gaps of any text could take long to try on a long one.
    if len(request) > 200 or not (found := re.fullmatch(pattern, " ".join(request.split()).rstrip(".?!"), re.I)):
        return None
    actions = [action for action in screen.actions if action.call == sentence.call]
    of_records = {name for action in actions for name in (*action.from_row, *action.choices)}
    arguments = dict(sentence.arguments)
    for name, before, text in zip(sentence.gaps, words, found.groups(), strict=False):
        if types[name].kind == "literal":
            arguments[name] = next((each for each in types[name].choices if str(each).lower() == text.lower()), None)
        elif types[name].kind == "str":
            arguments[name] = _text(text, stored(), name in of_records, takes_any=before.rstrip().endswith(":"))
        else:
            arguments[name] = text.lower()
    return None if None in arguments.values() else arguments


def _types(signature: Signature) -> dict[str, Type]:
    return {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}


def _text(text: str, stored: Mapping[str, str], must_be_stored: bool, takes_any: bool) -> str | None:
    quoted = re.fullmatch(r""""([^"]+)"|'([^']+)'""", text)
    if quoted:
        text = quoted[1] or quoted[2]
    if must_be_stored:
        return stored.get(text.casefold())
    return text if quoted or takes_any or " " not in text or text.casefold() in stored else None
