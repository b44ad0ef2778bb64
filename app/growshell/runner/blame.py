"""Whose fault a crash is."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from growshell.runner.sandbox.jobs import Fault

if TYPE_CHECKING:
    from growshell_validators.matrix import Cell

Blame = Literal["code", "input", "surroundings"]

_OF_THE_SURROUNDINGS = re.compile(
    r"Connection|Timeout|HTTPError|SSLError|ProxyError|Redirects|RequestException|PermissionError|OSError"
    r"|ChunkedEncoding|ZoneInfoNotFound|EOFError"
)
_OF_THE_INPUT = re.compile(r"FileNotFound|FileExists|[IN]\w+ADirectory|UnicodeDecode|JSONDecode|Bad\w+File|ParseError")
_ON_PURPOSE = re.compile(r"\.py:\d+: (.*: )?(raise|assert)\b.*\Z")
_FRAME = re.compile(r"[\w.-]+\.py:\d+: ")


def blame(fault: Fault, arguments: Mapping[str, object], hindered: bool = False) -> Blame:
    """`hindered` says that the sandbox or the network refused the call something."""
    if hindered or fault.kind != "exception" or _OF_THE_SURROUNDINGS.search(fault.exception):
        return "surroundings"
    # As in KeyError: 'price', where the user named a column that is not there.
    quotes_an_argument = fault.exception in ("KeyError", "ValueError") and any(
        isinstance(value, str) and value and repr(value) in fault.message for value in arguments.values()
    )
    refused = _ON_PURPOSE.search(fault.trace) and fault.exception != "NotImplementedError"
    return "input" if refused or quotes_an_argument or _OF_THE_INPUT.search(fault.exception) else "code"


def is_deliberate(fault: Fault) -> bool:
    """Whether the code refused its input with a `raise` of its own."""
    return fault.exception in ("ValueError", "LookupError", "KeyError") and bool(_ON_PURPOSE.search(fault.trace))


def fault_in(cell: "Cell") -> Fault:
    """What a crashed cell says, as a Fault."""
    lines = cell.error.split("\n")
    trace = "\n".join(line for line in lines if _FRAME.match(line))
    named = re.match(r"(\w+)(:|$)", lines[0])
    if not named or any(line.startswith("The sandbox refused") for line in lines):
        return Fault("killed", lines[0], trace=trace)
    return Fault("exception", lines[0], named[1], trace)
