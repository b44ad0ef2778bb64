import subprocess
import sys

import pytest

from growshell.errors import BadConfig, BadInput, ModelUnavailable
from growshell.models.choice import check_model, choose_model, describe_model
from growshell.models.endpoints.address import endpoint_of
from growshell.settings import load_settings, save_settings

ONE, OTHER = "https://one.invalid/v1", "https://other.invalid/v1"


def endpoint(home):
    return endpoint_of(home, load_settings(home))


def test_a_key_alone_selects_nothing(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    choice = describe_model(home, load_settings(home))
    assert (choice.endpoint, choice.ready) == (None, False)
    assert choice.download_bytes > 0


@pytest.mark.parametrize(
    ("url", "key"),
    [("https://api.openai.com/v1", "ambient"), ("http://api.openai.com/v1", None), (ONE, None)],
)
def test_the_ambient_key_is_for_openai_alone_once_chosen(home, monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    choose_model(home, "m", url, None)
    assert endpoint(home).key == key


def test_a_saved_key_is_private_and_bound_to_its_endpoint(home, monkeypatch):
    choose_model(home, "m", ONE + "/", "saved-key")
    assert endpoint(home).key == "saved-key"
    assert "saved-key" not in home.config.read_text() + repr(endpoint(home))
    assert home.database.stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("OPENAI_BASE_URL", OTHER)
    assert endpoint(home).key is None


def test_a_key_in_the_config_does_not_follow_a_change_of_endpoint(home):
    save_settings(home, {"base_url": ONE, "api_key": "written"})
    choose_model(home, "m", ONE, None)
    assert endpoint(home).key == "written"
    choose_model(home, "m", OTHER, None)
    assert endpoint(home).key is None


def test_a_file_is_saved_by_its_whole_path_and_named_without_it(home, tmp_path, monkeypatch):
    (tmp_path / "small.gguf").touch()
    monkeypatch.chdir(tmp_path)
    choose_model(home, "small.gguf", None, None)
    monkeypatch.chdir("/")
    assert describe_model(home, load_settings(home)) == ("small.gguf", None, True, None)
    assert "embedded" in check_model(home, load_settings(home))
    (tmp_path / "small.gguf").unlink()
    with pytest.raises(ModelUnavailable, match="not a GGUF file"):
        check_model(home, load_settings(home))


@pytest.mark.parametrize(
    "choice", [("a-name", None, None), (None, None, "key"), ("m", "localhost:1", None), ("m", ONE, "a\nb")]
)
def test_a_bad_choice_changes_nothing(home, choice):
    before = home.config.read_bytes()
    with pytest.raises((BadInput, BadConfig)):
        choose_model(home, *choice)
    assert home.config.read_bytes() == before


def test_choosing_loads_no_client():
    code = "import sys, growshell.models.choice; print({'openai', 'requests', 'numpy', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_key_can_be_piped_in(cli, home):
    assert cli("model", "small", "--base-url", "http://127.0.0.1:9/v1", "--key", stdin=b"sk-piped\n").code == 0
    assert endpoint_of(home, load_settings(home)).key == "sk-piped"
