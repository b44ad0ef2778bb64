"""A reply that arrives in chunks."""

import json
from collections.abc import Callable
from contextlib import aclosing

import httpx2

from growshell.models.responses import at, parsed, text_in, without_reasoning


async def whole_body(response: httpx2.Response, on_text: Callable[[str], None] | None) -> str:
    """The body that a call with no stream would have had. A server that cannot stream sends just that."""
    async with aclosing(response):
        if not response.headers.get("Content-Type", "").startswith("text/event-stream"):
            await response.aread()
            return response.text
        text, finish, usage = "", None, None
        async for event in httpx2.EventSource(response):
            chunk = parsed(event.data)
            if at(chunk, "error") or at(chunk, "choices", 0, "error"):
                return event.data
            text += text_in(at(chunk, "choices", 0, "delta"))
            finish = at(chunk, "choices", 0, "finish_reason") or finish
            usage = at(chunk, "usage") or usage
            if on_text:
                on_text(without_reasoning(text))
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish}], "usage": usage})
