"""Inside the sandbox: plain `requests` is sent through the broker. It loads nothing until the code imports that."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

Send = Callable[[str, str, tuple[tuple[str, str], ...], bytes], Sequence[Any]]
"""(method, url, headers, body) -> ("reply", status, reason, headers, body) or ("failure", kind, message)"""


def install(send: Send) -> None:
    """Route `requests` through `send`, in place of any earlier one."""
    if adapters := sys.modules.get("requests.adapters"):
        _reroute(adapters, send)
    else:
        sys.meta_path.insert(0, _Finder(send))


class _Finder:
    def __init__(self, send: Send) -> None:
        self._send = send

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "requests.adapters" else None
        send = self._send

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                _reroute(module, send)

        if spec and spec.origin:
            spec.loader = Loader(name, spec.origin)
        return spec


def _reroute(adapters: ModuleType, send: Send) -> None:
    def through_broker(adapter: Any, request: Any, *options: object, **named_options: object) -> Any:
        response = adapter.build_response(request, _with_retries(send, request, adapter.max_retries))
        kind = response.headers.get("Content-Type", "").lower()
        if kind.startswith("text/") and "charset" not in kind:
            import chardet

            # requests would take it for Latin-1, whatever the page says of itself.
            body = response.raw.whole_body
            response.encoding = chardet.detect(body, max_bytes=len(body) + 1, prefer_superset=True)["encoding"]
        return response

    adapters.HTTPAdapter.send = through_broker
    # The host applies the user's proxies, and looking for a .netrc here would only trip the sandbox.
    import requests.utils

    for module in (requests.utils, sys.modules.get("requests.sessions")):
        if module:
            vars(module).update(get_netrc_auth=lambda *given: None, get_environ_proxies=lambda *given, **named: {})


def _with_retries(send: Send, request: Any, retries: Any) -> Any:
    """The reply, after as many tries as `retries`, the adapter's urllib3.Retry, asks for."""
    import requests
    from urllib3.exceptions import HTTPError, MaxRetryError, ProtocolError

    headers = tuple((_text(name), _text(value)) for name, value in request.headers.items())
    body = _bytes(request.body)
    while True:
        outcome, *parts = send(request.method, request.url, headers, body)
        if outcome == "failure":
            kind, message = parts
            failure = requests.Timeout if kind == "timeout" else requests.ConnectionError
            if kind not in ("timeout", "connection"):
                raise failure(message, request=request)
            # The server may have got the request, so this counts as an error in reading: a POST is not repeated.
            try:
                retries = retries.increment(request.method, request.url, error=ProtocolError(message))
            except HTTPError:
                raise failure(message, request=request) from None
            retries.sleep()
            continue
        reply = _raw_reply(*parts)
        if not retries.is_retry(request.method, reply.status, "Retry-After" in reply.headers):
            return reply
        try:
            retries = retries.increment(request.method, request.url, response=reply)
        except MaxRetryError as spent:
            if retries.raise_on_status:
                raise requests.exceptions.RetryError(spent, request=request) from None
            return reply
        retries.sleep(reply)


def _raw_reply(status: int, reason: str, headers: Sequence[tuple[str, str]], body: bytes) -> Any:
    from http.client import HTTPMessage
    from types import SimpleNamespace

    import urllib3

    received = HTTPMessage()
    for name, value in headers:
        received[name] = value
    cookies_source: Any = SimpleNamespace(msg=received, isclosed=lambda: True, close=lambda: None)
    reply: Any = urllib3.HTTPResponse(
        io.BytesIO(body),
        urllib3.HTTPHeaderDict([(name, value) for name, value in headers]),
        status,
        reason=reason,
        preload_content=False,
        original_response=cookies_source,
        enforce_content_length=False,
    )
    reply.whole_body = body
    return reply


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")


def _bytes(body: Any) -> bytes:
    """A body is nothing, text, bytes, or a file or generator of either."""
    if isinstance(body, str):
        return body.encode()
    if isinstance(body, bytes | bytearray):
        return bytes(body)
    return _bytes(body.read()) if hasattr(body, "read") else b"".join(map(_bytes, body or ()))
