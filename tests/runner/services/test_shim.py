import gzip
import io
import subprocess
import sys

import pytest
import requests

from growshell.cancel import Cancel
from growshell.runner.services.web import transport
from growshell.runner.services.web.broker import Broker


@pytest.fixture
def site(site, through):
    through(Broker([site.host], [], lambda request: True, Cancel()))
    return site


def test_requests_is_loaded_only_when_the_code_imports_it():
    code = """
import sys
from growshell.runner.services.web.shim import install
install(lambda method, url, headers, body: ("reply", 200, "OK", (), url.encode()))
assert "requests" not in sys.modules
from requests import get
print(get("http://site.invalid/a", params={"b": 1}).text)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "http://site.invalid/a?b=1\n"


def test_json_streams_and_statuses_work_as_usual(site):
    assert requests.get(f"{site.origin}/echo", params={"a": "é"}, timeout=5).json()["query"] == {"a": "é"}
    with requests.get(f"{site.origin}/file.bin", stream=True) as reply:
        assert b"".join(reply.iter_content(100)) == site.DOWNLOAD
    assert requests.get(f"{site.origin}/file.bin", stream=True).raw.read() == site.DOWNLOAD
    assert requests.head(f"{site.origin}/file.bin").headers["Content-Length"] == str(len(site.DOWNLOAD))
    with pytest.raises(requests.HTTPError, match="404"):
        requests.get(f"{site.origin}/missing").raise_for_status()


def test_redirects_cookies_and_compression_work_as_usual(site):
    site.routes["/packed"] = (200, gzip.compress(b"unpacked"), {"Content-Encoding": "gzip"})
    session = requests.Session()
    assert session.get(f"{site.origin}/redirect?to=/page").text == site.PAGE
    reply = session.get(f"{site.origin}/packed")
    assert (reply.content, reply.headers["Content-Length"]) == (b"unpacked", "8")
    assert site.requests[-1].headers["cookie"] == "visitor=cookie-value"


def test_every_kind_of_body_arrives(site):
    for body in ("ab", b"ab", io.BytesIO(b"ab"), iter([b"a", b"b"])):
        requests.post(f"{site.origin}/sink", data=body)
    assert [visit.body for visit in site.posted] == [b"ab"] * 4


def test_failures_are_the_exceptions_of_requests(site, monkeypatch):
    monkeypatch.setattr(transport, "SILENCE_SECONDS", 0.05)
    with pytest.raises(requests.Timeout, match="did not answer"):
        requests.get(f"{site.origin}/slow")
    with pytest.raises(requests.ConnectionError, match="not a granted host"):
        requests.get(f"http://localhost:{site.port}/page")
