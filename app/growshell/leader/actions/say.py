"""say: answer in words."""

from typing import Literal

from pydantic import Field

from growshell.data_manager.phrasings.spans import spans
from growshell.leader.actions.action import Action, PutOff
from growshell.leader.context import Context
from growshell.outcome import Outcome

OWN_WORDS = "These are the model's own words. No code checked them."


class Say(Action):
    action: Literal["say"]
    text: str = Field(min_length=1)

    @property
    def title(self) -> str:
        return "answer"

    def carry_out(self, context: Context) -> Outcome | PutOff:
        # A small model guesses at what code should work out.
        if not context.profile.trusted and spans(context.request.text) and not context.progress.steps:
            return PutOff('If code can work this out from its values, "call" or "build". Only if it cannot, "say" it.')
        return Outcome("answered", result=self.text, notes=(OWN_WORDS,))
