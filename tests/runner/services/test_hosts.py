import pytest
from hypothesis import given
from hypothesis import strategies as st
from urllib3.util import parse_url

from growshell.runner.services.web.hosts import host_of, hosts_in, origin_of, valid_host


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://API.example.org./a?b", "api.example.org"),
        ("https://example.org:443", "example.org"),
        ("http://example.org:443", "example.org:443"),
        ("http://granted.example@other.example/", "other.example"),
        ("http://[::1]:8/", "[::1]:8"),
        ("http://bücher.example", "xn--bcher-kva.example"),
        ("http://other.example\\@granted.example/", ""),
        ("http://example.org:99999", ""),
        ("file:///notes.txt", ""),
    ],
)
def test_the_host_of_a_url(url, host):
    assert host_of(url) == host


def test_a_bare_name_grants_only_the_default_ports():
    urls = ("http://a.example", "https://a.example", "https://a.example:8443", "https://b.a.example")
    assert [origin_of(url).among(["a.example"]) for url in urls] == [True, True, False, False]


def test_a_host_is_a_name_and_perhaps_a_port():
    assert all(map(valid_host, ["a.example", "127.0.0.1:8080", "[::1]:80", "localhost"]))
    assert not any(map(valid_host, ["", "*.example", "https://a.example", "a.example/x", "a:0", "a:70000", "a b"]))


def test_only_arguments_that_are_wholly_urls_grant_their_hosts():
    arguments = {
        "url": "https://a.example/x",
        "more": ["http://b.example:81", "word"],
        "text": "https://c.example is good",
        "piped": "https://d.example\nhttps://e.example",
        "rows": [{"link": "https://f.example"}],
    }
    assert hosts_in(arguments) == {"a.example", "b.example:81"}


@given(st.text("ab.:@/\\#?%1", max_size=12))
def test_a_host_is_read_as_the_http_library_reads_it(rest):
    if origin := origin_of(f"http://{rest}"):
        assert valid_host(origin.host)
        assert parse_url(f"http://{rest}").host.removesuffix(".") == origin.name
