import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.models.endpoints.dialect import Dialect, request_body, without_refused
from growshell.models.interface import Message, Prompt
from growshell.models.responses import Completion, Objection, asked_wait, read_reply, without_reasoning

KEYS = st.sampled_from(["choices", "message", "content", "error", "code", "usage", "prompt_tokens", "finish_reason"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("<think>a</think>\nb", "b"),
        ("a\n</think>\n\nb", "b"),
        ("<think>never ends", ""),
        ('```python\nEND = "</think>"\n```', '```python\nEND = "</think>"\n```'),
        ('{"text": "</think>"}', '{"text": "</think>"}'),
    ],
)
def test_reasoning_is_removed_but_a_quoted_tag_is_not(written, kept):
    assert without_reasoning(written) == kept


@given(st.sampled_from([200, 400, 500]), JSON)
def test_a_reply_of_any_shape_is_read_as_one_call(status, data):
    outcome, usage = read_reply(status, json.dumps(data))
    assert usage.calls == 1
    assert isinstance(outcome, Objection) or (isinstance(outcome, Completion) and status == 200)


def test_adapting_ends_with_a_plain_request():
    prompt = Prompt("spec", (Message("user", "x"),), 10, schema={"type": "object"})
    everything = "max_tokens max_completion_tokens temperature seed response_format"
    dialect = Dialect()
    while dialect is not None:
        body = request_body(prompt, 0, "m", dialect)
        dialect = without_refused(dialect, prompt, body, Objection(400, everything, everything))
    assert set(body) == {"model", "messages"}
    assert '"type": "object"' in body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("header", "message", "seconds"),
    [
        ("7", "Please retry in 55.98s.", 7),
        ("", "Please retry in 55.98s.", 55.98),
        ("", "Please try again in 1m2.5s. Need more tokens?", 62.5),
        ("", "Please try again in 20ms.", 0.02),
        ("", "Please retry after 20 seconds. Or buy 5 more.", 20),
        ("", "Try again in a while.", None),
        ("Thu, 01 Jan 1970 00:00:00 GMT", "", 0),
    ],
)
def test_a_wait_is_read_from_the_header_or_else_the_message(header, message, seconds):
    assert asked_wait(header, message) == seconds
