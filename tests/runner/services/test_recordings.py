import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.cancel import Cancel
from growshell.errors import StorageFailed
from growshell.generator.fixtures import REPLAY_FIXTURE
from growshell.runner.sandbox.jobs import HttpReply, HttpRequest, Program
from growshell.runner.sandbox.suites import run_suite
from growshell.runner.services.secrets import Secret, placeholder
from growshell.runner.services.web.broker import Broker
from growshell.runner.services.web.recordings import (
    Recorder,
    Recording,
    Replay,
    dump_recordings,
    load_recordings,
)
from tests.web_servers import KeyedServer, WeatherServer


def recorder_for(server, *secrets):
    return Recorder(Broker([server.host], secrets, lambda request: True, Cancel()))


def get(url, *headers):
    return HttpRequest("GET", url, headers, b"")


def test_each_distinct_get_is_made_once_for_all_candidates(site):
    recorder = recorder_for(site)
    same = [get(f"{site.origin}/echo?a=1&b=2"), get(f"{site.origin}/echo?b=2&a=1", ("User-Agent", "x"))]
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(recorder.send, same * 4))) == 1
    recorder.send(get(f"{site.origin}/echo?a=2"))
    assert len(site.requests) == 2


def test_other_methods_are_never_sent_but_what_would_be_is_kept(site):
    recorder, post = recorder_for(site), HttpRequest("POST", f"{site.origin}/sink", (), b"note")
    assert recorder.send(post).status == 200
    assert recorder.send(post._replace(url=f"http://localhost:{site.port}/sink")).kind == "refused"
    assert not site.requests
    replay = Replay(load_recordings(dump_recordings(recorder.recordings)))
    assert replay.send(post).status == 200
    assert replay.send(post._replace(body=b"other")).kind == "unrecorded"


def test_recordings_know_of_a_secret_and_never_hold_it():
    with KeyedServer() as api:
        recorder = recorder_for(api, Secret("KEY", api.KEY, [api.host]))
        for headers in ([], [("X-Api-Key", placeholder("KEY"))]):
            recorder.send(get(f"{api.origin}/v1/quote", *headers))
    assert [(one.used_secret, one.reply.status) for one in recorder.recordings] == [(False, 401), (True, 200)]
    assert api.KEY not in repr(recorder.recordings)


def test_a_synthetic_page_needs_no_grant(site):
    recorder = recorder_for(site)
    recorder.add_page("https://page.invalid", "<p>é</p>")
    for web in (recorder, Replay(recorder.recordings)):
        assert web.send(get("https://page.invalid/", ("Accept", "text/html"))).body.decode() == "<p>é</p>"


def test_shapes_show_structure_and_no_values():
    with WeatherServer() as weather:
        weather.routes["/v1/users/ada"] = (200, {"2031-05-06": {"note": "private"}})
        recorder = recorder_for(weather)
        for path in ("search?name=Leeds", "search?name=Paris", "users/ada"):
            recorder.send(get(f"{weather.origin}/v1/{path}"))
        recorder.send(get(f"{weather.origin}/v1/forecast?latitude=53.8&longitude=1&daily=temperature_2m_max"))
    search, users, forecast = recorder.shapes("'/v1/search' '/v1/forecast' '/v1/users/{name}'").splitlines()
    assert search.startswith(f'GET {weather.origin}/v1/search?name=* -> 200 {{"results": [{{"id": int, "name": str')
    assert users.endswith('/v1/users/* -> 200 {<key>: {"note": str}}')
    assert '"daily": {"time": [str, ...], "temperature_2m_max": [float, ...]}' in forecast


@given(st.binary(), st.integers(100, 599))
def test_recordings_come_back_whole_but_for_cookies(body, status):
    kept = Recording(get("https://a.example/"), HttpReply(status, "OK", (("Link", "x"),), body))
    made = Recording(
        get(kept.url, ("Cookie", "a=b")), kept.reply._replace(headers=(("Link", "x"), ("Set-Cookie", "a")))
    )
    assert load_recordings(dump_recordings([made])) == [kept]


@pytest.mark.parametrize("content", [b"{", b"[]", json.dumps({"format": 2}).encode()])
def test_damaged_or_newer_recordings_are_explained(content):
    with pytest.raises(StorageFailed):
        load_recordings(content)


def test_the_replay_fixture_leaves_the_sandbox_to_its_own_recordings(home, settings):
    recording = Recording(get("https://page.invalid/"), HttpReply(200, "OK", (), b"kept"))
    test = f"def test_it(): assert requests.get('{recording.url}').text == 'kept'"
    tests = f"import pytest, requests\n{REPLAY_FIXTURE}\n{test}"
    [outcome] = run_suite(home, settings, Program("page", ""), tests, Cancel(), web=Replay([recording]))
    assert outcome.status == "passed"


def test_a_stored_test_file_replays_under_plain_pytest(site, tmp_path):
    recorder = recorder_for(site)
    recorder.send(get(f"{site.origin}/page?a=1&b=2"))
    (tmp_path / "title.recordings.json").write_bytes(dump_recordings(recorder.recordings))
    tests = f"""
def test_recorded():
    assert "Harbour" in requests.get("{site.origin}/page?b=2&a=1").text

def test_unrecorded():
    requests.get("{site.origin}/text")
"""
    (tmp_path / "test_title.py").write_text(f"import pytest, requests\n{REPLAY_FIXTURE}{tests}")
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=plain, capture_output=True, text=True
    )
    assert "1 passed, 1 skipped" in run.stdout
    assert len(site.requests) == 1
