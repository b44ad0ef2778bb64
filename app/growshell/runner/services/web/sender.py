"""The HTTP requests of one call, and the user's say over those that change something."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from growshell.data_manager.state.grants import Grant
from growshell.errors import Declined, GrowshellError
from growshell.front import ALWAYS, NO, YES, Question, Unanswered
from growshell.runner.access import broker_for
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.web.hosts import host_of, hosts_in
from growshell.runner.services.web.waiting import WaitingRequest, answered_request, keep_request, key_of
from growshell.shell import Shell

if TYPE_CHECKING:
    from growshell.runner.services.web.broker import Broker


class Sender:
    def __init__(self, shell: Shell, name: str, grant: Grant, arguments: Mapping[str, object]) -> None:
        self._shell, self._name, self._grant, self._arguments = shell, name, grant, arguments
        self._stopped: GrowshellError | None = None
        self._has_sent = False
        self._answered = answered_request(shell.answers, name, grant.code)
        self._notes: list[str] = []
        self.seed = self._answered.seed if self._answered else os.urandom(32).hex()
        """For the call's random values, which are the same again if it has to wait."""
        # Made now if there are secrets, so that a missing one is asked for before anything runs.
        self._broker = self._open() if grant.secrets else None

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        self._broker = self._broker or self._open()
        return self._broker.send(self._as_shown(request))

    @property
    def troubles(self) -> tuple[str, ...]:
        troubles = list(self._broker.troubles) if self._broker else []
        if self._answered:
            troubles.append(f"{self._name} no longer made the request that waited, so it was not sent.")
        return (*troubles, *self._notes)

    def check(self) -> None:
        """Raise for a request that could not be asked about, whatever the code made of the refusal."""
        if self._stopped:
            raise self._stopped

    def _open(self) -> Broker:
        return broker_for(self._shell, self._grant, hosts_in(self._arguments), self._approve)

    def _as_shown(self, request: HttpRequest) -> HttpRequest:
        """The request that the user has answered for, in place of the first one like it."""
        if not self._answered:
            return request
        shown = self._answered.request
        if (request.method, host_of(request.url)) != (shown.method, host_of(shown.url)):
            return request
        if (request.url, request.body) != (shown.url, shown.body):
            self._notes.append(f"The request was as you saw it. {self._name} would word it differently by now.")
        self._answered = None
        del self._shell.answers[key_of(self._name)]
        return shown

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
            if isinstance(error, Unanswered) and self._has_sent:
                # Waiting would mean running the call again, and so sending the earlier request twice.
                self._stopped = Declined(f"One request was sent, and the next needs approval: {question.text}")
                return False
            if isinstance(error, Unanswered):
                waiting = WaitingRequest(request, question.fingerprint, self._grant.code, self.seed)
                keep_request(self._shell.answers, self._name, waiting)
            self._stopped = error
            return False
        self._shell.answers.pop(question.fingerprint, None)
        self._has_sent |= answer != NO.key
        if answer == ALWAYS.key:
            self._grant = self._grant._replace(sends_to=(*self._grant.sends_to, host))
            self._shell.grants.save(self._name, self._grant)
        return answer != NO.key
