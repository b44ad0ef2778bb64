"""The user's side of a real call: what it yields and prints is shown, and its questions are put to them."""

import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from growshell.errors import BadInput
from growshell.events import Printed, Running, Yielded
from growshell.front import Question, Unattended
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply
from growshell.shell import Shell

if TYPE_CHECKING:
    from growshell.runner.services.judgement import Judgement

QUICK_SECONDS = 0.2
"""A stream that ends sooner is shown as any list is."""
LONG_JOB_SECONDS = 2
LONGEST_PROMPT = 4_000


class CallAudience:
    def __init__(self, shell: Shell, name: str, may_use_model: bool, on_wait: Callable[[], None]) -> None:
        """`on_wait` is called whenever the code starts to wait, for as long as it likes."""
        self._shell, self._name, self._may_use_model, self.waits = shell, name, may_use_model, on_wait
        self.outside: Callable[[Any], Any] = lambda value: value
        """Puts the user's paths in place of a stage's."""
        self.is_live = False
        self.is_stream = False
        self._held: list[Yielded | Printed] = []
        self._held_since = 0.0
        self._is_running = False
        self._has_slept = False
        self._has_asked = False

    @cached_property
    def _judgement(self) -> "Judgement":
        from growshell.runner.services.judgement import Judgement

        return Judgement(self._shell, self._name)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._judgement.notes if "_judgement" in vars(self) else ()

    def yielded(self, values: list[object]) -> None:
        self.is_stream = True
        self._show(Yielded(self.outside(values)))

    def printed(self, text: str) -> None:
        self._show(Printed(self.outside(text)))

    def sleeps(self) -> None:
        self.waits()
        self._has_slept, self._held_since = True, self._held_since or time.monotonic()
        if self.is_stream:
            self._go_live()

    def tick(self) -> None:
        patience = QUICK_SECONDS if self.is_stream else LONG_JOB_SECONDS
        if not self._held_since or time.monotonic() - self._held_since < patience:
            return
        self._go_live()
        if (self.is_stream or self._has_slept) and not (self._is_running or self._has_asked):
            self._is_running = True
            self.waits()
            self._shell.front.emit(Running(self._name))

    def answer(self, prompt: str) -> str | None:
        front, prompt = self._shell.front, self.outside(prompt)[-LONGEST_PROMPT:]
        if isinstance(front, Unattended):
            raise BadInput(
                f"{self._name} asks {prompt.strip()[:200]!r}, and nobody can answer in a schedule, a panel or an MCP "
                "call. Nothing was changed. Run it in the app or a terminal."
            )
        self._has_asked = True
        self.waits()
        self._go_live()
        if self._shell.piped_answers is not None:
            line = next(self._shell.piped_answers, None)
            self.printed(f"{prompt}{line or ''}\n")
            return line
        return front.ask(Question(prompt, (), approvable=False, asker=self._name))

    def consult(self, text: str) -> Callable[[], HttpReply | HttpFailure]:
        if not self._may_use_model:
            return partial(HttpFailure, "refused", "The capability's header does not have `model = true`.")
        self.waits()
        return self._judgement.prepare(self.outside(text))

    def _show(self, event: Yielded | Printed) -> None:
        self._held_since = self._held_since or time.monotonic()
        self._held.append(event)
        if self.is_live:
            self._go_live()

    def _go_live(self) -> None:
        self.is_live = True
        for event in self._held:
            self._shell.front.emit(event)
        self._held.clear()
