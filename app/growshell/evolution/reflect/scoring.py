"""Scoring a change to the set of capabilities, by replaying the past requests that it could affect."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from growshell.data_manager.search.words import stems
from growshell.data_manager.state.ledger import Use
from growshell.evolution.reflect.duplicates import UNUSED_DAYS
from growshell.gate.proposal import Proposal, Retirement
from growshell.runner.call import find_function
from growshell.runner.functions import StoredFunction, functions_of
from growshell.runner.replay import arguments_of, hidden_call, renamed, replay, stored_subject
from growshell.shell import Shell
from growshell_validators.agreement import ran, same_behaviour

_MOST_USES = 5_000
_MOST_RUN = 50
_MOST_ROUTED = 6

Router = Callable[[str, Sequence[StoredFunction]], str | None]
"""The capability that the Leader would call for a request, if the library also had those functions."""


class History(NamedTuple):
    """The calls that served the user, oldest first."""

    seen: list[Use]
    unseen: list[Use]
    """The latest third, which whatever proposes a change is not shown."""


class Replayed(NamedTuple):
    """Whether one past request is served rightly."""

    use: Use
    before: bool
    after: bool


def history_of_use(shell: Shell) -> History:
    since = time.time() - UNUSED_DAYS * 86_400
    uses = [use for use in reversed(shell.ledger.recent(_MOST_USES)) if use.time > since]
    served = [
        use
        for use, then in zip_longest(uses, uses[1:])
        if use.function and not use.error and not _complains_of(use, then)
    ]
    cut = len(served) - (len(served) + 1) // 3
    return History(served[:cut], served[cut:])


def replay_history(shell: Shell, proposal: Proposal, history: History, route: Router) -> list[Replayed]:
    """Newest first, so that the limits never cut off the unseen requests. Nothing has any effect."""
    uses = list({(use.request, repr(use.arguments)): use for use in [*history.seen, *history.unseen]}.values())[::-1]
    added = functions_of(version.module.entry for version in proposal.versions)
    replayed = [each for gone in proposal.retired for each in _without(shell, gone, uses)]
    return replayed + list(_beside(shell, added, uses, route))


def in_words(replayed: Sequence[Replayed], history: History) -> str:
    if not replayed:
        return "No past request would be served differently."
    unseen = sum(each.use in history.unseen for each in replayed)
    before, after = sum(each.before for each in replayed), sum(each.after for each in replayed)
    counted = f"Of {len(replayed)} past requests replayed, {unseen} unseen,"
    return f"{counted} {before} are served rightly now and {after} with it."


def _complains_of(use: Use, following: Use | None) -> bool:
    if following is None:
        return False
    had_it_changed = following.route == "revised" and following.capability == use.capability
    return had_it_changed or following.request.startswith("/correct")


def _without(shell: Shell, gone: Retirement, uses: Sequence[Use]) -> list[Replayed]:
    """A request for a retired capability is served rightly if its heir gives the same result."""
    theirs = [use for use in uses if use.capability == gone.name][:_MOST_RUN]
    if not gone.heir:
        return [Replayed(use, True, False) for use in theirs]
    (entry, old), (heir, new) = find_function(shell, gone.name), find_function(shell, gone.heir)
    calls = [(use, each) for use in theirs if (each := arguments_of(shell, old.signature, use)) is not None]
    before = replay(shell, stored_subject(shell, entry), [hidden_call(old.signature, each, {}) for _, each in calls])
    passed_on = [hidden_call(new.signature, renamed(each, old.signature, new.signature), {}) for _, each in calls]
    after = replay(shell, stored_subject(shell, heir), passed_on)
    return [Replayed(use, ran(a), same_behaviour(a, b)) for (use, _), a, b in zip(calls, before, after, strict=True)]


def _beside(shell: Shell, added: Sequence[StoredFunction], uses: Sequence[Use], route: Router) -> Iterator[Replayed]:
    """A new function can only draw away a request that the model routes, and that has a word in common with it."""
    words = {stem for each in added for stem in stems(f"{each.signature.name} {each.description}")}
    near = [use for use in uses if not use.request.startswith("/") and words & set(stems(use.request))]
    routed = [use for use in near if not shell.phrasings.recall(use.request)]
    for use in routed[:_MOST_ROUTED]:
        yield Replayed(use, route(use.request, ()) == use.capability, route(use.request, added) == use.capability)
