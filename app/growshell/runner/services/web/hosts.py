"""Hosts as grants name them: `name`, which means the scheme's default port, or `name:port`."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}
NAME = r"[a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9_][a-z0-9_-]*)*|\[[0-9a-f:.]+\]"
LONGEST_URL = 65536


class Origin(NamedTuple):
    scheme: str
    name: str
    port: int

    @property
    def host(self) -> str:
        return self.name if self.port == DEFAULT_PORTS[self.scheme] else f"{self.name}:{self.port}"

    def among(self, hosts: Collection[str]) -> bool:
        return any(host.lower() in (self.host, f"{self.name}:{self.port}") for host in hosts)


def origin_of(url: str) -> Origin | None:
    """None for anything but an HTTP URL whose host every parser would read alike."""
    if len(url) > LONGEST_URL or not url.isprintable():
        return None
    try:
        parts = urlsplit(url)
        name, port = (parts.hostname or "").removesuffix("."), parts.port
        if not name.isascii():
            name = name.encode("idna").decode()
    except ValueError:
        return None
    name = f"[{name}]" if ":" in name else name
    if parts.scheme not in DEFAULT_PORTS or "\\" in parts.netloc or port == 0 or not re.fullmatch(NAME, name):
        return None
    return Origin(parts.scheme, name, port or DEFAULT_PORTS[parts.scheme])


def host_of(url: str) -> str:
    """The host that `url` needs granted; empty if it is no HTTP URL."""
    origin = origin_of(url)
    return origin.host if origin else ""


def valid_host(host: str) -> bool:
    found = re.fullmatch(rf"(?:{NAME})(?::([1-9][0-9]{{0,4}}))?", host.lower())
    return found is not None and host.isascii() and len(host) <= 259 and int(found[1] or 0) <= 65535


def hosts_in(arguments: Mapping[str, object]) -> set[str]:
    """The hosts of arguments that are wholly a URL, or lists of them. A URL inside a text or a table grants nothing."""
    hosts = set()
    for value in arguments.values():
        for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            if not isinstance(item, str):
                break
            if item[:4].lower() == "http" and " " not in item:
                hosts.add(host_of(item))
    return hosts - {""}
