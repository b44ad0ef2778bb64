"""Scripted replies for the prompts of a build, and a way to run the command line in the test's own process."""

import json
from dataclasses import dataclass


def fenced(code):
    return f"```python\n{code.strip()}\n```"


def job(signature, description, arguments, topic="general", result="exact", **more):
    """A reply to the `understand` prompt."""
    fields = {"description": description, "signature": signature, "arguments": arguments, "topic": topic}
    return {"action": "code", **fields, "result": result, **more}


def pick(function, **arguments):
    """A reply to the `route` prompt."""
    return {"function": function, "arguments": arguments}


def script_build(server, need, candidates, tests):
    """Script one build. `candidates` is one source or several, which the three prompts for code share in turn."""
    queue = [candidates] if not isinstance(candidates, list) else list(candidates)

    def next_candidate(_):
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        return fenced(reply) if isinstance(reply, str) and "def " in reply and "```" not in reply else reply

    server.on("route", pick("none")).on("understand", need).on("tests", fenced(tests))
    for purpose in ("candidate", "blind_candidate", "repair"):
        server.on(purpose, next_candidate)


def script_to_celsius(server, degrees=68):
    script_build(
        server,
        job(
            "fahrenheit_to_celsius(degrees: float) -> float",
            "Convert Fahrenheit to Celsius.",
            {"degrees": degrees},
            "units",
        ),
        "def fahrenheit_to_celsius(degrees):\n    return (degrees - 32) * 5 / 9",
        "assert fahrenheit_to_celsius(32) == 0\nassert fahrenheit_to_celsius(50) == 10\n"
        "assert fahrenheit_to_celsius(-40) == -40\nassert fahrenheit_to_celsius(104) == 40",
    )


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)
