"""Reading the history of use, and proposing what might serve it better. Nothing is applied."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from growshell.data_manager.library.identity import read_identity
from growshell.data_manager.state.crashes import noted_crashes
from growshell.data_manager.state.frozen import frozen_names
from growshell.data_manager.state.journal import Note, endings, write_note
from growshell.data_manager.state.model_replies import replies_of, reply_counts
from growshell.errors import BadInput, BudgetSpent, CapabilityFailed, Declined, ModelUnavailable, Waiting
from growshell.evolution.crashes import repair
from growshell.evolution.reflect.duplicates import merges, retirements
from growshell.evolution.reflect.ideas import IDEA, built, think_of
from growshell.evolution.reflect.rules import FEWEST_REPLIES, rules_for
from growshell.evolution.reflect.scoring import Router, history_of_use, in_words, replay_history
from growshell.evolution.reflect.sequences import sequences
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.generator.json_reply import Misunderstood
from growshell.outcome import Outcome
from growshell.runner.data import read_data
from growshell.shell import Shell
from growshell_validators.rules import has_rules

MOST_FRUITLESS = 2
MOST_ROUNDS = 5
MOST_PROPOSALS = 20
_LEAST_FAILURES = 2
_USES_SEARCHED = 500


class Found(NamedTuple):
    proposal: str
    outcome: str
    id: str = ""
    """Its place in the inbox, if it waits there."""
    detail: str = ""


def reflect(shell: Shell, theme: str, route: Router, characters: Callable[[], int]) -> Outcome:
    """`characters` says how much content the model can take in."""
    reflection = _Reflection(shell, theme, route)
    error = None
    try:
        reflection.on_the_history()
        reflection.on_the_replies(characters)
        stop = reflection.on_the_theme()
    except BudgetSpent as spent:
        stop = str(spent)
    except ModelUnavailable as missing:
        stop, error = f"Fixes and new ideas need a model. {missing}", missing
    found = reflection.found
    waiting = sum(bool(each.id) for each in found)
    told = f"Waiting for you: {waiting}. See them: growshell proposals" if waiting else "There is nothing to propose."
    if error and not waiting:
        return Outcome(error=error, notes=(told,))
    return Outcome("answered", result=[each._asdict() for each in found], notes=(stop, told))


class _Reflection:
    def __init__(self, shell: Shell, theme: str, route: Router) -> None:
        self._shell, self._theme, self._route = shell, theme, route
        self._history = history_of_use(shell)
        self._tried = [idea for idea, ending in endings(shell.home).items() if ending != "accepted"]
        self.found: list[Found] = []

    def on_the_history(self) -> None:
        """What needs no model comes first."""
        shell, seen = self._shell, self._history.seen
        shell.status("Reading the history of use")
        for proposal in chain(merges(shell, seen), sequences(shell, seen), retirements(shell)):
            if len(self.found) >= MOST_PROPOSALS:
                break
            if proposal.idea not in self._tried and proposal.bases.keys().isdisjoint(frozen_names(shell.home)):
                self._offer(proposal)
        failed = (
            use for use in shell.ledger.recent(_USES_SEARCHED) if (use.error or "").startswith(CapabilityFailed.kind)
        )
        failures = Counter(use.capability for use in failed)
        for crash in noted_crashes(shell.home):
            if failures[crash.capability] >= _LEAST_FAILURES and crash.idea not in self._tried:
                with self._entered(f"Repair {crash.capability}", f"It has failed {failures[crash.capability]} times."):
                    repair(shell, crash, asked_for=False, only_propose=True)

    def on_the_replies(self, characters: Callable[[], int]) -> None:
        """An idea that came to nothing is tried again once there are twice as many replies."""
        shell = self._shell
        for name, count in reply_counts(shell.home).items():
            entry, idea = shell.index.get(name), f"rules for {name} {(count // FEWEST_REPLIES).bit_length()}"
            if count < FEWEST_REPLIES or idea in self._tried or name in frozen_names(shell.home):
                continue
            if not entry or entry.problem or has_rules(shell.source(entry)):
                continue
            shell.status(f"Writing rules from the {count:,} replies that {name} has had")
            summary = f"Answer some calls of {name} by rules"
            try:
                proposal = replace(rules_for(shell, entry, replies_of(shell.home, name), characters()), idea=idea)
            except BudgetSpent:
                raise
            except Waiting as stop:
                self.found.append(Found(summary, "failed", detail=str(stop)))
            except Declined as error:
                write_note(shell.home, Note(time.time(), idea, summary, "reflect", "", "", "failed", str(error)))
                self.found.append(Found(summary, "failed", detail=str(error)))
            else:
                with self._entered(summary, proposal.expectation):
                    submit(shell, proposal, only_propose=True)

    def on_the_theme(self) -> str:
        """Rounds of one new idea each. Returns why they ended."""
        mission, fruitless = read_identity(self._shell.library).mission, 0
        if not (self._theme or mission):
            return "For new ideas, give a theme: growshell reflect THEME"
        for number in range(MOST_ROUNDS):
            self._shell.status(f"Thinking of idea {number + 1}")
            fruitless = 0 if self._new_idea(mission) else fruitless + 1
            if fruitless == MOST_FRUITLESS:
                return f"Stopped after {fruitless} rounds that came to nothing."
        return f"Stopped after {MOST_ROUNDS} rounds."

    def _new_idea(self, mission: str) -> bool:
        shell, names = self._shell, [idea.removeprefix(IDEA) for idea in self._tried if idea.startswith(IDEA)]
        try:
            spec = think_of(shell, self._theme, mission, names, shell.usage.calls)
        except Misunderstood:
            return False
        if spec.name in names or shell.index.named(spec.name) or read_data(shell.home, spec.name):
            return False
        idea, summary = IDEA + spec.name, f"Add {spec.name}"
        self._tried.append(idea)
        try:
            proposal = built(shell, spec)
        except BudgetSpent:
            raise
        except Declined as error:
            write_note(
                shell.home, Note(time.time(), idea, summary, "reflect", "", spec.main.description, "failed", str(error))
            )
            self.found.append(Found(summary, "failed", detail=str(error)))
            return False
        self._offer(proposal)
        return bool(self.found[-1].id)

    def _offer(self, proposal: Proposal) -> None:
        replayed = replay_history(self._shell, proposal, self._history, self._route)
        score = in_words(replayed, self._history)
        proposal = replace(
            proposal, source="reflect", request=self._theme, expectation=f"{proposal.expectation} {score}"
        )
        if sum(each.after for each in replayed) < sum(each.before for each in replayed):
            write_note(self._shell.home, proposal.note("dropped", score))
            self.found.append(Found(proposal.summary, "dropped", detail=score))
            return
        with self._entered(proposal.summary, proposal.expectation):
            submit(self._shell, proposal, only_propose=True)

    @contextmanager
    def _entered(self, summary: str, reason: str) -> Iterator[None]:
        """A proposal that is only proposed always ends in a stop."""
        try:
            yield
        except BudgetSpent:
            raise
        except Waiting as stop:
            self.found.append(Found(summary, "waiting" if stop.pending.id else "failed", stop.pending.id, reason))
        except (Declined, BadInput) as error:
            self.found.append(Found(summary, "failed", detail=str(error)))
