import json

import pytest

from growshell.models.endpoints.address import endpoint_of
from growshell.models.presets import PRESETS
from growshell.settings import load_settings
from tests.scripted import ScriptedServer, Status
from tests.tui.driving import opened

ENDPOINTS = [name for name, preset in PRESETS.items() if preset.base_url]


@pytest.fixture
def vendor(monkeypatch):
    """A server on loopback, in the place of every preset's own."""
    with ScriptedServer() as server:
        for name in ENDPOINTS:
            monkeypatch.setitem(PRESETS, name, PRESETS[name]._replace(base_url=server.url))
        yield server.on("greeting", "OK")


def test_the_presets_are_listed_with_what_has_been_tested(cli):
    rows = json.loads(cli("model", "--json").out)["presets"]
    assert [row["preset"] for row in rows] == list(PRESETS)
    assert {row["state"] for row in rows if row["preset"] in ENDPOINTS} == {"untested"}
    assert "lmstudio" in cli("model").out


@pytest.mark.parametrize("name", ENDPOINTS)
def test_a_preset_is_chosen_after_one_small_call(cli, home, vendor, answers, name):
    answers.append("typed-key")
    assert cli("model", "--preset", name).code == 0
    [request] = vendor.requests
    settings = load_settings(home)
    assert settings.model == request.body["model"] == (PRESETS[name].model or "scripted")
    assert endpoint_of(home, settings).key == ("typed-key" if PRESETS[name].needs_key else None)


@pytest.mark.parametrize("failure", [Status(401, "Incorrect API key"), Status(404, "The model does not exist")])
def test_a_wrong_key_or_name_shows_at_once_and_changes_nothing(cli, home, vendor, failure):
    cli("model", "--preset", "openai", stdin=b"good-key\n")
    before = load_settings(home)
    vendor.on("greeting", failure)
    ran = cli("model", "other", "--preset", "openai", "--key", stdin=b"bad-key\n")
    assert ran.code == 5 and failure.body in ran.err
    assert vendor.requests[-1].headers["authorization"] == "Bearer bad-key"
    assert (load_settings(home), endpoint_of(home, before).key) == (before, "good-key")


def test_a_saved_key_is_not_asked_for_again(cli, vendor, answers):
    cli("model", "--preset", "gemini", stdin=b"piped-key\n")
    assert cli("model", "other", "--preset", "gemini").code == 0
    assert not answers.asked
    assert vendor.requests[-1].headers["authorization"] == "Bearer piped-key"


def test_another_endpoints_key_is_not_sent_to_a_preset(cli, vendor, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    cli("config", "base_url", "http://127.0.0.1:9/v1")
    cli("config", "api_key", "written")
    assert cli("model", "--preset", "ollama").code == 0
    assert "authorization" not in vendor.requests[0].headers


async def test_in_the_app_a_wrong_key_shows_at_once_and_the_request_is_kept(home, vendor):
    vendor.on("greeting", Status(401, "Incorrect API key"))
    async with opened(home) as user:
        await user.sees("no model yet")
        await user.send("Count my sheep")
        await user.sees("Which model", "Anthropic, with a key (untested)", "LM Studio")
        await user.press("a")
        await user.sees("claude")
        await user.send("wrong-key")
        await user.press("enter")
        await user.sees("(401)", "failed")
        await user.until(lambda: user.workspace.prompt.text == "Count my sheep")
    assert [request.purpose for request in vendor.requests] == ["greeting"]
    assert load_settings(home).base_url is None
