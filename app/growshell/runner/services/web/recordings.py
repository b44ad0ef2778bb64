"""The web as validation and stored tests see it: each read is made once and replayed, and no change is ever sent."""

import base64
import json
import threading
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

import requests

from growshell.errors import StorageFailed
from growshell.runner.sandbox.jobs import MODEL_METHOD, HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.judgement import Judgement
from growshell.runner.services.web.broker import Broker, only_reads
from growshell.runner.services.web.hosts import host_of
from growshell.runner.services.web.shapes import shape_of_exchange
from growshell.runner.services.web.swapping import uses_secret

FORMAT = 1
UNSENT = HttpReply(200, "OK", (("Content-Type", "application/json"),), b"{}")
INCIDENTAL_HEADERS = ("user-agent", "accept-encoding", "connection", "content-length", "cookie")
MOST_SHAPES = 4
LONGEST_SHAPE = 900


class Recording(NamedTuple):
    request: HttpRequest
    """With placeholders, never the values of secrets. Unless it only reads, it was not sent."""
    reply: HttpReply

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def used_secret(self) -> bool:
        return uses_secret(self.request)


class Recorder:
    def __init__(self, broker: Broker, judgement: Judgement | None = None) -> None:
        self._broker, self._judgement = broker, judgement
        self._lock = threading.Lock()
        self._turns: dict[HttpRequest, threading.Lock] = {}
        self._outcomes: dict[HttpRequest, HttpReply | HttpFailure] = {}
        self._pages: set[HttpRequest] = set()

    def add_page(self, url: str, text: str) -> None:
        """Answer GETs of `url` with a synthetic page, whatever the grants."""
        page = essence(HttpRequest("GET", requests.Request("GET", url).prepare().url or url, (), b""))
        kind = {"<": "text/html", "{": "application/json", "[": "application/json"}.get(text.lstrip()[:1], "text/plain")
        self._outcomes[page] = HttpReply(200, "OK", (("Content-Type", f"{kind}; charset=utf-8"),), text.encode())
        self._pages.add(page)

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        key = essence(request)
        if (page := key._replace(headers=())) in self._pages:
            return self._outcomes[page]
        with self._lock:
            turn = self._turns.setdefault(key, threading.Lock())
        with turn:
            if key not in self._outcomes:
                self._outcomes[key] = self._first_outcome(request)
            return self._outcomes[key]

    @property
    def recordings(self) -> list[Recording]:
        outcomes = self._outcomes.copy().items()
        return [Recording(request, reply) for request, reply in outcomes if isinstance(reply, HttpReply)]

    def shapes(self, source: str = "") -> str:
        """A line for each kind of exchange, for a repair prompt. Paths are shown as far as `source` spells them."""
        read = [recording for recording in self.recordings if only_reads(recording.request)]
        read.sort(key=lambda recording: recording.reply.status)
        lines = dict.fromkeys(shape_of_exchange(*recording, source)[:LONGEST_SHAPE] for recording in read)
        return "\n".join(list(lines)[:MOST_SHAPES])

    def _first_outcome(self, request: HttpRequest) -> HttpReply | HttpFailure:
        if request.method == MODEL_METHOD and self._judgement:
            return self._judgement.prepare(request.body.decode(errors="replace"))()
        if only_reads(request):
            return self._broker.send(request)
        origin = self._broker.admit(request)
        return origin if isinstance(origin, HttpFailure) else UNSENT


class Replay:
    def __init__(self, recordings: Iterable[Recording]) -> None:
        self._replies = {essence(request): reply for request, reply in recordings}

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        key = essence(request)
        reply = self._replies.get(key) or self._replies.get(key._replace(headers=()))
        what = "the model's reply to that" if request.method == MODEL_METHOD else f"{request.method} {request.url}"
        return reply or HttpFailure("unrecorded", f"There is no recording of {what}.")


def essence(request: HttpRequest) -> HttpRequest:
    """`request` without what two programs may do differently while asking for the same thing."""
    url = request.url
    if host := host_of(url):
        parts = urlsplit(url)
        query = "&".join(sorted(parts.query.split("&"), key=lambda pair: pair.partition("=")[0]))
        url = f"{parts.scheme}://{host}{parts.path or '/'}{'?' * bool(query)}{query}"
    headers = sorted((name.lower(), value) for name, value in request.headers)
    kept = tuple(header for header in headers if header[0] not in INCIDENTAL_HEADERS and header != ("accept", "*/*"))
    return HttpRequest(request.method, url, kept, request.body)


def dump_recordings(recordings: Iterable[Recording]) -> bytes:
    stored = [
        {
            **essence(request)._asdict(),
            "body": base64.b64encode(request.body).decode(),
            "reply": {
                **reply._asdict(),
                "headers": [header for header in reply.headers if not header[0].lower().startswith("set-cookie")],
                "body": base64.b64encode(reply.body).decode(),
            },
        }
        for request, reply in sorted(recordings)
    ]
    return json.dumps({"format": FORMAT, "recordings": stored}, indent=1).encode() + b"\n"


def load_recordings(content: bytes) -> list[Recording]:
    def pairs(headers: list[list[str]]) -> tuple[tuple[str, str], ...]:
        return tuple((str(name), str(value)) for name, value in headers)

    try:
        stored = json.loads(content)
        if stored["format"] != FORMAT:
            raise StorageFailed(f"These recordings have format {stored['format']}. Upgrade growshell to read them.")
        return [
            Recording(
                HttpRequest(str(one["method"]), str(one["url"]), pairs(one["headers"]), base64.b64decode(one["body"])),
                HttpReply(
                    int(reply["status"]), reply["reason"], pairs(reply["headers"]), base64.b64decode(reply["body"])
                ),
            )
            for one in stored["recordings"]
            for reply in [one["reply"]]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise StorageFailed("A capability's .recordings.json is damaged. Restore it from git, or delete it.") from error
