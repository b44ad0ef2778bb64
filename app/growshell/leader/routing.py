"""The model's pick from the shortlist. It is a suggestion: clarity or proof decides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry, Function
from growshell.errors import BadInput
from growshell.generator.spec import Spec
from growshell.leader.consulting import Misunderstood, consult
from growshell.leader.grounding import grounded, without_defaults
from growshell.leader.request import Request
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.conversion import convert
from growshell.shell import Shell
from growshell_validators.signature import Signature

_CAPABILITIES = 5
_FUNCTIONS = 12
_LONGEST_LINE = 260
_DATES = ("date", "datetime")


class Stored(NamedTuple):
    entry: Entry
    function: Function

    @property
    def keeps_data(self) -> bool:
        return any(parameter.is_data for parameter in self.function.signature.parameters)

    @property
    def uses_web(self) -> bool:
        return bool(self.entry.needs.hosts) or "requests" in self.entry.dependencies

    @property
    def description(self) -> str:
        return self.function.description or self.entry.description


class Pick(NamedTuple):
    stored: Stored
    arguments: dict[str, Any]


def shortlist(shell: Shell, request: Request) -> list[Stored]:
    """The functions of the nearest capabilities, and of the one that the conversation last used."""
    last = request.last
    recent = [entry] if last and last.capability and (entry := shell.index.get(last.capability)) else []
    found = shell.search.shortlist(request.text, _CAPABILITIES)
    return _functions([*found[:2], *recent, *found])


def shortlist_for_spec(shell: Shell, spec: Spec) -> list[Stored]:
    """A spec is in the library's language and terms, so it finds what a synonym or another language hid."""
    return _functions(shell.search.shortlist(f"{spec.signature.name} {spec.description}", _CAPABILITIES))


def _functions(found: Sequence[Entry]) -> list[Stored]:
    entries = [entry for entry in {entry.name: entry for entry in found}.values() if not entry.problem]
    return [Stored(entry, function) for entry in entries for function in entry.public][:_FUNCTIONS]


def route(
    shell: Shell, request: Request, offered: Sequence[Stored], named: bool = False
) -> tuple[Request, Pick | None]:
    """The model's pick, and the request marked as a follow-up if the model takes it for one.

    Where the request's words `named` the functions, the conversation is left out: it leads a small model astray.
    """
    names = [stored.function.signature.name for stored in offered]
    labels = {
        name if names.count(name) == 1 else f"{stored.entry.name}.{name}": stored
        for name, stored in zip(names, offered, strict=True)
    }
    lines = [_line(label, stored) for label, stored in labels.items()]
    schema = {
        "type": "object",
        "properties": {
            "function": {"enum": [*labels, "none"]},
            "arguments": _arguments_schema(offered),
            "follow_up": {"type": "boolean"},
        },
        "required": ["function"],
        "additionalProperties": False,
    }

    background = request._replace(follows_up=not named).background()
    messages = render("route", functions=lines, background=background, request=request.text, named=named)
    try:
        reply = consult(
            shell, Prompt("route", messages, 200 + len(request.text), schema=schema), lambda reply, _: reply, tries=1
        )
    except Misunderstood:
        return request, None
    if request.turns and not named and reply.get("follow_up") is True:
        request = request._replace(follows_up=True)
    stored, proposed = labels.get(str(reply.get("function"))), reply.get("arguments") or {}
    if stored is None or not isinstance(proposed, dict):
        return request, None
    signature = stored.function.signature
    arguments = without_defaults(signature, grounded(signature, proposed, request, stored.description), request.text)
    return request, None if misfit(signature, arguments, request) else Pick(stored, arguments)


def _arguments_schema(offered: Sequence[Stored]) -> dict[str, Any]:
    """Left to itself, a small model takes a date apart. Among several functions, one name may have several types."""
    kinds = {each.name: parse_type(each.annotation).kind for each in offered[0].function.signature.inputs}
    if len(offered) > 1 or not any(kind in _DATES for kind in kinds.values()):
        return {"type": "object"}
    fields = {name: {"type": "string"} if kind in _DATES else {} for name, kind in kinds.items()}
    return {"type": "object", "properties": fields}


def misfit(signature: Signature, arguments: dict[str, Any], request: Request) -> str:
    """Why an argument is not of its parameter's type, if one is not. No file is opened to find out."""
    for parameter in signature.inputs:
        wanted, value = parse_type(parameter.annotation), arguments.get(parameter.name)
        is_data = value == "-" or any(name in str(value) for name in request.values)
        if value is not None and not (is_data or wanted.is_path or wanted.is_rows):
            try:
                convert(wanted, value, None)
            except BadInput as error:
                return f"{parameter.name}: {error}"
    return ""


def _line(label: str, stored: Stored) -> str:
    signature = stored.function.signature
    shown = signature._replace(name=label, parameters=signature.inputs)
    return " ".join(f"{shown}  # {stored.description}".split())[:_LONGEST_LINE]
