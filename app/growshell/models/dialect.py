"""How endpoints differ: what to send one, what to make of its reply, and what to change when it objects."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from growshell.models.interface import Prompt, Usage

REASONING_ALLOWANCES = (4096, 16384)
CUT = "the reply was cut at the token limit"
EMPTY = "the reply was empty"
TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
QUOTA_SPENT = re.compile(r"insufficient[ _](quota|balance|credits)|credit balance", re.IGNORECASE)
BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](not valid|invalid)", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """What has been learnt about one model at one endpoint."""

    refused: frozenset[str] = frozenset()
    reasoning_tokens: int = 0
    """Room for reasoning, on top of a prompt's own cap."""

    def __or__(self, other: "Dialect") -> "Dialect":
        return Dialect(self.refused | other.refused, max(self.reasoning_tokens, other.reasoning_tokens))


@dataclass(frozen=True)
class Completion:
    text: str
    problem: str
    reasoned: bool


@dataclass(frozen=True)
class Objection:
    """An error from the server, whatever HTTP status it came under."""

    status: int
    message: str
    detail: str
    """The whole error, which may name a parameter or a code that the message doesn't."""

    @property
    def kind(self) -> Literal["key", "quota", "missing", "passing", "request"]:
        if self.status in (401, 403) or BAD_KEY.search(self.detail):
            return "key"
        if self.status == 402 or QUOTA_SPENT.search(self.detail):
            return "quota"
        if self.status in (404, 405) or self.status < 400:
            return "missing"
        passing = self.status in (408, 409, 429) or self.status >= 500
        return "passing" if passing and not TOO_LONG.search(self.detail) else "request"


def request_body(prompt: Prompt, sample: int, model: str, dialect: Dialect) -> dict[str, Any]:
    messages = [{"role": message.role, "content": message.content} for message in prompt.messages]
    body: dict[str, Any] = {"model": model, "messages": messages}
    cap = "max_completion_tokens" if "max_tokens" in dialect.refused else "max_tokens"
    wanted = {
        cap: prompt.max_tokens + dialect.reasoning_tokens,
        "temperature": prompt.temperature,
        "seed": prompt.seed + sample,
    }
    body |= {name: value for name, value in wanted.items() if name not in dialect.refused}
    if prompt.schema is not None and "json_schema" not in dialect.refused:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}}
    elif prompt.schema is not None:
        messages[-1]["content"] += f"\n\nReply with JSON that follows this schema: {json.dumps(prompt.schema)}"
        if "json_object" not in dialect.refused:
            body["response_format"] = {"type": "json_object"}
    if sample:  # a server may ignore both temperature and seed
        messages[-1]["content"] += f"\n\n(This is independent attempt {sample + 1}. Do not mention that.)"
    return body


def adapted(dialect: Dialect, body: dict[str, Any], objection: Objection) -> Dialect | None:
    """The dialect without the parameter that `objection` names; None if it names none that was sent."""
    if objection.status not in (400, 422, 500, 501) or TOO_LONG.search(objection.detail):
        return None
    sent: dict[str, str]
    sent = {name: name for name in body if name in ("max_tokens", "max_completion_tokens", "temperature", "seed")}
    if "response_format" in body:
        sent[body["response_format"]["type"]] = r"response[_ ]format|json[_ ]?(schema|object|mode)|schema|grammar"
    # Some servers quote the whole request after their message, so the message is heard first.
    for text in (objection.message, objection.detail):
        named = [(found.start(), name) for name, words in sent.items() if (found := re.search(words, text, re.I))]
        if named:
            return dialect | Dialect(frozenset({min(named)[1]}))
    return None


def with_more_room(dialect: Dialect) -> Dialect | None:
    larger = [tokens for tokens in REASONING_ALLOWANCES if tokens > dialect.reasoning_tokens]
    return replace(dialect, reasoning_tokens=larger[0]) if larger else None


def read_reply(status: int, content: str) -> tuple[Completion | Objection, Usage]:
    """What an HTTP reply says, and the usage of that one call."""
    data = parsed(content)
    counts = _at(data, "usage", "prompt_tokens"), _at(data, "usage", "completion_tokens")
    counted = all(isinstance(count, int) for count in counts)
    usage = Usage(1, *counts) if counted else Usage(1, uncounted_calls=int(status == 200))
    choice = _at(data, "choices", 0)
    message = _at(choice, "message")
    if status != 200 or _at(data, "error") or _at(choice, "error") or not isinstance(message, dict):
        return read_objection(status, content), usage
    written = message.get("content")
    if isinstance(written, list):
        written = "".join(str(_at(part, "text") or "") for part in written)
    written = written if isinstance(written, str) else ""
    text = without_reasoning(written)
    finish = _at(choice, "finish_reason")
    reasoned = bool(
        text != written
        or message.get("reasoning")
        or message.get("reasoning_content")
        or _at(data, "usage", "completion_tokens_details", "reasoning_tokens")
        or (finish == "length" and not text.strip())
    )
    return Completion(text, problem_of(text, finish), reasoned), usage


def read_objection(status: int, content: str) -> Objection:
    data = parsed(content)
    data = _at(data, 0) or data
    error = _at(data, "error") or _at(data, "choices", 0, "error")
    message = _at(error, "message") or error or _at(data, "message") or _at(data, "detail")
    if status == 200 and error:
        code = _at(error, "code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 400
    said = " ".join(str(message or "its reply is not that of an OpenAI-compatible API").split())
    return Objection(status, said, content)


def listed_models(content: str) -> list[str]:
    listed = _at(parsed(content), "data")
    return [str(name) for item in listed if (name := _at(item, "id"))] if isinstance(listed, list) else []


def problem_of(text: str, finish: object) -> str:
    if finish == "length":
        return CUT
    if finish == "content_filter":
        return "the server's content filter stopped the reply"
    return "" if text.strip() else EMPTY


def without_reasoning(text: str) -> str:
    before, tag, after = text.partition("</think>")
    if before.lstrip().startswith("<think>"):
        return after.lstrip()
    quoted = "<think>" in before or before.count("```") % 2 or before.lstrip().startswith("{")
    return after.lstrip() if tag and not quoted else text


def parsed(content: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _at(data: Any, *path: str | int) -> Any:
    """The value at `path` in JSON of any shape, or None."""
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return None
    return data
