"""One HTTP exchange, with no redirect followed, to an address that was checked."""

import io
import ipaddress
import os
import socket
import threading
from contextlib import closing
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.web.hosts import Origin

CONNECT_SECONDS = 8
SILENCE_SECONDS = 20
REPLY_BYTES = 256 << 20
NAT64 = ipaddress.ip_network("64:ff9b::/96")
CONNECTION_HEADERS = frozenset(
    {"host", "connection", "keep-alive", "upgrade", "te", "trailer", "expect", "transfer-encoding", "content-length"}
    | {"accept-encoding", "proxy-authorization", "proxy-connection"}
)
"""They describe the broker's connection, so neither the code nor the server's reply gets to set them."""


class PinnedAdapter(HTTPAdapter):
    """Connects to the address that was checked, while TLS still verifies the name."""

    def __init__(self, name: str, address: str) -> None:
        super().__init__()
        self._name, self._address = name, address

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        place, tls = super().build_connection_pool_key_attributes(request, verify, cert)
        names = {"server_hostname": self._name} if place["scheme"] == "https" else {}
        return {**place, "host": self._address}, {**tls, **names}


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not parsed.is_multicast


def names_an_address(name: str) -> bool:
    """Whether whoever granted `name` could see where it leads."""
    try:
        return name == "localhost" or bool(ipaddress.ip_address(name.strip("[]")))
    except ValueError:
        return False


def exchange(request: HttpRequest, origin: Origin, abandoned: threading.Event) -> HttpReply | HttpFailure:
    try:
        prepared = _prepared(request, origin)
        adapters, proxies = _route(origin)
        if not adapters:
            return HttpFailure("refused", f"{origin.name} resolves to a private address, so nothing was sent to it.")
        for adapter in adapters[:-1]:
            try:
                return _send(adapter, prepared, proxies, origin, abandoned)
            except requests.ConnectionError as error:
                never_connected = urllib3.exceptions.ConnectTimeoutError
                if abandoned.is_set() or not isinstance(getattr(error.args[0], "reason", None), never_connected):
                    raise
        return _send(adapters[-1], prepared, proxies, origin, abandoned)
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
        return HttpFailure("timeout", f"{origin.host} did not answer in time. Try again later.")
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        return HttpFailure("connection", f"The request to {origin.host} failed: {_cause(error)}")


def _prepared(request: HttpRequest, origin: Origin) -> requests.PreparedRequest:
    headers = {name: value for name, value in request.headers if name.lower() not in CONNECTION_HEADERS}
    headers |= {"Host": origin.host, "Accept-Encoding": "gzip, deflate"}
    # With an `auth` of its own, requests does not take one from the URL.
    return requests.Request(request.method, request.url, headers, data=request.body, auth=lambda r: r).prepare()


def _route(origin: Origin) -> tuple[list[HTTPAdapter], dict[str, str]]:
    """The ways to `origin` in the order to try them, which are none if it hides a private address."""
    name, url = origin.name.strip("[]"), f"{origin.scheme}://{origin.host}/"
    proxies = {} if name in ("localhost", "127.0.0.1", "::1") else requests.utils.get_environ_proxies(url)
    proxied = bool(requests.utils.select_proxy(url, proxies))
    try:
        found = socket.getaddrinfo(name, origin.port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        if not proxied:
            raise
        found = []  # on many networks, only the proxy can resolve outside names
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not names_an_address(name) and not all(map(is_public, addresses)):
        return [], {}
    return ([HTTPAdapter()], proxies) if proxied else ([PinnedAdapter(name, address) for address in addresses], {})


def _send(
    adapter: HTTPAdapter,
    request: requests.PreparedRequest,
    proxies: dict[str, str],
    origin: Origin,
    abandoned: threading.Event,
) -> HttpReply | HttpFailure:
    bundles = (os.environ.get(variable) for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"))
    verify = next(filter(None, bundles), None) or True
    too_large = HttpFailure("limit", f"The reply from {origin.host} is over the limit of {REPLY_BYTES >> 20} MB.")
    timeout = (CONNECT_SECONDS, SILENCE_SECONDS)
    with closing(adapter), adapter.send(request, True, timeout, verify, proxies=proxies) as response:
        if (response.raw.length_remaining or 0) > REPLY_BYTES:
            return too_large
        body = io.BytesIO()
        for chunk in response.raw.stream(1 << 16, decode_content=True):
            body.write(chunk)
            if body.tell() > REPLY_BYTES or abandoned.is_set():
                return too_large
        dropped = set() if request.method == "HEAD" else CONNECTION_HEADERS | {"content-encoding"}
        headers = tuple((name, value) for name, value in response.raw.headers.items() if name.lower() not in dropped)
        return HttpReply(response.status_code, response.reason or "", headers, body.getvalue())


def _cause(error: BaseException) -> str:
    """The innermost error's own words, where they can quote neither the URL nor a header."""
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy refused it or cannot be reached. Check HTTPS_PROXY and HTTP_PROXY."
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate or TLS could not be verified. For a private authority, set SSL_CERT_FILE."
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{getattr(error, 'strerror', None) or type(error).__name__}. Check the address and the network."
