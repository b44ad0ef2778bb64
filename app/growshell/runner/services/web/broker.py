"""Deciding on each request of sandboxed code, and making those that are allowed.

A redirect goes back to the code as it is, so following it is another request, checked like the first.
"""

import threading
from collections.abc import Callable, Collection, Sequence
from urllib.parse import urlsplit, urlunsplit

from growshell.cancel import Cancel
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.secrets import Secret
from growshell.runner.services.web.hosts import Origin, origin_of
from growshell.runner.services.web.swapping import Scrubber, with_values
from growshell.runner.services.web.transport import exchange, names_an_address

READING = ("GET", "HEAD")
METHODS = (*READING, "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
METHOD_OVERRIDES = ("x-http-method", "x-http-method-override", "x-method-override")
MOST_REQUESTS = 1000
REQUEST_BYTES = 64 << 20
REQUEST_SECONDS = 600
MOST_TROUBLES = 10


def only_reads(request: HttpRequest) -> bool:
    return request.method in READING and not any(name.lower() in METHOD_OVERRIDES for name, _ in request.headers)


class Broker:
    def __init__(
        self,
        hosts: Collection[str],
        secrets: Sequence[Secret],
        approve: Callable[[HttpRequest], bool],
        cancel: Cancel,
        seconds: float | None = None,
    ) -> None:
        """`seconds` is the run's own time limit, if it has one: no reply is awaited for longer."""
        self._seconds = seconds or REQUEST_SECONDS
        self._hosts, self._secrets, self._approve, self._cancel = hosts, secrets, approve, cancel
        self._lock = threading.Lock()
        self._count = 0
        self._troubles: dict[tuple[str, str], str] = {}

    @property
    def troubles(self) -> list[str]:
        """What went wrong, in words for the user, whatever the code made of it. A retry that worked clears it."""
        with self._lock:
            return list(dict.fromkeys(self._troubles.values()))[:MOST_TROUBLES]

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        origin = self.admit(request)
        outcome = origin if isinstance(origin, HttpFailure) else self._send(request, origin)
        trouble = outcome.message if isinstance(outcome, HttpFailure) else trouble_with(request, outcome)
        with self._lock:
            if not trouble and only_reads(request):
                self._troubles.pop((request.method, request.url), None)
            elif trouble and self._count <= MOST_REQUESTS + 1:
                self._troubles[request.method, request.url] = trouble
        return outcome

    def admit(self, request: HttpRequest) -> Origin | HttpFailure:
        """Count a request, and say where it may go or why it may not."""
        origin = origin_of(request.url)
        with self._lock:
            self._count += 1
            if self._count > MOST_REQUESTS:
                return HttpFailure("limit", f"One run may make {MOST_REQUESTS} requests. Split the job.")
        if origin is None or request.method not in METHODS:
            return HttpFailure("refused", "Only ordinary requests to http and https URLs are sent.")
        if not origin.among(self._hosts):
            advice = "To allow it, add it to `hosts` in the capability's header."
            return HttpFailure("refused", f"{origin.host} is not a granted host, so nothing was sent to it. {advice}")
        if len(request.body) > REQUEST_BYTES:
            return HttpFailure("limit", f"The request to {origin.host} is over the limit of {REQUEST_BYTES >> 20} MB.")
        return origin

    def _send(self, request: HttpRequest, origin: Origin) -> HttpReply | HttpFailure:
        # Rebuilt, so that what is shown and sent can mean no other host than the one that was checked.
        request = request._replace(url=urlunsplit((origin.scheme, origin.host, *urlsplit(request.url)[2:4], "")))
        secrets = [secret for secret in self._secrets if origin.among(secret.hosts)]
        filled = with_values(request, secrets)
        if origin_of(filled.url) != origin:
            return HttpFailure("refused", "A secret cannot be part of a host's name.")
        chosen = names_an_address(origin.name) or f"{origin.name}:{origin.port}" in self._hosts
        if filled != request and origin.scheme == "http" and not chosen:
            advice = f"Use https, or grant {origin.name}:{origin.port}."
            return HttpFailure("refused", f"A secret is not sent to {origin.host} unencrypted. {advice}")
        if not only_reads(request) and not self._approve(request):
            return HttpFailure("refused", f"{request.method} to {origin.host} was not approved, so it was not sent.")
        outcome = self._in_time(filled, origin)
        if isinstance(outcome, HttpFailure):
            return outcome
        reply = Scrubber(secrets, request, filled).reply(outcome)
        length = () if request.method == "HEAD" else (("Content-Length", str(len(reply.body))),)
        return reply._replace(headers=reply.headers + length)

    def _in_time(self, request: HttpRequest, origin: Origin) -> HttpReply | HttpFailure:
        """A thread makes the exchange, because neither a name lookup nor a trickling reply can be interrupted."""
        outcomes: list[HttpReply | HttpFailure] = []
        over = threading.Event()

        def work() -> None:
            try:
                outcomes.append(exchange(request, origin, over))
            finally:
                over.set()

        try:
            with self._cancel.calling(over.set):
                threading.Thread(target=work, name="http request", daemon=True).start()
                over.wait(self._seconds)
            late = HttpFailure("timeout", f"{origin.host} did not finish its reply in {self._seconds:g} s.")
            return outcomes[0] if outcomes else late
        finally:
            over.set()


def trouble_with(request: HttpRequest, reply: HttpReply) -> str:
    if reply.status < 400:
        return ""
    parts = urlsplit(request.url)
    place = f"{parts.netloc.rpartition('@')[2]}{parts.path[:200]}"
    if reply.status == 404:
        return f"{place} was not found (HTTP 404). Check the address."
    if reply.status == 429:
        wait = next((value[:40] for name, value in reply.headers if name.lower() == "retry-after"), "")
        when = f"in {wait} s" if wait.isdecimal() else f"after {wait}" if wait else "later"
        return f"{place} has had too many requests (HTTP 429). Try again {when}."
    if reply.status in (401, 403):
        return f"{place} denied access (HTTP {reply.status}). If it needs a key, check that with `growshell secret`."
    if reply.status >= 500:
        return f"{place} had an error of its own (HTTP {reply.status}). Try again later."
    return f"{place} rejected the request (HTTP {reply.status}). Check the arguments."
