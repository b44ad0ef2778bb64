"""The library as tools. Their caller is a model, so it approves nothing and its naming a path counts for nothing."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from growshell.data_manager.index.entries import Entry, Function
from growshell.data_manager.state.inbox import all_held, find, hold
from growshell.errors import BadInput, Waiting
from growshell.front import Question
from growshell.leader.inbox import reject
from growshell.leader.request import Request
from growshell.leader.requests import serve
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import json_schema, parse_type
from growshell.runner.arguments.binding import bind, paths_in, tables_in
from growshell.runner.arguments.saved import lasting
from growshell.runner.call import Call, find_function
from growshell.runner.pending import call_record, perform_or_hold
from growshell.runner.record import LONGEST_REQUEST, recorded
from growshell.runner.services.web.hosts import hosts_in
from growshell.shell import Shell
from growshell_validators.signature import Signature

MOST_LISTED = 60
"""Functions. Past that, a list crowds the client's prompt, and some clients cut it short."""
_FOUND = 8
_LONGEST_DESCRIPTION = 1000


class Tool(NamedTuple):
    name: str
    description: str
    input_schema: dict[str, Any]


class Reach(NamedTuple):
    """What the user named for the client's calls."""

    folders: tuple[Path, ...] = ()
    hosts: tuple[str, ...] = ()


def _takes(required: str, **properties: dict[str, object]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [required], "additionalProperties": False}


# A hyphen is in no capability's name, so these never clash with one.
ASK = Tool(
    "growshell-ask",
    "Ask for a job that no other tool does, in plain words and with real values. growshell writes and tests a Python "
    "capability for it, keeps that as a new tool and returns its result, or declines. It can take minutes.",
    _takes("request", request={"type": "string", "pattern": r"\S", "maxLength": LONGEST_REQUEST}),
)
SEARCH = Tool(
    "growshell-search",
    "Find the library's functions for a job. Gives the name, description and input schema of each, for growshell-call.",
    _takes("query", query={"type": "string", "maxLength": LONGEST_REQUEST}),
)
CALL = Tool(
    "growshell-call",
    "Call a function that growshell-search found.",
    _takes("name", name={"type": "string"}, arguments={"type": "object"}),
)


def list_tools(shell: Shell) -> list[Tool]:
    if shell.index.count() > MOST_LISTED or len(functions := _functions(shell.index.entries())) > MOST_LISTED:
        return [SEARCH, CALL, ASK]
    return [*(_tool(*each) for each in functions), ASK]


def tool_name(entry: Entry, function: Function) -> str:
    """Many clients allow only 64 letters, digits, `_` and `-`. A name never depends on what else the library holds."""
    parts = list(dict.fromkeys([entry.name, function.signature.name]))
    name = "__".join(parts)
    if len(name) <= 64 and all(re.fullmatch(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*", part) for part in parts):
        return name
    digest = hashlib.sha256(".".join(parts).encode()).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]', '_', name)[:55]}-{digest}"


def use_tool(shell: Shell, reach: Reach, name: str, arguments: Mapping[str, Any]) -> Outcome:
    def work() -> Outcome:
        if name == ASK.name:
            return _ask(shell, reach, _checked(ASK.input_schema, arguments)["request"].strip())
        target, given = name, arguments
        if name == CALL.name:
            target, given = _checked(CALL.input_schema, arguments)["name"], arguments.get("arguments", {})
        entry, function = _find(shell, target)
        return _perform(shell, reach, Call(entry.name, function.signature.name, given))

    if name == SEARCH.name:
        found = shell.search.shortlist(_checked(SEARCH.input_schema, arguments)["query"], _FOUND)
        return Outcome(result=[_tool(*each)._asdict() for each in _functions(found)[:MOST_LISTED]])
    text = str(arguments.get("request")) if name == ASK.name else f"/{name}"
    outcome = recorded(shell, text, work)
    return outcome._replace(error=_once(shell, outcome.error)) if isinstance(outcome.error, Waiting) else outcome


def _functions(entries: Sequence[Entry]) -> list[tuple[Entry, Function]]:
    return [(entry, each) for entry in entries if not entry.problem for each in entry.public if _is_callable(each)]


def _is_callable(function: Function) -> bool:
    """A hand edit may have given it a type that no value can be given for."""
    try:
        json_schema(function.signature)
    except BadInput:
        return False
    return True


def _tool(entry: Entry, function: Function) -> Tool:
    description = function.description or entry.description
    return Tool(tool_name(entry, function), description[:_LONGEST_DESCRIPTION], json_schema(function.signature))


def _find(shell: Shell, name: str) -> tuple[Entry, Function]:
    if re.search(r"-[0-9a-f]{8}\Z", name):
        for each in _functions(shell.index.entries()):
            if tool_name(*each) == name:
                return each
    return find_function(shell, name.replace("__", ".", 1))


def _checked(schema: dict[str, Any], arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    if error := best_match(Draft202012Validator(schema).iter_errors(arguments)):
        raise BadInput(f"{error.message[-300:]}. Follow the tool's input schema.")
    return arguments


def _ask(shell: Shell, reach: Reach, text: str) -> Outcome:
    """The user has said nothing but these folders."""
    request = Request(text, client_words=" ".join(f'"{folder}"' for folder in reach.folders) or '""')
    return serve(shell, request, perform=lambda call: _perform(shell, reach, call))


def _perform(shell: Shell, reach: Reach, call: Call) -> Outcome:
    signature = find_function(shell, f"{call.capability}.{call.function}")[1].signature
    beyond = _beyond(reach, signature, call.arguments, shell.grants.stored(call.capability).hosts)
    call = call._replace(arguments=lasting(signature, call.arguments))
    if not beyond:
        return perform_or_hold(shell, call)
    question = Question(f"An MCP client named {', '.join(beyond[:5])}. Let {call.function} use it?", evidence=str(call))
    held = hold(shell.home, "call", question, {"call": call_record(call), "words": None})
    note = "The user can allow a folder or host for every call: growshell mcp --allow FOLDER --allow-host HOST"
    return Outcome("reused", *call, error=held.stop(), notes=(note,))


def _beyond(reach: Reach, signature: Signature, given: Mapping[str, object], granted: Sequence[str]) -> list[str]:
    """The paths and hosts that the call would reach and the user has not named. No file is read to find out."""
    tables = {parameter.name for parameter in signature.inputs if parse_type(parameter.annotation).is_rows}
    others = signature._replace(parameters=tuple(each for each in signature.inputs if each.name not in tables))
    typed = bind(others, {name: value for name, value in given.items() if name not in tables})
    paths = [path.resolve() for path in (*paths_in(typed), *tables_in(signature, given))]
    outside = [str(path) for path in paths if not any(map(path.is_relative_to, reach.folders))]
    return [*outside, *sorted(hosts_in(typed) - {*reach.hosts, *granted})]


def _once(shell: Shell, stop: Waiting) -> Waiting:
    """A client that tries again finds its first try waiting, and does not fill the inbox."""
    if not stop.pending.id:
        return stop
    new = find(shell.home, stop.pending.id)
    alike = (held for held in all_held(shell.home) if (held.kind, held.question) == (new.kind, new.question))
    # The answers are left out, since they hold the random values of a request that waits.
    first = next(held for held in alike if held.work | {"answers": None} == new.work | {"answers": None})
    if first.id != new.id:
        reject(shell, new)
    return first.stop()
