"""What a request needs, as stated by a model that is shown no stored function to copy."""

import ast
import builtins
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.data_manager.library.names import safe_name, safe_topic
from growshell.data_manager.phrasings.spans import spans
from growshell.errors import BadInput
from growshell.generator.privacy import generalised
from growshell.generator.spec import Spec, parse_signature
from growshell.leader.consulting import Hint, consult
from growshell.leader.grounding import grounded, is_written, leftover, without_defaults
from growshell.leader.lexicon import is_unit
from growshell.leader.request import Request
from growshell.leader.routing import misfit
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind
from growshell.runner.arguments.consent import unnamed
from growshell.runner.services.web.hosts import hosts_in
from growshell.shell import Shell
from growshell_validators.assertions import call_in, example_test, examples_in, inputs_of
from growshell_validators.matrix import ResultKind, Test
from growshell_validators.signature import Parameter, Signature

MOST_STEPS = 6
_ALWAYS_THERE = {*sys.stdlib_module_names, "requests", "tinydb", "tzdata"}
_ABOUT_TIME = re.compile(
    r"\b(now|current\w*|this|next|last|until|till|since|left|when|\w*(day|date|time|week|month|year|night)s?)\b"
    r"|[^\x00-\x7f]",
    re.IGNORECASE,
)
_WANTS_A_VALUE = re.compile(r"\W*(which|who|where|how (many|much))\b(?!.*\b(true|false|yes)\b)", re.IGNORECASE)
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_EXAMPLE = {
    "type": "object",
    "properties": {"arguments": {"type": "object"}, "result": {}},
    "required": ["arguments", "result"],
}
_REQUIRED: dict[str, dict[str, Any]] = {
    "code": {
        "description": _TEXT,
        "signature": _TEXT,
        "arguments": {"type": "object"},
        "topic": _TEXT,
        "result": {"enum": [kind.value for kind in ResultKind]},
    },
    "say": {"text": _TEXT},
    "decline": {"text": _TEXT},
    "remember": {"text": _TEXT},
    "steps": {"steps": _TEXTS | {"minItems": 1, "maxItems": MOST_STEPS}},
    "schedule": {"cron": _TEXT, "text": _TEXT},
    "change": {},
}
_OPTIONAL = {
    "examples": {"type": "array", "items": _EXAMPLE},
    **dict.fromkeys(("hosts", "secrets", "packages"), _TEXTS),
    "sample": {"type": "boolean"},
}


@dataclass(frozen=True)
class Job:
    """A job for code."""

    spec: Spec
    arguments: dict[str, Any]
    examples: tuple[Test, ...] = ()
    needs_sample: bool = False


@dataclass(frozen=True)
class Need:
    action: str
    job: Job | None = None
    text: str = ""
    steps: tuple[str, ...] = ()
    cron: str = ""


def _schema(action: str) -> dict[str, Any]:
    fields = {"action": {"const": action}} | _REQUIRED[action]
    return {"type": "object", "properties": fields | (_OPTIONAL if action == "code" else {}), "required": list(fields)}


class _Distracted(Exception):
    """The model took the note of today's date for the request's value."""


def understand(shell: Shell, request: Request, notes: Sequence[str] = (), records: Sequence[str] = ()) -> Need:
    try:
        return _understood(shell, request, notes, records, dated=True)
    except _Distracted:
        return _understood(shell, request, notes, records, dated=False)


def _understood(shell: Shell, request: Request, notes: Sequence[str], records: Sequence[str], dated: bool) -> Need:
    # A step is one job, and only a library that holds something can be changed.
    actions = (
        ["code", "decline"]
        if request.whole
        else [each for each in _REQUIRED if each != "change" or shell.library.head()]
    )
    schema = {"anyOf": [_schema(action) | {"additionalProperties": False} for action in actions]}
    messages = render(
        "understand", background=[*request.background(dated), *notes], records=list(records), request=request.text
    )

    tried: set[str] = set()

    def read(reply: dict[str, Any], last_try: bool) -> Need:
        reply = {key: value for key, value in reply.items() if value is not None}
        if (action := reply.get("action")) not in actions:
            raise BadInput(f'"action" must be one of {", ".join(actions)}')
        if error := best_match(Draft202012Validator(_schema(action)).iter_errors(reply)):
            raise BadInput(error.message)
        if action == "code":
            if dated and _copies_the_date(reply["arguments"], request):
                raise _Distracted
            doubting = not last_try and action not in tried
            tried.add(action)
            return Need(action, _job(reply, request, doubting))
        if action == "say" and "code" in tried:
            raise BadInput("this is a job for code, so correct its spec")
        if action == "say" and spans(request.text) and not tried:
            tried.add(action)
            raise BadInput('if code can work this out from its values, give the spec. Only if it cannot, "say" it')
        return Need(action, None, reply.get("text", ""), tuple(reply.get("steps", ())), reply.get("cron", ""))

    return consult(shell, Prompt("understand", messages, 700 + len(request.text), schema=schema), read, tries=3)


def _job(reply: dict[str, Any], request: Request, doubting: bool) -> Job:
    signature = parse_signature(re.sub(r"^[^(]*", lambda found: _function_name(found[0]), reply["signature"]))
    description = " ".join(reply["description"].split())[:300] or signature.name.replace("_", " ").capitalize()
    proposed, written = reply["arguments"], _written_examples(request.text, signature)
    if written:
        proposed = next(iter(inputs_of(written, signature)), {})
    arguments = proposed if written else grounded(signature, proposed, request, description)
    if not written and (problem := misfit(signature, arguments, request)):
        raise BadInput(problem)
    if not written and signature.returns == "bool" and _WANTS_A_VALUE.match(request.text):
        wanted = "The request asks for a value, not for yes or no, so the function returns that value."
        raise Hint(wanted) if doubting else BadInput(wanted)
    if doubting and not written and (doubt := _doubt(signature, proposed, arguments, request)):
        raise Hint(doubt)
    hosts = [re.sub(r"^\w+://|/.*", "", host.lower()) for host in reply.get("hosts", ())]
    given_hosts = {host.partition(":")[0] for host in hosts_in(arguments)}
    needs = Needs(
        packages=tuple(name for name in reply.get("packages", ()) if name.lower() not in _ALWAYS_THERE),
        hosts=tuple(host for host in hosts if reply.get("secrets") or host.partition(":")[0] not in given_hosts),
        secrets=tuple(reply.get("secrets", ())),
    )
    read_needs(with_needs("", needs))
    spec = Spec(signature.name, reply["topic"], signature, description, ResultKind(reply["result"]), needs)
    spec = generalised(spec, request.text, arguments)
    spec = replace(spec, topic=safe_topic(spec.topic))
    examples = _written_examples(request.text, spec.signature) or _stated_examples(
        reply.get("examples", ()), spec.signature, request
    )
    return Job(spec, without_defaults(spec.signature, arguments, request.text), examples, reply.get("sample", False))


def _copies_the_date(proposed: dict[str, Any], request: Request) -> bool:
    own = any(is_written(value, request.words) for value in proposed.values())
    return str(date.today()) in str(proposed) and not own and not _ABOUT_TIME.search(request.words)


def _function_name(wanted: str) -> str:
    """A name that pytest does not take for a test, and that hides no built-in from the function's own body."""
    return safe_name(wanted.strip().removeprefix("def "), lambda name: hasattr(builtins, name))


def _takes_file(parameter: Parameter) -> bool:
    wanted = parse_type(parameter.annotation)
    return wanted.is_path or wanted.is_rows


def _doubt(signature: Signature, proposed: dict[str, Any], arguments: dict[str, Any], request: Request) -> str:
    """A likely mistake that is worth one more try, though the model may be right."""
    made_up = set(unnamed(signature, arguments, request.words)) - {".", *request.values}
    files = [str(arguments[each.name]) for each in signature.inputs if _takes_file(each) and each.name in arguments]
    if files and made_up.issuperset(files):
        return "No file is named. If this is a record to keep, use db: TinyDB, with its values and a category."
    rest = leftover(request.text, arguments)
    if quoted := [span.text for span in spans(rest) if span.kind == "quoted" and span.text.strip("'\" ")]:
        return f"{quoted[0]} must be an argument, exactly as written."
    dates = [span.text for span in spans(request.text) if span.kind == "date"]
    if dates and {"year", "month", "day"} <= arguments.keys():
        return f"{dates[0]} is one argument, of type date."
    # A converter of all units would be validated on this pair alone, and then trusted with any other.
    if len(units := [value for value in arguments.values() if is_unit(value)]) == 2 and len(arguments) == 3:
        return f"The function converts {units[0]} to {units[1]} only, so it takes just the number."
    takes_all_numbers = not arguments or any(isinstance(value, list) for value in arguments.values())
    if takes_all_numbers and (numbers := re.findall(r"(?<![\w-])\d+", rest)):
        return f"The value {numbers[0]} must be among the arguments."
    if (
        signature.inputs != signature.parameters
        and "today" in arguments.values()
        and not is_written("today", request.text)
    ):
        return "No date is given, so the function takes none."
    if "year" in proposed and not is_written(proposed["year"], f"{request.text} {request.words}"):
        return 'No year is given, so the function takes no year and its "result" is "clock".'
    return ""


def _written_examples(text: str, signature: Signature) -> tuple[Test, ...]:
    """The assertions in a request, made to call the spec's function."""
    examples = []
    for test in examples_in(text):
        called = (call_in(test) or "").partition("(")[0]
        example = (
            replace(test, source=re.sub(rf"\b{re.escape(called)}\(", f"{signature.name}(", test.source))
            if called
            else test
        )
        match ast.parse(call_in(test) or "None", mode="eval").body:
            case ast.Call(args=values, keywords=[]) if len(values) != len(signature.inputs):
                raise BadInput(f"the signature must have {len(values)} parameters, as in {call_in(test)}")
        examples.append(example)
    return tuple(examples)


def _stated_examples(stated: Sequence[dict[str, Any]], signature: Signature, request: Request) -> tuple[Test, ...]:
    """Only examples that the user wrote bind the build: a model's own are guesses."""
    return tuple(
        example_test(signature, bind(signature, example["arguments"]), example["result"])
        for example in stated
        if is_written(example["arguments"], request.text)
        and (isinstance(example["result"], bool) or is_written(example["result"], request.text))
        and not any(map(_takes_file, signature.inputs))
    )
