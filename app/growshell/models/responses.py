"""What a server's response says: a completion or an objection, and what it cost."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

from growshell.models.usage import Usage

CUT = "the reply was cut at the token limit"
EMPTY = "the reply was empty"
TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
QUOTA_SPENT = re.compile(r"insufficient[ _](quota|balance|credits)|credit balance", re.IGNORECASE)
BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](not valid|invalid)", re.IGNORECASE)
CUT_AS_ERROR = re.compile(r"output limit was reached|tokens reached before|json_validate_failed", re.IGNORECASE)
WAIT = re.compile(r"(?:retry|try again) (?:in|after) ((?:[\d.]+ ?[a-z]+ ?)+)", re.IGNORECASE)
SECONDS_IN = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
"""By the first three letters of the unit."""


@dataclass(frozen=True)
class Completion:
    text: str
    problem: str
    prompt_tokens: int = 0
    """As the server counted them; 0 if it did not."""


class Kind(Enum):
    BAD_KEY = auto()
    NO_CREDIT = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    TEMPORARY = auto()
    BAD_REQUEST = auto()


@dataclass(frozen=True)
class Objection:
    """An error from the server, whatever HTTP status it came under."""

    status: int
    message: str
    detail: str
    """The whole error, which may name a parameter or a code that the message doesn't."""
    wait: float | None = None
    """For how many seconds the server asks to be left alone."""

    @property
    def kind(self) -> Kind:
        if self.status == 401 or BAD_KEY.search(self.detail):
            return Kind.BAD_KEY
        if self.status == 402 or QUOTA_SPENT.search(self.detail):
            return Kind.NO_CREDIT
        if self.status == 403:
            return Kind.FORBIDDEN
        if self.status in (404, 405) or self.status < 400:
            return Kind.NOT_FOUND
        temporary = self.status in (408, 409, 429) or self.status >= 500
        return Kind.TEMPORARY if temporary and not TOO_LONG.search(self.detail) else Kind.BAD_REQUEST


def read_reply(status: int, content: str, retry_after: str = "") -> tuple[Completion | Objection, Usage]:
    """What an HTTP response says, and the usage of that one call."""
    data = parsed(content)
    usage = _usage(data)
    choice = at(data, "choices", 0)
    message = at(choice, "message")
    if status != 200 or at(data, "error") or at(choice, "error") or not isinstance(message, dict):
        objection = read_objection(status, content, retry_after)
        if objection.status == 400 and CUT_AS_ERROR.search(content):
            return Completion("", CUT), usage or Usage(1, uncounted_calls=1)
        return objection, usage or Usage(1, uncounted_calls=int(status == 200))
    usage = usage or Usage(1, uncounted_calls=1)
    text = without_reasoning(text_in(message))
    return Completion(text, problem_of(text, at(choice, "finish_reason")), usage.prompt_tokens), usage


def text_in(message: object) -> str:
    written = at(message, "content")
    if isinstance(written, list):
        return "".join(str(at(part, "text") or "") for part in written)
    return written if isinstance(written, str) else ""


def _usage(data: Any) -> Usage | None:
    prompt = at(data, "usage", "prompt_tokens")
    completion = at(data, "usage", "completion_tokens")
    total = at(data, "usage", "total_tokens")
    if not isinstance(prompt, int):
        return None
    counts = [completion] if isinstance(completion, int) else []
    if isinstance(total, int) and total >= prompt:  # hidden reasoning may be counted here alone
        counts.append(total - prompt)
    return Usage(1, prompt, max(counts)) if counts else None


def read_objection(status: int, content: str, retry_after: str = "") -> Objection:
    data = parsed(content)
    data = at(data, 0) or data
    error = at(data, "error") or at(data, "choices", 0, "error")
    message = at(error, "message") or error or at(data, "message") or at(data, "detail")
    if status == 200 and error:
        code = at(error, "code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 400
    said = " ".join(str(message or "its reply is not that of an OpenAI-compatible API").split())
    return Objection(status, said, content, asked_wait(retry_after, said))


def asked_wait(retry_after: str, message: str) -> float | None:
    """The seconds in a Retry-After header, or else in words such as "Please retry in 1m5.2s"."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    if date := parsedate_tz(retry_after):
        return max(0, mktime_tz(date) - time.time())
    asked = WAIT.search(message)
    if not asked:
        return None
    seconds = 0.0
    for number, unit in re.findall(r"(\d+(?:\.\d+)?) ?([a-z]+)", asked[1].lower()):
        seconds += float(number) * SECONDS_IN.get(unit[:3], 0)
    return seconds or None


def listed_models(content: str) -> list[str]:
    listed = at(parsed(content), "data")
    return [str(name) for item in listed if (name := at(item, "id"))] if isinstance(listed, list) else []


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


def at(data: Any, *path: str | int) -> Any:
    """The value at `path` in JSON of any shape, or None."""
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return None
    return data
