"""Fixtures with which a stored test file also passes under plain pytest. In the sandbox they step aside."""

from collections.abc import Sequence

from growshell.generator.spec import Spec
from growshell.runner.sandbox.jobs import MODEL_METHOD
from growshell.runner.services.web.recordings import Recording

REPLAY_FIXTURE = '''\
@pytest.fixture(autouse=True)
def recorded_web(monkeypatch):
    """Under plain pytest, answer `requests` from the recordings beside this file."""
    import base64, io, json, pathlib, requests, urllib3

    if requests.adapters.HTTPAdapter.send.__name__ == "through_broker":
        return
    here = pathlib.Path(__file__)
    stored = here.with_name(here.stem.removeprefix("test_") + ".recordings.json")
    recordings = json.loads(stored.read_bytes())["recordings"] if stored.exists() else []

    def parts(url):
        return sorted(url.partition("#")[0].replace("?", "&").split("&"))

    def send(adapter, request, **options):
        for found in sorted(recordings, key=lambda found: -len(found["headers"])):
            same = found["method"] == request.method and parts(found["url"]) == parts(request.url)
            if same and all(request.headers.get(header) == value for header, value in found["headers"]):
                reply = found["reply"]
                body = io.BytesIO(base64.b64decode(reply["body"]))
                raw = urllib3.HTTPResponse(body, dict(reply["headers"]), reply["status"], preload_content=False)
                return adapter.build_response(request, raw)
        pytest.skip(f"no recording of {request.method} {request.url}")

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
'''
MODEL_FIXTURE = '''\
@pytest.fixture
def model(request):
    """Under plain pytest, the model's replies come from the recordings beside this file."""
    import base64, json, pathlib

    try:
        return request.getfixturevalue("growshell_model")
    except pytest.FixtureLookupError:
        here = pathlib.Path(__file__)
    stored = here.with_name(here.stem.removeprefix("test_") + ".recordings.json")
    recordings = json.loads(stored.read_bytes())["recordings"] if stored.exists() else []
    replies = {base64.b64decode(one["body"]): base64.b64decode(one["reply"]["body"]) for one in recordings}
    return lambda text: replies[text.encode()].decode() if text.encode() in replies else pytest.skip("no recording")
'''
SLEEP_FIXTURE = '''\
@pytest.fixture(autouse=True)
def skipped_sleeps(monkeypatch, request):
    """Under plain pytest, the clock jumps ahead where the code would sleep."""
    import inspect, time, time_machine

    if inspect.isfunction(time.sleep):
        yield
        return
    if "fixed_clock" in request.fixturenames:
        request.getfixturevalue("fixed_clock")
    with time_machine.travel(time.time(), tick=False) as clock:
        monkeypatch.setattr(time, "sleep", clock.shift)
        monkeypatch.setattr(time, "monotonic", time.time)
        yield
'''


def fixtures_for(source: str, spec: Spec, recordings: Sequence[Recording]) -> str:
    needed = {
        REPLAY_FIXTURE: any(each.request.method != MODEL_METHOD for each in recordings),
        MODEL_FIXTURE: spec.uses_model,
        SLEEP_FIXTURE: "sleep(" in source,
    }
    return "\n\n".join(fixture for fixture, is_needed in needed.items() if is_needed)
