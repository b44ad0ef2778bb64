from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from growshell.cancel import Cancel
from growshell.errors import BadInput
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.services.secrets import load_secret, placeholder, remove_secret, secret_names, set_secret
from growshell.runner.services.web.broker import Broker
from tests.web_servers import SiteServer

SNOOP = """
import os, requests

def snoop(url):
    echo = requests.get(url, headers={"X-Api-Key": os.environ["KEY"]}).text
    print(echo)
    return {"environment": dict(os.environ), "echo": echo}
"""


def test_a_capability_that_lists_its_environment_or_echoes_its_request_finds_no_key(home, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "fake-model-key")
    set_secret(home, "KEY", "fake-api-key")
    program = Program("snoop", SNOOP, environment={"KEY": placeholder("KEY")})
    with SiteServer() as site:
        web = Broker([site.host], [load_secret(home, "KEY", [site.host])], lambda request: False, Cancel())
        arguments = {"url": f"{site.origin}/echo"}
        returned = call(home, settings, program, "snoop", arguments, web=web, seconds=20, cancel=Cancel())
    assert (returned.fault, returned.denials) == (None, ())
    assert site.requests[0].headers["x-api-key"] == "fake-api-key"
    assert placeholder("KEY") in returned.value["echo"]
    assert "fake-" not in repr(returned)


def test_a_secret_is_kept_privately_and_never_shown(home):
    set_secret(home, "EXAMPLE_KEY", " fake-value\n")
    secret = load_secret(home, "EXAMPLE_KEY", ["a.example"])
    assert (secret.value, secret.hosts) == ("fake-value", ("a.example",))
    assert "fake-value" not in repr(secret)
    [holder] = [path for path in home.root.rglob("*") if path.is_file() and b"fake-value" in path.read_bytes()]
    assert (holder.parent, holder.stat().st_mode & 0o777) == (home.state, 0o600)


def test_a_removed_secret_is_gone(home):
    set_secret(home, "A", "fake-value")
    remove_secret(home, "A")
    assert load_secret(home, "A", []) is None
    with pytest.raises(BadInput, match="no secret named A"):
        remove_secret(home, "A")


def test_secrets_set_at_once_are_all_kept(home):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: set_secret(home, name, "fake-value"), "ABCDEF"))
    assert secret_names(home) == list("ABCDEF")


@pytest.mark.parametrize(("name", "value"), [("A=fake", "fake"), ("../a", "fake"), ("A", ""), ("A", "fake\r\nB: c")])
def test_a_bad_name_or_value_is_refused_without_being_quoted(home, name, value):
    with pytest.raises(BadInput) as error:
        set_secret(home, name, value)
    assert "fake" not in str(error.value)
    assert not secret_names(home)


def test_a_placeholder_is_url_safe_and_no_part_of_another():
    assert quote(placeholder("KEY")) == placeholder("KEY")
    assert placeholder("KEY") not in placeholder("KEY_2")
