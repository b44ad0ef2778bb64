"""Scripted replies for the prompts of a request, and the result of running the command line."""

import json
from dataclasses import dataclass

NO_WITNESS = "I cannot."


def fenced(code):
    return f"```python\n{code.strip()}\n```"


def job(signature, description, arguments, /, topic="general", **more):
    """The action that builds one function."""
    functions = [{"description": description, "signature": signature}]
    return {
        "action": "build",
        "functions": functions,
        "arguments": arguments,
        "standalone": True,
        "topic": topic,
    } | more


def pick(function, **arguments):
    """The action that calls a function."""
    return {"action": "call", "function": function, "arguments": arguments, "standalone": True}


def say(text):
    return {"action": "say", "text": text}


def plan(*actions):
    return {"actions": list(actions)}


def witness(expression):
    return fenced(f"def answer():\n    return {expression}")


def script_build(model, action, candidates, tests, witnesses=NO_WITNESS):
    """Script one build. `candidates` is one source or several, which the prompts for code share in turn."""
    queue = [candidates] if not isinstance(candidates, list) else list(candidates)

    def next_candidate(_):
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        return fenced(reply) if isinstance(reply, str) and "def " in reply and "```" not in reply else reply

    model.on("decide", action).on("tests", fenced(tests)).on("witness", witnesses)
    model.on("candidate", next_candidate).on("repair", next_candidate)


def to_celsius(degrees=68):
    signature = "fahrenheit_to_celsius(degrees: float) -> float"
    return job(signature, "Convert Fahrenheit to Celsius.", {"degrees": degrees}, "units")


def script_to_celsius(model, degrees=68):
    script_build(
        model,
        to_celsius(degrees),
        "def fahrenheit_to_celsius(degrees):\n    return (degrees - 32) * 5 / 9",
        "assert fahrenheit_to_celsius(32) == 0\nassert fahrenheit_to_celsius(50) == 10\n"
        "assert fahrenheit_to_celsius(-40) == -40\nassert fahrenheit_to_celsius(104) == 40",
    )


def purposes(model):
    """Of the prompts since this was last called, in the order of the alphabet, since a batch has none."""
    asked = sorted(request.purpose for request in model.requests)
    model.requests.clear()
    return asked


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)
