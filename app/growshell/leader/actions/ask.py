"""ask: put a question to the user."""

from typing import Literal

from pydantic import Field

from growshell.front import Question
from growshell.leader.actions.action import Action, Seen
from growshell.leader.actions.arguments import typed_answer
from growshell.leader.context import Context


class Ask(Action):
    action: Literal["ask"]
    question: str = Field(min_length=1)

    @property
    def title(self) -> str:
        return "ask you"

    def carry_out(self, context: Context) -> Seen:
        answer = typed_answer(context, Question(self.question, (), approvable=False), "answer")
        return Seen(f"The user answers: {answer}")
