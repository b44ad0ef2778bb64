"""Whether a model's pick of a function may run. A small model picks the nearest one even when it does the opposite."""

from growshell.data_manager.state.conversations import Turn
from growshell.generator.profiles.check import Claim, chance_of
from growshell.leader.actions.arguments import not_in_the_request, references_in
from growshell.leader.context import Context
from growshell.leader.progress import Json
from growshell.leader.trust.made_up import made_up
from growshell.runner.functions import StoredFunction, is_repeatable

_LIKELY = 0.5
_POSSIBLE = 0.1


def is_trusted(context: Context, stored: StoredFunction, arguments: Json, standalone: bool, schedule: str) -> bool:
    """If not, the job is stated afresh, and the function may yet be proved to do it."""
    profile = context.profile
    if profile.trusted:
        return True
    repeatable = is_repeatable(context.shell, stored)
    if repeatable and profile.sure_above is None:
        return False
    background = what_it_refers_to(context, arguments, standalone)
    claim = Claim(context.request.text, stored.signature.name, stored.description, arguments, background)
    chance = chance_of(context.shell, claim)
    if profile.sure_above is not None and chance > profile.sure_above:
        return True
    is_unlikely = chance < _LIKELY and not schedule
    if is_unlikely and chance > _POSSIBLE and made_up(context, stored.entry.name, stored.signature, arguments):
        # The doubt may be about that text alone, and the user is asked for their own before the call.
        return context.agrees(f"Do you mean {stored.name}?", stored.description)
    if repeatable or (is_unlikely and not followed_up(context, stored, standalone)):
        return False
    # It is random, uses the web or keeps data, so no run can prove it. Its own data can be put back by undo.
    if is_unlikely:
        context.confirm(f"Is this the call that you mean? {claim.call}", stored.description)
    return True


def followed_up(context: Context, stored: StoredFunction, standalone: bool) -> Turn | None:
    """The conversation's last call, if the request goes on from it with the same function."""
    turn = context.request.last_call
    is_same = turn and (turn.capability, turn.function) == (stored.entry.name, stored.signature.name)
    return turn if is_same and not standalone else None


def what_it_refers_to(context: Context, arguments: Json, standalone: bool) -> list[str]:
    """What a reader needs besides the request's text. One that stands alone is judged alone."""
    request = context.request
    lines = [f"The user added: {answer}" for answer in dict.fromkeys(context.progress.answers)]
    if not_in_the_request(arguments, request.text):
        lines += [f"About the user: {fact}" for fact in request.facts[-context.profile.facts_shown :]]
    if not standalone or references_in(arguments):
        lines += [f"The request before it: {turn.request}" for turn in request.turns[-1:]]
    return lines
