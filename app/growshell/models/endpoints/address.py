"""An OpenAI-compatible endpoint, and the one key that belongs to it."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from growshell.data_manager.state.database import Records
from growshell.errors import BadConfig
from growshell.home import Home
from growshell.settings import Settings


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(default=None, repr=False)
    ambient: bool = False
    """Whether the OPENAI_* variables were meant for it."""

    @property
    def shown(self) -> str:
        """The URL without any password in it."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def base(self) -> str:
        """The URL without its query, which has to follow the path of each request."""
        return urlsplit(self.url)._replace(query="", fragment="").geturl()

    def route(self, path: str) -> str:
        query = urlsplit(self.url).query
        return f"{path}?{query}" if query else path

    @property
    def plain_loopback(self) -> bool:
        parts = urlsplit(self.url)
        return parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise BadConfig(f"{url!r} is not the URL of an endpoint. One looks like http://localhost:11434/v1")
    return url.strip().rstrip("/")


def endpoint_of(home: Home, settings: Settings) -> Endpoint | None:
    if not settings.base_url:
        return None
    url = checked_url(settings.base_url)
    own_key = settings.api_key or _saved_key(home, url)
    ambient_key = os.environ.get("OPENAI_API_KEY")
    if ambient_url := os.environ.get("OPENAI_BASE_URL"):
        ambient = checked_url(ambient_url) == url
        key = (ambient_key if ambient else None) or own_key
    else:
        ambient = urlsplit(url)[:2] == ("https", "api.openai.com")
        key = own_key or (ambient_key if ambient else None)
    return Endpoint(url, _checked_key(key) if key else None, ambient)


def save_key(home: Home, url: str, key: str) -> None:
    Records(home, "model-key").put(url, {"key": _checked_key(key)})


def _saved_key(home: Home, url: str) -> str | None:
    record = Records(home, "model-key").get(url)
    return record["key"] if record else None


def _checked_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise BadConfig("The model's key holds a line break or a character that no key has. Copy it again.")
    return key
