"""Noticing that a web service is down. Code that is judged or repaired then would learn to hide the error."""

from growshell.errors import Declined
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest, Web
from growshell.runner.services.web.broker import trouble_with
from growshell.runner.services.web.hosts import host_of

_UNAVAILABLE = (429, 502, 503, 504)


class Outage(Declined):
    kind = "outage"


class OutageWatch:
    def __init__(self, web: Web) -> None:
        self._web = web
        self._down: list[str] = []
        self._errors: dict[str, str] = {}
        """The other server errors, by host. A wrong request can cause one, so it counts only if nothing works."""
        self._working: set[str] = set()

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        outcome = self._web.send(request)
        if isinstance(outcome, HttpFailure):
            if outcome.kind in ("timeout", "connection"):
                self._down.append(outcome.message)
        elif outcome.status in _UNAVAILABLE:
            self._down.append(trouble_with(request, outcome))
        elif outcome.status >= 500:
            self._errors[host_of(request.url)] = trouble_with(request, outcome)
        else:
            self._working.add(host_of(request.url))
        return outcome

    def raise_if_down(self) -> None:
        troubles = self._down + [trouble for host, trouble in self._errors.items() if host not in self._working]
        if troubles:
            raise Outage(f"The build was stopped, and nothing was stored. {troubles[0]}")
