import base64
import gzip
import json
import socket
import ssl
import subprocess
from urllib.parse import parse_qs

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from growshell.cancel import Cancel
from growshell.errors import Cancelled
from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.secrets import Secret, placeholder
from growshell.runner.services.web import broker as broker_module
from growshell.runner.services.web import transport
from growshell.runner.services.web.broker import Broker
from growshell.runner.services.web.swapping import Scrubber, with_values
from tests.web_servers import KeyedServer, SiteServer

KEY = placeholder("KEY")
VALUE = 'fake/ke+y&"7c1e'


def broker(*hosts, secrets=(), approve=lambda request: False, cancel=None):
    return Broker(hosts, secrets, approve, cancel or Cancel())


def get(url, *headers):
    return HttpRequest("GET", url, headers, b"")


@pytest.fixture
def lookups(monkeypatch):
    """Every name resolves to loopback, so that no test here can reach anything else."""
    real, names = socket.getaddrinfo, []

    def resolve(name, *rest, **options):
        names.append(name)
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setenv("no_proxy", "*")
    return names


def test_a_redirect_to_a_host_that_was_not_granted_is_refused(site, through):
    web = through(broker(site.host))
    with SiteServer() as other, pytest.raises(requests.ConnectionError):
        requests.get(f"{site.origin}/redirect", params={"to": f"{other.origin}/page"})
    assert not other.requests
    assert f"{other.host} is not a granted host" in web.troubles[0]


def test_a_public_name_that_resolves_to_a_private_address_is_refused(site, lookups):
    failure = broker(f"public.example:{site.port}").send(get(f"http://public.example:{site.port}/page"))
    assert (failure.kind, site.requests) == ("refused", [])
    assert broker(f"localhost:{site.port}").send(get(f"http://localhost:{site.port}/page")).status == 200


def test_private_addresses_are_known_in_any_wrapping():
    private = ["10.0.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
    assert not any(map(transport.is_public, private))
    assert transport.is_public("93.184.215.14")


def test_tls_verifies_the_name_at_the_one_address_that_was_checked(site, lookups, monkeypatch, tmp_path):
    certificate, key = tmp_path / "site.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=DNS:public.example"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site.listener.socket = context.wrap_socket(site.listener.socket, server_side=True)
    monkeypatch.setattr(transport, "is_public", lambda address: True)
    web = broker(f"public.example:{site.port}", f"other.example:{site.port}")
    assert "certificate" in web.send(get(f"https://public.example:{site.port}/page")).message
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    lookups.clear()
    assert web.send(get(f"https://public.example:{site.port}/page")).status == 200
    assert lookups.count("public.example") == 1
    assert "certificate" in web.send(get(f"https://other.example:{site.port}/page")).message


def test_the_users_proxy_is_used(site, lookups, monkeypatch):
    monkeypatch.setattr(transport, "is_public", lambda address: True)
    monkeypatch.setenv("no_proxy", "elsewhere.example")
    monkeypatch.setenv("http_proxy", site.origin)
    assert broker("public.example").send(get("http://public.example/page")).status == 200
    assert site.requests[0].headers["host"] == "public.example"


def test_neither_a_host_header_nor_netrc_reaches_the_server(site, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password fake")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    broker(site.host).send(get(f"{site.origin}/page", ("hOst", "other.example")))
    assert site.requests[0].headers["host"] == site.host
    assert "authorization" not in site.requests[0].headers


def test_a_header_with_a_line_break_is_not_sent(site):
    assert broker(site.host).send(get(f"{site.origin}/page", ("A", "b\r\nHost: c"))).kind == "connection"
    assert not site.requests


def test_only_reading_goes_without_approval(site):
    post = HttpRequest("POST", f"{site.origin}/sink", (), b"note")
    assert broker(site.host).send(post).kind == "refused"
    assert broker(site.host).send(get(post.url, ("X-HTTP-Method-Override", "DELETE"))).kind == "refused"
    assert not site.requests
    assert broker(site.host, approve=lambda request: request == post).send(post).status == 201


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("missing", "not found (HTTP 404)"),
        ("busy", "Try again in 30 s"),
        ("broken", "HTTP 500"),
        ("slow", "did not finish"),
    ],
)
def test_each_trouble_is_told_once_without_the_query(site, path, words):
    web = Broker([site.host], [], lambda request: False, Cancel(), seconds=0.1 if path == "slow" else None)
    for _ in range(2):
        web.send(get(f"{site.origin}/{path}?q=private"))
    [trouble] = web.troubles
    assert words in trouble and site.host in trouble and "private" not in trouble


def test_a_stopped_server_is_a_connection_failure():
    with SiteServer() as site:
        pass
    assert "Connection refused" in broker(site.host).send(get(site.origin)).message


def test_size_is_capped_after_decompression_and_so_is_the_count(site, monkeypatch):
    monkeypatch.setattr(transport, "REPLY_BYTES", 5000)
    monkeypatch.setattr(broker_module, "MOST_REQUESTS", 2)
    site.routes["/packed"] = (200, gzip.compress(bytes(10**6)), {"Content-Encoding": "gzip"})
    web = broker(site.host)
    assert [web.send(get(f"{site.origin}/{path}")).kind for path in ("file.bin", "packed", "page")] == ["limit"] * 3
    assert len(site.requests) == 2


def test_a_waiting_request_can_be_cancelled(site):
    cancel = Cancel()
    site.routes["/stall"] = lambda visit: (cancel.set(), site.closing.wait(), (200, ""))[-1]
    with pytest.raises(Cancelled):
        broker(site.host, cancel=cancel).send(get(f"{site.origin}/stall"))


@pytest.mark.parametrize(
    "way",
    [
        {"params": {"key": KEY}},
        {"headers": {"X-Api-Key": KEY}},
        {"headers": {"Authorization": f"Bearer {KEY}"}},
        {"auth": ("me", KEY)},
    ],
)
def test_a_placeholder_becomes_the_key_however_it_is_sent(through, way):
    with KeyedServer(VALUE) as api:
        through(broker(api.host, secrets=[Secret("KEY", VALUE, [api.host])]))
        assert requests.get(f"{api.origin}/v1/quote", **way).status_code == 200


def test_a_secret_goes_only_to_its_own_hosts_even_by_redirect(site, through):
    with SiteServer() as other:
        through(broker(site.host, other.host, secrets=[Secret("KEY", VALUE, [site.host])]))
        requests.get(f"{site.origin}/redirect?to={other.origin}/page%3Fkey={KEY}", headers={"X-Key": KEY})
    assert site.requests[0].headers["x-key"] == VALUE
    assert "7c1e" not in repr(other.requests)


def test_an_echoed_secret_never_reaches_the_code_or_the_question(site, through):
    shown = []
    secrets = [Secret("KEY", VALUE, [site.host])]
    through(broker(site.host, secrets=secrets, approve=lambda request: not shown.append(request)))
    reply = requests.post(f"{site.origin}/echo?k={KEY}", data={"k": KEY}, auth=("me", KEY))
    assert parse_qs(site.posted[0].body.decode()) == {"k": [VALUE]}
    assert "7c1e" not in reply.text + repr(shown)
    assert base64.b64decode(reply.json()["headers"]["authorization"][6:]).decode() == f"me:{KEY}"


def test_a_secret_is_not_sent_unencrypted_to_a_bare_name(monkeypatch):
    monkeypatch.setattr(broker_module, "exchange", lambda *given: HttpReply(200, "OK", (), b""))
    web = broker("public.example", secrets=[Secret("KEY", VALUE, ["public.example"])])
    assert "unencrypted" in web.send(get(f"http://public.example/?key={KEY}")).message
    assert web.send(get(f"https://public.example/?key={KEY}")).status == 200


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1).map("fake{}".format))
def test_any_value_survives_the_swap_and_is_scrubbed_back(value):
    secrets = [Secret("KEY", value, [])]
    asked = HttpRequest("POST", f"https://a.example/?k={KEY}", (), json.dumps({"k": KEY}).encode())
    sent = with_values(asked, secrets)
    assert parse_qs(sent.url.partition("?")[2])["k"] == [json.loads(sent.body)["k"]] == [value]
    scrubbed = Scrubber(secrets, asked, sent).reply(HttpReply(200, "OK", (("Location", sent.url),), sent.body))
    assert (scrubbed.headers[0][1], scrubbed.body) == (asked.url, asked.body)
