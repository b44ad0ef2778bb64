"""remember: keep a fact about the user for later requests."""

from typing import Literal

from pydantic import Field

from growshell.data_manager.phrasings.spans import spans
from growshell.data_manager.state.facts import remember_fact
from growshell.leader.actions.action import Action
from growshell.leader.context import Context
from growshell.outcome import Outcome


class Remember(Action):
    action: Literal["remember"]
    fact: str = Field(min_length=1)

    @property
    def title(self) -> str:
        return "remember a fact"

    def carry_out(self, context: Context) -> Outcome:
        context.confirm_after_others_words(f"remember: {self.fact}")
        # A fact counts as the user's own words, so it must name no place that they did not.
        context.confirm_places([span.text for span in spans(self.fact) if span.kind in ("path", "url")])
        remember_fact(context.shell.home, self.fact)
        return Outcome("answered", result=f"I will remember: {self.fact}")
