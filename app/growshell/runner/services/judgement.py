"""The user's model, as a capability calls it. No text is paid for twice."""

import threading
from collections.abc import Callable
from functools import cached_property, partial

from growshell.data_manager.state.model_replies import keep_reply, replies_of
from growshell.disclosure import may_disclose
from growshell.errors import BudgetSpent, Declined
from growshell.models.choice import describe_model
from growshell.models.interface import Prompt
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply
from growshell.shell import Shell

LONGEST_TEXT = 200_000
MOST_TOKENS = 2_000

Work = Callable[[], HttpReply | HttpFailure]


class Judgement:
    def __init__(self, shell: Shell, capability: str) -> None:
        self._shell, self._capability = shell, capability
        self._lock = threading.Lock()
        self._turns: dict[str, threading.Lock] = {}
        self._used: set[str] = set()
        self._problems: set[str] = set()
        self._paid_for = 0
        self._has_leave = False

    @cached_property
    def _model_name(self) -> str:
        return describe_model(self._shell.home, self._shell.settings).name

    @cached_property
    def _replies(self) -> dict[str, str]:
        return replies_of(self._shell.home, self._capability, self._model_name)

    @property
    def notes(self) -> tuple[str, ...]:
        problems = tuple(f"A reply of the model could not be used: {problem}" for problem in self._problems)
        if not self._used:
            return problems
        counts = f"{self._paid_for} new, {len(self._used) - self._paid_for} remembered"
        return (
            f"A model's judgement is in this, and may be wrong. Replies of {self._model_name}: {counts}.",
            *problems,
        )

    def prepare(self, text: str) -> Work:
        """Get the user's leave, if it is needed. Any thread may then do the work."""
        if len(text) > LONGEST_TEXT:
            return partial(
                HttpFailure, "limit", f"The model takes {LONGEST_TEXT:,} characters at a time. Split the text."
            )
        text = text.encode(errors="replace").decode()
        with self._lock:
            if text not in self._replies and not self._has_leave:
                self.get_leave(text)
            turn = self._turns.setdefault(text, threading.Lock())
        return partial(self._reply, text, turn)

    def get_leave(self, text: str) -> None:
        """`text` stands for all that this run sends. `growshell replies` lists each, with its reply."""
        name = self._capability
        self._has_leave = may_disclose(self._shell, f"what {name} asks, such as {' '.join(text.split())!r:.80},", text)
        if not self._has_leave:
            raise Declined(f"{name} needs the model, and was not allowed to send it anything.")

    def _reply(self, text: str, turn: threading.Lock) -> HttpReply | HttpFailure:
        with turn:
            if text not in self._replies and (problem := self._ask(text)):
                self._problems.add(problem)
                return HttpFailure("limit", f"The model's reply cannot be used: {problem}")
        self._used.add(text)
        return HttpReply(200, "OK", (), self._replies[text].encode(errors="replace"))

    def _ask(self, text: str) -> str:
        """What is wrong with the reply, if anything."""
        from growshell.prompts import render

        try:
            (reply,) = self._shell.model.replies([Prompt("judgement", render("judgement", text=text), MOST_TOKENS)])
        except BudgetSpent as spent:
            raise BudgetSpent(
                f"{spent}\nThe replies so far are remembered, so another run goes on from here."
            ) from None
        if not reply.problem:
            keep_reply(self._shell.home, self._capability, self._model_name, text, reply.text.strip())
            with self._lock:
                self._replies[text] = reply.text.strip()
                self._paid_for += 1
        return reply.problem
