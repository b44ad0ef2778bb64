import threading
from dataclasses import replace

import pytest

from growshell.errors import BudgetSpent, Cancelled, ModelUnavailable
from growshell.front import Unattended
from growshell.models.choice import check_model, choose_model, open_model
from growshell.models.interface import Message, Prompt
from growshell.models.usage import Meter
from growshell.settings import load_settings, save_settings
from tests.scripted import Cut, Hang, ScriptedServer, Status, Streamed

PROMPT = Prompt("code", (Message("user", "Write it."),), 100, opening="```python\n", stop=("```",))


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.setattr("growshell.models.endpoints.model.PAUSES", (0, 0, 0))
    with ScriptedServer() as server:
        choose_model(home, "scripted", server.url, None)
        yield server


def opened(home, meter=None, front=None):
    return open_model(home, load_settings(home), front or Unattended(), meter or Meter(10**6))


def ask(home, meter=None, **changes):
    return list(opened(home, meter).replies([replace(PROMPT, **changes)]))


def test_each_sample_is_its_own_varied_request(home, server):
    server.on("code", "a", "b", "c")
    assert sorted(reply.text for reply in ask(home, samples=3)) == ["a", "b", "c"]
    assert len({request.body["seed"] for request in server.requests}) == 3
    assert len({request.text for request in server.requests}) == 3
    assert not any({"n", "stop"} & set(request.body) or "```" in request.text for request in server.requests)


def test_a_streamed_reply_is_reported_as_it_grows_and_is_counted(home, server):
    server.on("code", Streamed([{"error": {"message": "busy", "code": 503}}]), Streamed(["<think>hm</think>a", "b"]))
    seen, meter = [], Meter(10**6)
    assert [reply.text for reply in ask(home, meter, on_text=seen.append)] == ["ab"]
    assert seen[:2] == ["a", "ab"]
    assert (meter.usage.calls, meter.usage.prompt_tokens, meter.usage.completion_tokens) == (2, 7, 2)


@pytest.mark.parametrize(
    "first", [Status(400, "stream_options is not allowed"), Status(400, "No."), Streamed(["a"], counted=False)]
)
def test_a_server_that_refuses_a_stream_or_does_not_count_one_is_not_asked_for_another(home, server, first):
    server.on("code", first, "a")
    for _ in range(2):
        assert [reply.text for reply in ask(home, on_text=len)] == ["a"]
    assert server.requests[0].body["stream"]
    assert not any("stream" in request.body for request in server.requests[1:])


def test_samples_are_in_flight_together(home, server):
    everyone = threading.Barrier(5, timeout=10)
    server.on("code", lambda text: str(everyone.wait()))
    assert sorted(reply.text for reply in ask(home, samples=5)) == list("01234")


def test_a_reply_cut_at_the_token_limit_names_the_cause(home, server):
    server.on("code", Cut("def half("))
    [reply] = ask(home)
    assert "token limit" in reply.problem
    assert len(server.requests) == 2


def test_usage_equals_the_servers_own_count_retries_included(home, server):
    server.on("code", Status(500), Status(429, headers={"Retry-After": "0"}), Cut("<think>hmm"), "done")
    meter = Meter(10**6)
    assert [reply.text for reply in ask(home, meter, samples=2)] == ["done", "done"]
    assert meter.usage == server.usage
    assert meter.usage.calls == 5


def test_missing_usage_is_unknown_and_still_spends_the_budget(home, server):
    server.on("code", Status(200, {"choices": [{"message": {"content": "x" * 300}}]}))
    meter = Meter(50)
    ask(home, meter)
    assert (meter.usage.tokens, meter.usage.uncounted_calls) == (0, 1)
    with pytest.raises(BudgetSpent):
        ask(home, meter)
    assert len(server.requests) == 1


def test_refused_parameters_are_adapted_and_remembered_for_that_model(home, server):
    server.on(
        "code",
        Status(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        Status(400, {"error": {"message": "Unsupported value.", "param": "temperature"}}),
        Status(400, "This response_format type is unavailable now"),
        "{}",
    )
    ask(home, schema={"type": "object"})
    ask(home, schema={"type": "object"})
    assert len(server.requests) == 5
    body = server.requests[-1].body
    assert body["max_completion_tokens"] == 4196
    assert body["response_format"] == {"type": "json_object"}
    assert not {"max_tokens", "temperature"} & set(body)
    save_settings(home, {"model": "other"})
    ask(home)
    assert server.requests[-1].body["max_tokens"] == 4196


def test_a_cap_eaten_by_reasoning_is_raised_and_remembered(home, server):
    server.on("code", Cut(""), "<think>so</think>\nanswer")
    assert [reply.text for reply in ask(home) + ask(home)] == ["answer", "answer"]
    assert [request.body["max_tokens"] for request in server.requests] == [4196, 16484, 16484]


def test_endless_reasoning_ends_as_a_cut_reply(home, server):
    server.on("code", Cut("<think>and"))
    [reply] = ask(home)
    assert (reply.text, len(server.requests)) == ("", 2)
    assert "token limit" in reply.problem


@pytest.mark.parametrize(
    ("failure", "words", "calls"),
    [
        (Status(401, "Incorrect API key"), "no key", 1),
        (Status(429, {"error": {"message": "Spent.", "code": "insufficient_quota"}}), "credit", 1),
        (Status(429, headers={"Retry-After": "86400"}), "86400 s", 1),
        (Status(404, "no such model"), "name", 1),
        (Status(200, {"error": "Unexpected endpoint"}), "/v1", 1),
        (Status(200, b"<html>Welcome</html>"), "not that of an OpenAI-compatible", 1),
        (Status(400, "max_tokens exceeds the context length"), "context length", 4),
        (Status(503, "overloaded"), "overloaded", 4),
    ],
)
def test_a_failing_server_is_explained_and_retried_only_if_it_may_pass(home, server, failure, words, calls):
    server.on("code", failure)
    with pytest.raises(ModelUnavailable, match=words):
        ask(home)
    assert len(server.requests) == calls


def test_one_failed_sample_does_not_lose_the_others(home, server):
    server.on("code", Status(400, "odd"), " ", "fine")
    problems = sorted(reply.problem for reply in ask(home, samples=3))
    assert problems[0] == ""
    assert "odd" in problems[1]
    assert "empty" in problems[2]


def test_a_stopped_server_is_unavailable(home):
    with ScriptedServer() as server:
        choose_model(home, "scripted", server.url, None)
    with pytest.raises(ModelUnavailable, match="Cannot reach"):
        ask(home)


def test_keep_alive_lines_do_not_defeat_the_deadline(home, server):
    save_settings(home, {"model_timeout_seconds": 0.2})
    server.on("code", Hang())
    with pytest.raises(ModelUnavailable, match="model_timeout_seconds"):
        ask(home)


def test_cancelling_drops_the_request(home, server):
    front, hang = Unattended(), Hang()
    server.on("code", hang)
    threading.Thread(target=lambda: hang.started.wait(10) and front.cancel.set()).start()
    with pytest.raises(Cancelled):
        list(opened(home, front=front).replies([PROMPT]))
    assert hang.dropped.wait(10)


def test_closing_the_replies_drops_the_rest_and_counts_them(home, server):
    meter, hang = Meter(10**6), Hang()
    server.on("code", hang, lambda text: hang.started.wait(10) and "first")
    replies = opened(home, meter).replies([replace(PROMPT, samples=2)])
    assert next(replies).text == "first"
    replies.close()
    assert hang.dropped.wait(10)
    assert (meter.usage.calls, meter.usage.uncounted_calls) == (2, 1)


def test_with_no_name_the_only_listed_model_is_used(home, server):
    choose_model(home, None, server.url, None)
    server.on("code", "x")
    model = opened(home)
    assert not server.listings
    list(model.replies([PROMPT]))
    assert model.name == server.requests[0].body["model"] == "scripted"
    server.models = ("big", "small")
    with pytest.raises(ModelUnavailable, match=r"big, small.*GROWSHELL_MODEL"):
        check_model(home, load_settings(home))


def test_ambient_openai_settings_are_not_sent_to_another_endpoint(home, server, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    server.on("code", "x")
    ask(home)
    check_model(home, load_settings(home))
    assert "ambient" not in repr([server.requests, server.listings])
    assert "authorization" not in server.requests[0].headers


def test_the_ambient_key_goes_to_the_ambient_endpoint_and_is_never_quoted(home, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "fake-key")
    server.on("code", Status(401, "fake-key is wrong"))
    with pytest.raises(ModelUnavailable) as error:
        ask(home)
    assert server.requests[0].headers["authorization"] == "Bearer fake-key"
    assert "fake-key" not in str(error.value)


def test_a_purpose_with_no_script_fails_at_once(home, server):
    with pytest.raises(ModelUnavailable, match="no script for the purpose 'code'"):
        ask(home)
