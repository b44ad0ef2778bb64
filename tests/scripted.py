"""Scripted models: one in memory, and an OpenAI-compatible server on loopback. A test says what they reply."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from growshell.errors import ModelUnavailable
from growshell.models.interface import Reply
from growshell.models.usage import Usage


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def content(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def answer(self, status, body, headers=None):
        """Send bytes as they are, text as UTF-8 and anything else as JSON."""
        kind = {bytes: "application/octet-stream", str: "text/html; charset=utf-8"}.get(type(body), "application/json")
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        try:
            self.server.owner.handle(self)
        except ConnectionError:
            self.close_connection = True

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET


class Listener(ThreadingHTTPServer):
    request_queue_size = 128


class LoopbackServer:
    """Serves `handle` on a free port while its `with` block lasts."""

    def __enter__(self):
        self.closing = threading.Event()
        self.listener = Listener(("127.0.0.1", 0), Handler)
        self.listener.owner = self
        self.port = self.listener.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.origin = f"http://{self.host}"
        threading.Thread(target=self.listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.listener.shutdown()
        self.listener.server_close()


@dataclass(frozen=True)
class Cut:
    """A reply that ended at the token limit."""

    text: str = ""


@dataclass(frozen=True)
class Status:
    """An HTTP error. Text becomes an OpenAI-style error; any other body is sent as it is."""

    code: int
    body: object = "scripted error"
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hang:
    """Keep-alive lines and never a reply. `dropped` is set when the client hangs up."""

    started: threading.Event = field(default_factory=threading.Event)
    dropped: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Streamed:
    """Server-sent events: text is a piece of the reply, a dict a whole chunk, and an Event is waited for."""

    pieces: list
    counted: bool = True


@dataclass(frozen=True)
class Request:
    purpose: str
    text: str
    body: dict
    headers: dict
    """With lower-case names."""


class Script:
    def __init__(self):
        self.requests = []
        self._scripts = {}
        self._lock = threading.RLock()

    def on(self, purpose, *replies):
        """Replace the queue for `purpose`; its last entry repeats.

        A reply is text, a dict or list (sent as JSON text), a Cut, Status or Hang, or a callable that is given the
        request's text and returns one of these.
        """
        with self._lock:
            self._scripts[purpose] = list(replies)
        return self

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            queue = self._scripts.get(request.purpose)
            if not queue:
                return Status(404, f"There is no script for the purpose {request.purpose!r}.")
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        return reply(request.text) if callable(reply) else reply


@dataclass(frozen=True)
class Yes:
    """The answer to a question of yes or no, from a model that gives probabilities."""

    chance: float


class ScriptedModel(Script):
    """In memory. It stands for an endpoint, unless a test sets `remote` to False."""

    name = "scripted"
    remote = True
    meter = None

    def replies(self, prompts):
        self.meter.check()
        for prompt in prompts:
            text = "\n".join(message.content for message in prompt.messages)
            for _ in range(prompt.samples):
                self.meter.add(Usage(calls=1, prompt_tokens=len(text) // 4))
                match reply := self.reply_to(Request(prompt.purpose, text, {"opening": prompt.opening}, {})):
                    case Status(_, message):
                        raise ModelUnavailable(message)
                    case Yes(chance):
                        yield Reply(prompt, "", first_token={"yes": chance, "no": 1 - chance})
                    case _:
                        yield Reply(prompt, reply if isinstance(reply, str) else json.dumps(reply))


class ScriptedServer(LoopbackServer, Script):
    def __init__(self, models=("scripted",)):
        super().__init__()
        self.models = models
        self.listings = []
        """The headers of each request for the list of models."""
        self.usage = Usage()

    @property
    def url(self):
        return f"{self.origin}/v1"

    def handle(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        if http.path == "/v1/models":
            self.listings.append(headers)
            return http.answer(200, {"object": "list", "data": [{"id": name} for name in self.models]})
        if http.path != "/v1/chat/completions":
            return http.answer(404, {"error": {"message": "no such path"}})
        body = json.loads(http.content())
        text = "\n".join(message["content"] for message in body["messages"])
        match reply := self._next(Request(headers.get("x-growshell-purpose", ""), text, body, headers)):
            case Status(code, error, extra):
                return http.answer(code, {"error": {"message": error}} if isinstance(error, str) else error, extra)
            case Hang():
                return self._hang(http, reply)
            case Streamed():
                return self._stream(http, reply)
            case Cut(content):
                return self._complete(http, text, content, "length")
            case _:
                return self._complete(http, text, reply if isinstance(reply, str) else json.dumps(reply), "stop")

    def _next(self, request):
        with self._lock:
            self.usage += Usage(calls=1)
        return self.reply_to(request)

    def _complete(self, http, prompt, content, finish):
        usage = {"prompt_tokens": len(prompt) // 4 + 1, "completion_tokens": len(content) // 4 + 1}
        with self._lock:
            self.usage += Usage(**usage)
        choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish}
        http.answer(200, {"object": "chat.completion", "model": "scripted", "choices": [choice], "usage": usage})

    def _stream(self, http, reply):
        usage = {"prompt_tokens": 7, "completion_tokens": len(reply.pieces)}
        with self._lock:
            self.usage += Usage(**usage)
        http.send_response(200)
        http.send_header("Content-Type", "text/event-stream")
        http.end_headers()
        ending = [{"choices": [{"delta": {}, "finish_reason": "stop"}]}]
        if reply.counted:
            ending.append({"choices": [], "usage": usage})
        for piece in [*reply.pieces, *ending]:
            if isinstance(piece, threading.Event):
                piece.wait(60)
                continue
            chunk = {"choices": [{"delta": {"content": piece}}]} if isinstance(piece, str) else piece
            http.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        http.wfile.write(b"data: [DONE]\n\n")

    def _hang(self, http, hang):
        try:
            http.send_response(200)
            http.end_headers()
            hang.started.set()
            while not self.closing.wait(0.02):
                http.wfile.write(b"\n")
        except ConnectionError:
            hang.dropped.set()
