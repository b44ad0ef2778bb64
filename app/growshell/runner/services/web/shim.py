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
        from http.client import HTTPMessage
        from types import SimpleNamespace

        import requests
        import urllib3

        headers = tuple((_text(name), _text(value)) for name, value in request.headers.items())
        outcome, *parts = send(request.method, request.url, headers, _bytes(request.body))
        if outcome == "failure":
            kind, message = parts
            raise (requests.Timeout if kind == "timeout" else requests.ConnectionError)(message, request=request)
        status, reason, headers, body = parts
        received = HTTPMessage()
        for name, value in headers:
            received[name] = value
        cookies_source: Any = SimpleNamespace(msg=received, isclosed=lambda: True, close=lambda: None)
        raw = urllib3.HTTPResponse(
            io.BytesIO(body),
            urllib3.HTTPHeaderDict([(name, value) for name, value in headers]),
            status,
            reason=reason,
            preload_content=False,
            original_response=cookies_source,
            enforce_content_length=False,
        )
        return adapter.build_response(request, raw)

    adapters.HTTPAdapter.send = through_broker
    # The host applies the user's proxies, and looking for a .netrc here would only trip the sandbox.
    import requests.utils

    for module in (requests.utils, sys.modules.get("requests.sessions")):
        if module:
            vars(module).update(get_netrc_auth=lambda *given: None, get_environ_proxies=lambda *given, **named: {})


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")


def _bytes(body: Any) -> bytes:
    """A body is nothing, text, bytes, or a file or generator of either."""
    if isinstance(body, str):
        return body.encode()
    if isinstance(body, bytes | bytearray):
        return bytes(body)
    return _bytes(body.read()) if hasattr(body, "read") else b"".join(map(_bytes, body or ()))
