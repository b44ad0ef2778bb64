"""Naming a stored record. A model that is not shown the data has to guess how it is spelt."""

from difflib import get_close_matches

from growshell.errors import Declined
from growshell.front import Choice, Question
from growshell.leader.actions.arguments import not_in_the_request
from growshell.leader.context import Context
from growshell.leader.progress import Json
from growshell.runner.data import read_data
from growshell.runner.functions import StoredFunction
from growshell.screens.declaration import Screen, screen_in

_MOST_OFFERED = 5


def with_stored_names(context: Context, stored: StoredFunction, arguments: Json) -> Json:
    """If a text that the screen would take from a row is a guess, and is not stored, the user picks the one meant."""
    guessed = not_in_the_request(arguments, context.request.text) if stored.signature.keeps_data else {}
    screen = (screen_in(context.shell.source(stored.entry)) if guessed else None) or Screen()
    actions = [action for action in screen.actions if action.call == stored.signature.name]
    fields = {name: field for action in actions for name, field in action.from_row.items()}
    arguments = dict(arguments)
    for name in sorted(guessed.keys() & fields.keys()):
        if isinstance(guessed[name], str):
            arguments[name] = _meant(context, stored.entry.name, fields[name], guessed[name])
    return arguments


def _meant(context: Context, capability: str, field: str, guess: str) -> str:
    rows = [row for table in read_data(context.shell.home, capability).values() for row in table.values()]
    texts: dict[str, str] = {row[field].casefold(): row[field] for row in rows if isinstance(row.get(field), str)}
    if not texts or guess.casefold() in texts:
        return texts.get(guess.casefold(), guess)
    nearest = [texts[each] for each in get_close_matches(guess.casefold(), texts, _MOST_OFFERED, cutoff=0)]
    choices = [Choice(str(number), text[:100]) for number, text in enumerate(nearest, 1)]
    text = f"{capability} has no {field} {guess!r}. Which do you mean?"
    answer = context.shell.ask(Question(text, (Choice("n", "none of these"), *choices), approvable=False))
    if not answer.isdecimal():
        raise Declined(f"{capability} has no {field} {guess!r}, so nothing was done.")
    return nearest[int(answer) - 1]
