import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.models.dialect import (
    Completion,
    Dialect,
    Objection,
    adapted,
    read_reply,
    request_body,
    without_reasoning,
)
from growshell.models.interface import Message, Prompt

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
        dialect = adapted(dialect, body, Objection(400, everything, everything))
    assert set(body) == {"model", "messages"}
    assert '"type": "object"' in body["messages"][0]["content"]
