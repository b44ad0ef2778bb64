"""Putting the values of secrets into a request, and taking them out of what comes back."""

import base64
import html
import json
import re
from collections.abc import Callable, Sequence
from urllib.parse import quote, quote_plus

from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.secrets import PLACEHOLDER_MARK, Secret, placeholder


def uses_secret(request: HttpRequest) -> bool:
    texts = [request.url, *(value + _credentials(value) for _, value in request.headers)]
    return any(PLACEHOLDER_MARK in text for text in texts) or PLACEHOLDER_MARK.encode() in request.body


def with_values(request: HttpRequest, secrets: Sequence[Secret]) -> HttpRequest:
    """Each value is escaped for the place that it lands in."""

    def swap(text: str, escape: Callable[[str], str]) -> str:
        for secret in secrets:
            text = text.replace(placeholder(secret.name), escape(secret.value))
        return text

    def header(value: str) -> str:
        if PLACEHOLDER_MARK in (credentials := _credentials(value)):
            return f"Basic {base64.b64encode(swap(credentials, _octets).encode('latin-1')).decode()}"
        return swap(value, _octets)

    if not secrets:
        return request
    kind = next((value.lower() for name, value in request.headers if name.lower() == "content-type"), "")
    in_json = "json" in kind or request.body.startswith((b"{", b"["))
    escape = _in_json if in_json else _in_url if "urlencoded" in kind else _octets
    headers = tuple((name, header(value)) for name, value in request.headers)
    body = swap(request.body.decode("latin-1"), escape).encode("latin-1")
    return HttpRequest(request.method, swap(request.url, _in_url), headers, body)


class Scrubber:
    """Turns values back into placeholders, in each spelling that a server is likely to echo."""

    def __init__(self, secrets: Sequence[Secret], asked: HttpRequest, sent: HttpRequest) -> None:
        self._swaps = {
            spelling.encode("latin-1"): placeholder(secret.name).encode()
            for secret in secrets
            for spelling in _spellings(secret.value)
        }
        for (_, before), (_, after) in zip(asked.headers, sent.headers, strict=True):
            if before != after and _credentials(after):
                self._swaps[after[6:].encode()] = before[6:].encode()
        self._pattern = re.compile(b"|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True))))

    def reply(self, reply: HttpReply) -> HttpReply:
        headers = tuple((self.text(name), self.text(value)) for name, value in reply.headers)
        return HttpReply(reply.status, self.text(reply.reason), headers, self._bytes(reply.body))

    def text(self, text: str) -> str:
        return self._bytes(text.encode("latin-1", "backslashreplace")).decode("latin-1")

    def _bytes(self, content: bytes) -> bytes:
        return self._pattern.sub(lambda found: self._swaps[found[0]], content) if self._swaps else content


def _spellings(value: str) -> set[str]:
    in_urls = {_in_url(value), quote(value), quote_plus(value)}
    lower_case = {re.sub("%..", lambda found: found[0].lower(), spelling) for spelling in in_urls}
    in_json = {
        _in_json(value),
        _in_json(value).replace("/", "\\/"),
        _octets(json.dumps(value, ensure_ascii=False)[1:-1]),
    }
    others = {_octets(value), _octets(html.escape(value)), _in_json(_octets(value))}
    return in_urls | lower_case | in_json | others


def _credentials(header: str) -> str:
    """The `user:password` of a Basic header; empty for any other."""
    try:
        return base64.b64decode(header[6:]).decode("latin-1") if header[:6].lower() == "basic " else ""
    except ValueError:
        return ""


def _octets(value: str) -> str:
    """UTF-8, one character a byte, as HTTP headers are held."""
    return value.encode().decode("latin-1")


def _in_url(value: str) -> str:
    return quote(value, safe="")


def _in_json(value: str) -> str:
    return json.dumps(value)[1:-1]
