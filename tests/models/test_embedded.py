import asyncio
import json
import math
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from growshell.errors import ModelUnavailable
from growshell.front import Unattended
from growshell.models.choice import open_model, prepare_model, stop_embedded, wake_model
from growshell.models.embedded.model import Batch, Stream, first_token, rambles, waves
from growshell.models.embedded.server import SAMPLE_SLOTS, explain_failure, place_of, serving, slot_for, thread_count
from growshell.models.embedded.tokens import tokenized
from growshell.models.embedded.weights import fetch_weights
from growshell.models.interface import Message, Prompt
from growshell.models.usage import Meter
from growshell.prompts import render
from growshell.settings import load_settings, save_settings
from growshell.storage import locked
from tests.models.tiny import TEMPLATE, tiny_files
from tests.web_servers import WebServer

PROMPT = Prompt("code", (Message("user", "Write it."),), 6, temperature=1)


@pytest.fixture
def settings(home, tmp_path):
    for name, content in tiny_files().items():
        (tmp_path / name).write_bytes(content)
    save_settings(home, {"model": str(tmp_path), "embedded_threads": 1, "embedded_idle_seconds": 0})
    yield load_settings(home)
    stop_embedded()


@pytest.fixture
def weights(settings):
    return fetch_weights(settings, Unattended())[1]


def ask(home, settings, *prompts, meter=None):
    return list(open_model(home, settings, Unattended(), meter or Meter(10**6)).replies(prompts))


def test_samples_continue_the_opening_share_one_call_and_bypass_proxies(home, settings, monkeypatch):
    meter = Meter(10**6)
    with WebServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        replies = ask(home, settings, replace(PROMPT, samples=4, opening="def f():"), meter=meter)
    assert len({reply.text for reply in replies}) == 4
    assert all(reply.text.startswith("def f():") and reply.text.count("def f") == 1 for reply in replies)
    assert any("token limit" in reply.problem for reply in replies)
    assert (meter.usage.calls, meter.usage.uncounted_calls, proxy.requests) == (1, 0, [])
    assert 6 < meter.usage.completion_tokens <= 28


def test_the_server_reports_its_own_time(home, settings):
    model = open_model(home, settings, Unattended(), Meter(10**6))
    list(model.replies([PROMPT]))
    assert model.server_seconds > 0


def test_schemas_stops_many_samples_and_overlong_prompts(home, settings):
    chosen = replace(PROMPT, purpose="spec", max_tokens=50, schema={"enum": ["yes"]})
    stopped = replace(PROMPT, purpose="tests", max_tokens=300, samples=11, opening="x", stop=tuple("aeiou"))
    overlong = replace(PROMPT, messages=(Message("user", "word " * 200),))
    replies = ask(home, settings, chosen, stopped, overlong)
    assert [json.loads(reply.text) for reply in replies if reply.prompt is chosen] == ["yes"]
    assert [set(reply.text) & set("aeiou") for reply in replies if reply.prompt is stopped] == [set()] * 11
    assert ["too long" in reply.problem for reply in replies if reply.prompt is overlong] == [True]


def test_each_purposes_prefix_stays_cached_between_the_others(home, settings, weights):
    prompts = [replace(PROMPT, purpose=name, samples=8, messages=(Message("user", name * 200),)) for name in "vwxyz"]
    ask(home, settings, *prompts)
    with serving(weights, settings, Unattended()) as endpoint:
        for prompt in prompts:
            messages = [{"role": "user", "content": prompt.messages[0].content}]
            body = {"messages": messages, "max_tokens": 1, "id_slot": slot_for(place_of(weights), prompt.purpose)[0]}
            key = {"Authorization": f"Bearer {endpoint.key}"}
            reply = requests.post(f"{endpoint.url}/chat/completions", json=body, headers=key).json()
            assert reply["timings"]["cache_n"] > 200


def test_only_the_shipped_beginning_of_a_prompt_is_saved_and_a_new_server_restores_it(home, settings, weights):
    def prompt(request):
        return replace(PROMPT, temperature=0, messages=(Message("system", "s" * 250, True), Message("user", request)))

    folder = place_of(weights).prefixes
    first = ask(home, settings, prompt("secret"))
    [file] = folder.iterdir()
    saved, inode = file.read_bytes(), file.stat().st_ino
    stop_embedded()
    assert ask(home, settings, prompt("secret")) == first
    assert file.stat().st_ino == inode

    stop_embedded()
    file.write_bytes(b"damaged")
    ask(home, settings, prompt("another and longer request"))
    assert [each.read_bytes() for each in folder.iterdir()] == [saved]


def test_a_message_counts_as_shipped_only_without_the_users_words():
    messages = render("general", request="my own words")
    assert [message.is_shipped for message in messages] == [True] * (len(messages) - 1) + [False]


def test_a_server_that_was_woken_is_the_one_that_serves(home, settings, weights):
    wake_model(home, settings)
    pid = place_of(weights).pid.read_text()
    ask(home, settings, PROMPT)
    assert place_of(weights).pid.read_text() == pid


def test_racing_starters_share_one_server_that_needs_its_key(settings, weights):
    def reach(_):
        with serving(weights, settings, Unattended()) as endpoint:
            return endpoint

    with ThreadPoolExecutor() as pool:
        [endpoint] = set(pool.map(reach, range(4)))
    keyless = requests.post(f"{endpoint.url}/chat/completions", json={}, headers={"Origin": "http://page.invalid"})
    assert keyless.status_code == 401
    assert keyless.headers.get("Access-Control-Allow-Origin") not in ("*", "http://page.invalid")
    assert not requests.get(endpoint.url).ok
    assert place_of(weights).address.stat().st_mode & 0o777 == 0o600
    assert (stop_embedded(), stop_embedded()) == (1, 0)


def test_a_killed_server_is_started_again(home, settings, weights):
    prepare_model(home, settings, Unattended())
    first = int(place_of(weights).pid.read_text())
    os.kill(first, signal.SIGKILL)
    assert len(ask(home, settings, PROMPT)) == 1
    assert int(place_of(weights).pid.read_text()) != first


def exits(weights):
    def wait():
        with locked(place_of(weights).pid):
            return not place_of(weights).address.exists()

    return ThreadPoolExecutor().submit(wait)


def test_the_server_exits_when_idle_but_not_while_in_use(settings, weights):
    with serving(weights, replace(settings, embedded_idle_seconds=0.01), Unattended()):
        exited = exits(weights)
        with pytest.raises(TimeoutError):
            exited.result(0.6)
    assert exited.result(20)


def test_with_no_idle_time_the_server_ends_with_its_parent(weights):
    code = (
        "from growshell import front, home, settings; from growshell.models import choice; here = home.open_home();"
        "choice.prepare_model(here, settings.load_settings(here), front.Unattended())"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert exits(weights).result(20)


def test_a_file_that_is_no_model_is_explained(home, settings, tmp_path):
    (tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(ModelUnavailable, match=r"embedded model stopped.*growshell model"):
        ask(home, replace(settings, model=str(tmp_path / "broken.gguf")), PROMPT)


def test_a_missing_libgomp_says_what_to_install():
    assert "libgomp1" in explain_failure("ImportError: libgomp.so.1: cannot open shared object file")


def test_threads_follow_the_cores_and_the_containers_quota():
    assert [thread_count(2, ""), thread_count(16, "max 100000"), thread_count(64, "150000 100000")] == [2, 8, 2]


def given_to_the_server(settings, prompt):
    """The text of the tokens that are sent for `prompt`, and the text that is held back."""

    async def fetch(endpoint):
        key = {"Authorization": f"Bearer {endpoint.key}"}
        async with httpx2.AsyncClient(base_url=endpoint.url, headers=key, trust_env=False) as client:
            sent = await tokenized(client, prompt)
            text = await client.post("/detokenize", json={"tokens": sent.tokens})
        return text.json()["content"], sent.held_back

    with serving(fetch_weights(settings, Unattended())[1], settings, Unattended()) as endpoint:
        return asyncio.run(fetch(endpoint))


def test_the_openings_last_token_is_left_for_the_model_to_write(settings):
    text, held_back = given_to_the_server(settings, replace(PROMPT, opening="a cab"))
    assert text.endswith("assistant\na c") and held_back == "ab"


@pytest.mark.parametrize(
    "opening", ["```python\ndef f(x: int) -> int:\n", "assert f(", 'x = "', "\\", "if x:\n  ", "cab"]
)
def test_every_sample_writes_the_held_back_end_of_its_opening(home, settings, monkeypatch, opening):
    written, read = ["", "", ""], Stream.read

    def noting(stream, chunk):
        written[chunk["index"]] += chunk["content"]
        return read(stream, chunk)

    monkeypatch.setattr(Stream, "read", noting)
    prompt = replace(PROMPT, samples=3, opening=opening)
    replies = ask(home, settings, prompt)
    _, held_back = given_to_the_server(settings, prompt)
    assert held_back and all(text.startswith(held_back) for text in written)
    assert {reply.text for reply in replies} == {opening.removesuffix(held_back) + text for text in written}


def test_the_first_token_is_the_one_that_goes_past_the_opening():
    def token(text, **likeliest):
        choices = [{"token": word.replace("_", " "), "logprob": math.log(share)} for word, share in likeliest.items()]
        return {"token": text, "top_logprobs": choices}

    written = [token(":", x=1), token(" yes", _yes=0.6, _no=0.3, _=0.05, no=0.05)]
    assert first_token(written, ": ") == pytest.approx({"yes": 0.6, "no": 0.3})


def test_a_template_adds_neither_the_date_nor_thinking(settings, tmp_path):
    dated = "{% if '/system_override' not in messages[0].content %}Today: {{ strftime_now('%d') }}{% endif %}"
    thinking = "{% if enable_thinking is not defined or enable_thinking %}Think.{% endif %}"
    (tmp_path / "chat_template.jinja").write_text(dated + thinking + TEMPLATE)
    text, _ = given_to_the_server(settings, PROMPT)
    assert "Write it." in text and "Today" not in text and "Think." not in text


def test_the_first_tokens_probabilities_do_not_depend_on_the_temperature(home, settings):
    asked = replace(PROMPT, max_tokens=1, probabilities=True)
    [warm] = ask(home, settings, asked)
    [cold] = ask(home, settings, replace(asked, temperature=0))
    [unasked] = ask(home, settings, PROMPT)
    assert len(cold.first_token) > 10 and 0 < sum(cold.first_token.values()) < 1
    assert warm.first_token == pytest.approx(cold.first_token, rel=0.01)
    assert unasked.first_token == {}


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 8))))
def test_waves_hold_every_batch_and_never_spill_into_the_kept_slots(wanted):
    batches = [Batch(replace(PROMPT, purpose=purpose), seed, count) for seed, (purpose, count) in enumerate(wanted)]
    grouped = waves(batches)
    assert sorted(batch.seed for wave in grouped for batch in wave) == list(range(len(wanted)))
    for wave in grouped:
        assert sum(batch.wanted - 1 for batch in wave) <= SAMPLE_SLOTS
        assert len({batch.prompt.purpose for batch in wave}) == len(wave)


def test_a_reply_that_repeats_itself_or_outruns_its_fellows_rambles():
    varied = " ".join(str(number**3) for number in range(150))
    assert rambles("assert f(1) == 1\n" * 60, [])
    assert rambles(varied, ["short"])
    assert not rambles(varied, [])
    assert not rambles(varied, [varied[:600]])
    assert not rambles("a " * 100, ["a"])
    assert rambles("assert f(2) == '" + "10" * 80, [])
    assert not rambles('{"text":"' + "10" * 80, [], asked="hash " + "10" * 90)


def test_a_stream_reports_its_text_as_it_grows():
    seen = []
    stream = Stream(replace(PROMPT, opening="", on_text=seen.append))
    for content in ("Hel", "lo"):
        stream.read({"index": 0, "content": content, "stop": False})
    assert seen == ["Hel", "Hello"]


def test_a_stream_is_abandoned_only_when_every_open_sample_rambles():
    def chunk(index, text, stop=False):
        counts = {"tokens_evaluated": 5, "tokens_predicted": 2, "timings": {"prompt_ms": 1, "predicted_ms": 1}}
        return {"index": index, "content": text, "stop": stop, "stop_type": "eos", **counts}

    stream = Stream(PROMPT)
    stream.read(chunk(0, "again " * 200))
    stream.read(chunk(1, "return"))
    assert not stream.only_rambles(2)
    stream.read(chunk(1, " 1", stop=True))
    assert stream.only_rambles(1)
    assert stream.usage.completion_tokens == 3
