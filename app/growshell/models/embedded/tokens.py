"""A prompt as the embedded model's own tokens, ending where a token ends."""

import json
from typing import Any, NamedTuple

import httpx2

from growshell.models.interface import Prompt
from growshell.models.responses import read_objection

BARE_SYSTEM_MESSAGE = "/system_override"
"""A chat template that knows this switch adds today's date without it, and so changes every prompt's beginning."""


class Refused(Exception):
    pass


class Tokenized(NamedTuple):
    tokens: list[int]
    held_back: str = ""
    """The end of the opening. It is not among the tokens: the model is made to write it."""

    @property
    def grammar(self) -> str:
        return f"root ::= {json.dumps(self.held_back, ensure_ascii=False)} .*"


async def tokenized(client: httpx2.AsyncClient, prompt: Prompt) -> Tokenized:
    """Hold back the opening's last token, which may be half of the one that the model would write (token healing)."""
    text = await _rendered(client, prompt) + prompt.opening
    answer = await call(client, "POST", "/tokenize", {"content": text, "add_special": True, "with_pieces": True})
    tokens = [token["id"] for token in answer["tokens"]]
    # The server gives a piece as a list of bytes when it is only part of a character.
    last = answer["tokens"][-1]["piece"]
    if not prompt.opening or not isinstance(last, str) or any(stop in last for stop in prompt.stop):
        return Tokenized(tokens)
    return Tokenized(tokens[:-1], last)


async def _rendered(client: httpx2.AsyncClient, prompt: Prompt) -> str:
    messages = [{"role": message.role, "content": message.content} for message in prompt.messages]
    properties = await call(client, "GET", "/props")
    if BARE_SYSTEM_MESSAGE in properties["chat_template"]:
        if messages[0]["role"] != "system":
            messages.insert(0, {"role": "system", "content": "You are a helpful assistant."})
        messages[0]["content"] += f" {BARE_SYSTEM_MESSAGE}"
    body = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
    answer = await call(client, "POST", "/apply-template", body)
    return str(answer["prompt"])


async def call(client: httpx2.AsyncClient, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
    response = await client.request(method, path, json=body)
    if response.is_error:
        raise Refused(read_objection(response.status_code, response.text).message)
    return response.json()
