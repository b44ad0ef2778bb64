"""correct: the last result was wrong, or came from the wrong function."""

import time
from typing import Any, Literal

from growshell.errors import Declined
from growshell.evolution.correct import correct, last_call, misrouted
from growshell.front import Question
from growshell.leader.actions.action import Action
from growshell.leader.actions.arguments import typed_answer
from growshell.leader.context import Context
from growshell.outcome import Outcome
from growshell.runner.arguments.written import is_written

_RECENT_SECONDS = 3600
"""How long "that" may mean a call that was no part of this conversation."""


class Correct(Action):
    action: Literal["correct"]
    result: Any = None
    wrong_function: bool = False

    @property
    def title(self) -> str:
        return "correct the last result"

    def carry_out(self, context: Context) -> Outcome:
        shell, request = context.shell, context.request
        last = last_call(shell, request.last_call)
        if last is None or (not request.last_call and time.time() - last.time > _RECENT_SECONDS):
            raise Declined("There is no recent result to correct. Make the request again first.")
        context.confirm_after_content(f"correct {last.call.capability}")
        if self.wrong_function:
            raise misrouted(shell, last)
        # It becomes a test that outranks all others, so it must be the user's word and not the model's.
        if isinstance(self.result, bool) or is_written(self.result, request.text):
            return correct(shell, last, self.result, request.piped)
        question = Question(f"What should {last.call} give?", (), approvable=False)
        return correct(shell, last, typed_answer(context, question, "right result"), request.piped)
