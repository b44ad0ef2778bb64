import pytest
import requests

from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.web import shim, transport
from tests.web_servers import SiteServer


@pytest.fixture
def site():
    with SiteServer() as site:
        yield site


@pytest.fixture
def through(monkeypatch):
    """Send this process's `requests` to a Web, as the sandbox does. The broker's own adapter stays as it was."""
    direct = requests.adapters.HTTPAdapter.send
    monkeypatch.setattr(transport.PinnedAdapter, "send", direct, raising=False)
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", direct)
    for module in (requests.utils, requests.sessions):
        for name in ("get_netrc_auth", "get_environ_proxies"):
            monkeypatch.setattr(module, name, getattr(module, name))

    def install(web):
        def send(*request):
            outcome = web.send(HttpRequest(*request))
            return ("reply" if isinstance(outcome, HttpReply) else "failure", *outcome)

        shim.install(send)
        return web

    return install
