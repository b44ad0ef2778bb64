"""The HTTP requests of one call, and the user's say over those that change something."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from growshell.data_manager.state.grants import Grant
from growshell.errors import Declined, GrowshellError
from growshell.front import ALWAYS, NO, YES, Question, Unanswered
from growshell.runner.access import broker_for
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.web.hosts import host_of, hosts_in
from growshell.shell import Shell

if TYPE_CHECKING:
    from growshell.runner.services.web.broker import Broker


class Sender:
    def __init__(self, shell: Shell, name: str, grant: Grant, arguments: Mapping[str, object]) -> None:
        self._shell, self._name, self._grant, self._arguments = shell, name, grant, arguments
        self._stopped: GrowshellError | None = None
        self._has_sent = False
        # Made now if there are secrets, so that a missing one is asked for before anything runs.
        self._broker = self._open() if grant.secrets else None

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        self._broker = self._broker or self._open()
        return self._broker.send(request)

    @property
    def troubles(self) -> tuple[str, ...]:
        return tuple(self._broker.troubles) if self._broker else ()

    def check(self) -> None:
        """Raise for a request that could not be asked about, whatever the code made of the refusal."""
        if self._stopped:
            raise self._stopped

    def _open(self) -> Broker:
        return broker_for(self._shell, self._grant, hosts_in(self._arguments), self._approve)

    def _approve(self, request: HttpRequest) -> bool:
        host = host_of(request.url)
        if self._stopped or host in self._grant.sends_to:
            self._has_sent = True
            return not self._stopped
        question = Question(
            f"Let {self._name} send {request.method} {request.url}?",
            (NO, YES, ALWAYS),
            evidence=request.body.decode(errors="replace"),
        )
        try:
            answer = self._shell.ask(question)
        except GrowshellError as error:
            # Waiting would mean running the call again, and so sending the earlier request twice.
            again = self._has_sent and isinstance(error, Unanswered)
            self._stopped = (
                Declined(f"One request was sent, and the next needs approval: {question.text}") if again else error
            )
            return False
        self._shell.answers.pop(question.fingerprint, None)
        self._has_sent |= answer != NO.key
        if answer == ALWAYS.key:
            self._grant = self._grant._replace(sends_to=(*self._grant.sends_to, host))
            self._shell.grants.save(self._name, self._grant)
        return answer != NO.key
