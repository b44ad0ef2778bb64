import hashlib
import subprocess
import sys
import threading
from dataclasses import replace

import gguf
import pytest

from growshell.errors import Cancelled, ModelUnavailable
from growshell.events import Notice, Progress
from growshell.home import cache_folder
from growshell.models.choice import check_model, describe_model, stop_embedded
from growshell.models.embedded.weights import EARLIER_DEFAULTS, fetch_weights
from growshell.settings import load_settings, save_settings
from tests.models.tiny import tiny_files, tiny_smollm3_files
from tests.models.watching import Watching
from tests.web_servers import WebServer

WEIGHTS = bytes(range(256)) * 2000
LISTING = "/api/models/fake/first/revision/main"
FILE = "/fake/first/resolve/c0ffee/first-q4_k_m.gguf"


class Hub(WebServer):
    def offer(self, repository, files):
        siblings = [{"rfilename": n, "lfs": {"sha256": hashlib.sha256(c).hexdigest()}} for n, c in files.items()]
        self.routes[f"/api/models/{repository}/revision/main"] = (200, {"sha": "c0ffee", "siblings": siblings})
        for name, content in files.items():
            self.routes[f"/{repository}/resolve/c0ffee/{name}"] = (200, content)


@pytest.fixture
def hub(monkeypatch):
    with Hub() as hub:
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", hub.origin)
        monkeypatch.setenv("HF_TOKEN", "fake-token")
        hub.offer("fake/first", {"first-q8_0.gguf": b"other", "first-q4_k_m.gguf": WEIGHTS})
        hub.offer("fake/second", tiny_files())
        yield hub


@pytest.fixture
def settings(settings):
    return replace(settings, embedded_models=["fake/first:Q4_K_M", "fake/second"])


def test_the_first_model_served_is_downloaded_with_progress_and_named(hub, settings):
    front = Watching()
    name, weights = fetch_weights(settings, front)
    assert (name, weights.read_bytes()) == ("fake/first:Q4_K_M", WEIGHTS)
    *_, progress, notice = front.events
    assert progress == Progress("Downloading fake/first", len(WEIGHTS), len(WEIGHTS))
    assert isinstance(notice, Notice) and name in notice.text


@pytest.mark.parametrize("refused", [LISTING, FILE])
def test_a_refusal_moves_on_and_the_choice_is_remembered(hub, home, settings, refused):
    hub.routes[refused] = (403, "no")
    name, weights = fetch_weights(settings, Watching())
    kinds = {tensor.name: tensor.tensor_type.name for tensor in gguf.GGUFReader(weights).tensors}
    assert (name, kinds["blk.0.attn_q.weight"], kinds["token_embd.weight"]) == ("fake/second", "Q4_0", "Q8_0")
    assert not list(cache_folder().rglob("*.safetensors"))
    hub.requests.clear()
    assert fetch_weights(settings, Watching()) == (name, weights)
    assert describe_model(home, settings) == (name, None, True, None)
    assert not hub.requests


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_does_not_move_on(hub, settings, status):
    hub.routes[LISTING] = (status, "later")
    with pytest.raises(ModelUnavailable, match=f"HTTP {status}"):
        fetch_weights(settings, Watching())
    assert [visit.path for visit in hub.requests] == [LISTING]


def test_a_broken_download_goes_on_where_it_stopped(hub, settings):
    starts = []

    def serve(visit):
        if "range" not in visit.headers:
            return 200, WEIGHTS[:200_000], {"Content-Length": len(WEIGHTS)}
        starts.append(int(visit.headers["range"].strip("bytes=-")))
        return (503, "later") if len(starts) == 1 else (206, WEIGHTS[starts[-1] :])

    hub.routes[FILE] = serve
    with pytest.raises(ModelUnavailable):
        fetch_weights(settings, Watching())
    assert fetch_weights(settings, Watching())[1].read_bytes() == WEIGHTS
    assert starts[0] == starts[1] > 0


def test_a_damaged_download_is_not_kept(hub, settings):
    hub.routes[FILE] = (200, WEIGHTS[::-1])
    with pytest.raises(ModelUnavailable, match="damaged"):
        fetch_weights(settings, Watching())
    assert not list(cache_folder().rglob("*.gguf*"))


def test_a_stalled_download_can_be_cancelled(hub, home, settings):
    front, released = Watching(), threading.Event()
    hub.routes[FILE] = lambda visit: (front.cancel.set(), released.wait(10), (200, WEIGHTS))[-1]
    with pytest.raises(Cancelled):
        fetch_weights(settings, front)
    released.set()
    assert not describe_model(home, settings).ready


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, settings):
    hub.offer("fake/other", tiny_files(model_type="qwen2"))
    with pytest.raises(ModelUnavailable, match="only SmolLM2 and SmolLM3"):
        fetch_weights(replace(settings, model="fake/other"), Watching())
    assert not any(visit.path.endswith(".safetensors") for visit in hub.requests)


def test_a_failed_conversion_leaves_no_file(settings, tmp_path):
    for name, content in (tiny_files() | {"model.safetensors": b"cut short"}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelUnavailable, match="Cannot convert"):
        fetch_weights(replace(settings, model=str(tmp_path)), Watching())
    assert not list(cache_folder().rglob("model.*"))


def test_offline_mode_makes_no_request(hub, settings, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailable, match="HF_HUB_OFFLINE"):
        fetch_weights(settings, Watching())
    assert not hub.requests


def test_an_expired_token_is_dropped_and_no_model_is_marked_refused(hub, settings):
    def only_without_a_token(reply):
        return lambda visit: (401, "The token has expired") if "authorization" in visit.headers else reply

    for path, reply in list(hub.routes.items()):
        hub.routes[path] = only_without_a_token(reply)
    name, weights = fetch_weights(settings, Watching())
    assert (name, weights.read_bytes()) == ("fake/first:Q4_K_M", WEIGHTS)
    assert not list(cache_folder().rglob("*.refused"))


def test_a_valid_token_is_sent(hub, settings):
    fetch_weights(settings, Watching())
    assert {visit.headers["authorization"] for visit in hub.requests} == {"Bearer fake-token"}


def downloaded_earlier(name):
    """Put weights where a release whose default was `name` kept them."""
    folder = cache_folder() / "models" / name.replace("/", "--").replace(":", "--")
    folder.mkdir(parents=True)
    (folder / "model.gguf").write_bytes(WEIGHTS)


@pytest.mark.parametrize("earlier", EARLIER_DEFAULTS)
def test_an_earlier_default_is_kept_and_the_better_one_is_offered(hub, home, cli, earlier):
    downloaded_earlier(earlier)
    assert fetch_weights(load_settings(home), Watching())[0] == earlier
    assert not hub.requests
    for shown in (cli("model").out, check_model(home, load_settings(home))):
        assert shown.startswith(f"{earlier}, embedded")
        assert "SmolLM3" in shown and "growshell model --preset default" in shown


def test_the_default_preset_replaces_an_earlier_default(hub, home, cli):
    downloaded_earlier(EARLIER_DEFAULTS[0])
    save_settings(home, {"embedded_threads": 1, "embedded_idle_seconds": 0})
    hub.offer("HuggingFaceTB/SmolLM3-3B", tiny_smollm3_files())
    try:
        assert cli("model", "--preset", "default").code == 0
    finally:
        stop_embedded()
    shown = cli("model").out
    assert shown.startswith("HuggingFaceTB/SmolLM3-3B, embedded") and "better" not in shown
    assert load_settings(home).model is None


def test_a_better_default_that_the_hub_refuses_is_not_offered_again(hub, cli):
    downloaded_earlier(EARLIER_DEFAULTS[0])
    assert cli("model", "--preset", "default").code == 5
    shown = cli("model").out
    assert shown.startswith(EARLIER_DEFAULTS[0]) and "better" not in shown


def test_a_list_of_the_users_own_is_followed_whatever_is_here(hub, settings):
    downloaded_earlier(EARLIER_DEFAULTS[0])
    assert fetch_weights(settings, Watching())[0] == "fake/first:Q4_K_M"


def test_the_search_model_too_is_fetched_without_an_expired_token(hub):
    def serve(visit):
        if "authorization" in visit.headers:
            return 401, "The token has expired"
        return 200, b"content", {"ETag": '"e"', "X-Repo-Commit": "c" * 40}

    for name in ("tokenizer.json", "onnx/model.onnx"):
        hub.routes[f"/fake/search/resolve/main/{name}"] = serve
    # In a new process, because the hub's client reads HF_ENDPOINT when it is imported.
    code = (
        "from growshell.data_manager.search.embedder import _downloaded; from growshell.front import Unattended;"
        "_downloaded('fake/search', Unattended())"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert [file.read_bytes() for file in cache_folder().rglob("model.onnx")] == [b"content"]
