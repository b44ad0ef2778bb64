"""Loopback servers that answer as hosted and local services are reported to."""

import json
from dataclasses import replace

import pytest

from growshell.errors import ModelUnavailable
from growshell.events import Status as Doing
from growshell.models.choice import check_model, choose_model, open_model
from growshell.models.interface import Message, Prompt
from growshell.models.usage import Meter
from growshell.settings import load_settings
from growshell.storage import write_record
from tests.models.watching import Watching
from tests.scripted import LoopbackServer

PROMPT = Prompt("code", (Message("system", "Be brief."), Message("user", "Write it.")), 100)
OBJECT = {"type": "object", "properties": {"answer": {"type": "string"}}}


class Vendor(LoopbackServer):
    """Answers each call with the status and body that `reply` makes of its request."""

    def __init__(self):
        self.reply = lambda body: completion()
        self.bodies = []
        self.paths = []

    def handle(self, http):
        self.paths.append(http.path)
        if http.command == "GET":
            return http.answer(200, {"data": [{"id": "m"}]})
        body = json.loads(http.content())
        self.bodies.append(body)
        return http.answer(*self.reply(body))

    @property
    def caps(self):
        return [body.get("max_tokens") for body in self.bodies]


def completion(text="done", finish="stop", **usage):
    choice = {"message": {"content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5, **usage}}


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


@pytest.fixture
def vendor(home):
    with Vendor() as vendor:
        choose_model(home, "m", f"{vendor.origin}/v1", "a-key")
        yield vendor


def ask(home, front=None, meter=None, **changes):
    model = open_model(home, load_settings(home), front or Watching(), meter or Meter(10**6))
    [reply] = model.replies([replace(PROMPT, **changes)])
    return reply


CUTS = {
    "openai": error(
        400,
        "Could not finish the message because max_tokens or model output limit was reached. "
        "Please try again with higher max_tokens.",
        param="max_tokens",
    ),
    "groq": error(400, "Failed to generate JSON. Please adjust your prompt.", code="json_validate_failed"),
    "gemini": completion('{"ans', "length", completion_tokens=3, total_tokens=4000),
}


@pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)
@pytest.mark.parametrize(("thinking", "caps"), [(2000, [4196, 4196]), (9000, [4196, 16484, 16484])])
def test_a_model_that_thinks_is_given_room_however_it_reports_a_cut(home, vendor, cut, thinking, caps):
    vendor.reply = lambda body: completion() if body["max_tokens"] > thinking else cut
    assert [ask(home, schema=OBJECT).text, ask(home, schema=OBJECT).text] == ["done", "done"]
    assert vendor.caps == caps
    assert vendor.bodies[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)
def test_a_cut_gets_more_room_once_and_room_that_did_not_help_is_forgotten(home, vendor, cut):
    vendor.reply = lambda body: cut
    assert "token limit" in ask(home).problem
    ask(home)
    assert vendor.caps == [4196, 16484, 4196, 16484]


def test_thinking_that_shows_only_in_the_total_is_counted(home, vendor):
    vendor.reply = lambda body: completion(total_tokens=700)
    meter = Meter(10**6)
    ask(home, meter=meter)
    assert (meter.usage.prompt_tokens, meter.usage.completion_tokens) == (10, 690)


TOO_LARGE = [
    error(400, "This model's maximum context length is 2048 tokens. However, you requested 4300 tokens."),
    error(400, "max_tokens is too large: 4196. This model supports at most 2048 completion tokens."),
    error(413, "Request too large on tokens per minute (TPM): Limit 2048, Requested 4300."),
    error(402, "This request requires more credits, or fewer max_tokens. You can only afford 2048."),
]


@pytest.mark.parametrize("objection", TOO_LARGE)
def test_a_cap_that_is_too_large_is_lowered_and_stays_low(home, vendor, objection):
    vendor.reply = lambda body: objection if body["max_tokens"] > 2048 else completion()
    assert [ask(home).text, ask(home).text] == ["done", "done"]
    assert vendor.caps == [4196, 1124, 1124]


def test_room_that_was_lowered_for_one_long_prompt_can_rise_again(home, vendor):
    vendor.reply = lambda body: TOO_LARGE[0] if body["max_tokens"] > 100 else completion()
    ask(home)
    vendor.reply = lambda body: completion() if body["max_tokens"] > 1000 else CUTS["gemini"]
    assert ask(home).text == "done"


def test_what_an_earlier_release_remembered_is_read_and_does_no_lasting_harm(home, vendor):
    learnt = {f"{vendor.origin}/v1 m": [["json_schema", "seed"], 4096]}
    write_record(home.state / "model-dialects.json", {"dialects": learnt})
    vendor.reply = lambda body: TOO_LARGE[0] if body["max_tokens"] > 2048 else completion()
    assert ask(home, schema=OBJECT).text == "done"
    assert vendor.bodies[-1]["response_format"]["type"] == "json_schema"
    assert "seed" not in vendor.bodies[0]


def test_a_wait_given_in_the_body_is_kept_and_shown(home, vendor, monkeypatch):
    waits, front = [], Watching()

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("asyncio.sleep", sleep)
    _, busy = error(429, "You exceeded your current quota.\nPlease retry in 55.98s.", code=429)
    vendor.reply = lambda body: completion() if 55.98 in waits else (429, [busy])
    assert ask(home, front).text == "done"
    assert len(vendor.bodies) == 2
    assert front.events[0] == Doing(f"Waiting 56 s, as {vendor.origin}/v1 asks")


def test_a_refused_schema_is_dropped_for_that_schema_alone(home, vendor):
    def reply(body):
        schema = body["response_format"].get("json_schema", {}).get("schema", {})
        refusal = "Invalid schema for response_format 'reply': schema must be a JSON Schema of 'type: \"object\"'."
        return error(400, refusal) if "anyOf" in schema else completion()

    vendor.reply = reply
    for schema in ({"anyOf": [OBJECT]}, OBJECT, {"anyOf": [OBJECT]}):
        assert ask(home, schema=schema).text == "done"
    formats = [body["response_format"]["type"] for body in vendor.bodies]
    assert formats == ["json_schema", "json_object", "json_schema", "json_object"]


def test_a_query_in_the_url_follows_the_path(home, vendor):
    choose_model(home, "m", f"{vendor.origin}/openai/deployments/d?api-version=2024-10-21", None)
    ask(home)
    check_model(home, load_settings(home))
    assert vendor.paths == [
        "/openai/deployments/d/chat/completions?api-version=2024-10-21",
        "/openai/deployments/d/models?api-version=2024-10-21",
    ]


def test_a_403_gives_the_servers_reason_and_does_not_blame_the_key(home, vendor):
    vendor.reply = lambda body: error(403, 'This model requires moderation. Your input was flagged for "violence"')
    with pytest.raises(ModelUnavailable, match='flagged for "violence"') as raised:
        ask(home)
    assert "key" not in str(raised.value).lower()
    assert len(vendor.bodies) == 1


def tokens_in(messages):
    return sum(len(message["content"].split()) for message in messages)


def cut_at_the_context(messages):
    return min(tokens_in(messages), 4096)


def cut_to_half_the_context(messages):
    return tokens_in(messages) if tokens_in(messages) <= 4096 else 2050


def without_the_oldest_turns(messages):
    system, *turns = messages
    while tokens_in([system, *turns]) > 4096:
        turns.pop(0)
    return tokens_in([system, *turns])


def conversation(word, words):
    turn = f"{word} " * (words // 3)
    return (Message("system", "Go."), Message("user", turn), Message("assistant", turn), Message("user", turn))


@pytest.mark.parametrize("count", [cut_at_the_context, cut_to_half_the_context, without_the_oldest_turns])
@pytest.mark.parametrize("words", [4200, 9000])
def test_a_prompt_that_is_cut_with_no_error_is_noticed(home, vendor, count, words):
    vendor.reply = lambda body: completion(prompt_tokens=count(body["messages"]))
    with pytest.raises(ModelUnavailable, match=r"read only \d+ tokens.*OLLAMA_CONTEXT_LENGTH"):
        ask(home, messages=conversation("the", words))


@pytest.mark.parametrize(("word", "words", "calls"), [("the", 3000, 1), ("the", 4095, 2), ("international", 3000, 2)])
def test_a_prompt_that_was_read_whole_is_never_taken_for_a_cut_one(home, vendor, word, words, calls):
    vendor.reply = lambda body: completion(prompt_tokens=tokens_in(body["messages"]))
    assert ask(home, messages=conversation(word, words)).text == "done"
    assert len(vendor.bodies) == calls
