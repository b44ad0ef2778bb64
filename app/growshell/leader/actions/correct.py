"""correct: the last result was wrong, or came from the wrong function."""

import time
from typing import Any, Literal

from growshell.data_manager.phrasings.spans import spans
from growshell.errors import Declined
from growshell.evolution.correct import NothingToMend, correct, last_call, misrouted
from growshell.front import Question
from growshell.leader.actions.action import Action, PutOff
from growshell.leader.actions.arguments import typed_answer
from growshell.leader.context import Context, Mistake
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

    def carry_out(self, context: Context) -> Outcome | PutOff:
        shell, request = context.shell, context.request
        if self._may_be_a_new_request(context):
            context.progress.blind = context.progress.alone = True
            return PutOff()
        try:
            last = last_call(shell, request.text, request.last_call)
        except NothingToMend as error:
            raise Mistake("that result came from no function. Compute it again, as the user now says", error) from None
        if last is None or (not request.last_call and time.time() - last.time > _RECENT_SECONDS):
            raise Declined("There is no recent result to correct. Make the request again first.")
        context.confirm_after_content(f"correct {last.call.capability}")
        if self.wrong_function:
            if not context.profile.trusted:
                context.confirm(f"Did your earlier request reach the wrong function? {last.request}", str(last.call))
            raise misrouted(shell, last)
        # It becomes a test that outranks all others, so it must be the user's word and not the model's.
        if self._is_the_users_result(request.text):
            return correct(shell, last, self.result, request.piped)
        question = Question(f"What should {last.call} give?", (), approvable=False)
        return correct(shell, last, typed_answer(context, question, "right result"), request.piped)

    def _may_be_a_new_request(self, context: Context) -> bool:
        """A small model takes a request that resembles the last for a complaint. That has no value but its result."""
        if context.profile.trusted or context.progress.alone:
            return False
        text = context.request.text
        return len(spans(text)) > (1 if self._is_the_users_result(text) and not self.wrong_function else 0)

    def _is_the_users_result(self, text: str) -> bool:
        return isinstance(self.result, bool) or is_written(self.result, text)
