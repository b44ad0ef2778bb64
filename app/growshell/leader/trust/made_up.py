"""A small model fills a gap in a request with a text of its own. None of those may reach the user's records."""

from growshell.data_manager.search.words import stems
from growshell.front import Question
from growshell.leader.actions.arguments import is_a_fixed_day, typed_answer
from growshell.leader.context import Context
from growshell.leader.progress import Json
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.written import leaves
from growshell.runner.data import read_data
from growshell_validators.signature import Signature


def in_place_of_made_up(context: Context, capability: str, signature: Signature, arguments: Json) -> Json:
    """The user's own text for each one that the model made up."""
    return {
        name: typed_answer(context, _question(name, arguments[name]), name.replace("_", " "))
        for name in made_up(context, capability, signature, arguments)
    }


def made_up(context: Context, capability: str, signature: Signature, arguments: Json) -> list[str]:
    """The parameters whose text is neither in the user's words nor stored already."""
    if context.profile.trusted or not signature.keeps_data:
        return []
    names = []
    for parameter in signature.inputs:
        value = arguments.get(parameter.name)
        if not isinstance(value, str) or parse_type(parameter.annotation).kind != "str":
            continue
        if repr(value) == parameter.default or not is_a_fixed_day(value):
            continue
        # An answer that was given may hold the words of the guess.
        was_asked = _question(parameter.name, value).fingerprint in context.shell.answers
        if was_asked or not (_was_said(context, value) or _is_stored(context, capability, value)):
            names.append(parameter.name)
    return names


def _question(name: str, guess: str) -> Question:
    text = f"What is the {name.replace('_', ' ')}? The model guessed {guess!r:.200}."
    return Question(text, choices=(), approvable=False)


def _was_said(context: Context, text: str) -> bool:
    """Word by word, in any form. Numbers are left aside, since a date or a time may be worked out."""
    turns = [f"{turn.arguments} {turn.result}" for turn in context.request.turns]
    said = set(stems("\n".join([context.request.words, *context.progress.answers, *turns])))
    return all(word in said or word.isdecimal() for word in stems(text))


def _is_stored(context: Context, capability: str, text: str) -> bool:
    values = leaves(read_data(context.shell.home, capability))
    return any(isinstance(value, str) and value.casefold() == text.casefold() for value in values)
