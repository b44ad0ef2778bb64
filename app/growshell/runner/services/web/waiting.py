"""A request that waits for approval.

Its call is made again once the user has answered, and may then come up with another body, since time has passed. So
the request is kept as it was shown, among the answers that the waiting work carries.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

from growshell.runner.sandbox.jobs import HttpRequest


class WaitingRequest(NamedTuple):
    request: HttpRequest
    fingerprint: str
    """Of the question that showed it."""
    code: Mapping[str, str]
    """The digests of the code that made it."""
    seed: str
    """What that run's random values came from."""


def key_of(capability: str) -> str:
    return f"request of {capability}"


def keep_request(answers: dict[str, str], capability: str, waiting: WaitingRequest) -> None:
    request = waiting.request._asdict() | {"body": waiting.request.body.hex()}
    answers[key_of(capability)] = json.dumps(waiting._asdict() | {"request": request, "code": dict(waiting.code)})


def answered_request(answers: Mapping[str, str], capability: str, code: Mapping[str, str]) -> WaitingRequest | None:
    """The request that this very code left waiting, if the user has now answered."""
    if key_of(capability) not in answers:
        return None
    record = json.loads(answers[key_of(capability)])
    if record["fingerprint"] not in answers or record["code"] != code:
        return None
    fields = record["request"]
    headers = tuple((name, value) for name, value in fields["headers"])
    request = HttpRequest(fields["method"], fields["url"], headers, bytes.fromhex(fields["body"]))
    return WaitingRequest(request, record["fingerprint"], code, record["seed"])
