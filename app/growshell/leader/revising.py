"""From a wish to the next version of the same capability."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.data_manager.phrasings.spans import spans
from growshell.data_manager.state.inbox import hold
from growshell.errors import BadInput
from growshell.evolution.next_version import Task, changeable, held_in, order_to_change, rework
from growshell.front import Unanswered
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.generator.spec import parse_signature
from growshell.leader.consulting import consult
from growshell.leader.request import LONGEST
from growshell.leader.requests import recorded
from growshell.models.interface import Prompt
from growshell.outcome import Outcome
from growshell.prompts import render
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.data import read_data
from growshell.runner.replay import arguments_of, hidden_call, keeps_data
from growshell.shell import Shell
from growshell_validators.assertions import examples_in
from growshell_validators.matrix import Origin, Test
from growshell_validators.signature import Parameter, Signature
from growshell_validators.static import ALWAYS_ALLOWED

_MOST_FUNCTIONS = 3
_SHORTEST_VALUE = 4
_ALWAYS_THERE = {*sys.stdlib_module_names, *ALWAYS_ALLOWED}
_IDENTIFIER = re.compile(r"\S+@\S*\w|\b(?=[\w-]*\d)(?=[\w-]*[^\W\d])\w[\w-]{6,}\w|\b(?!\d0+\b)\d{6,}")
_NAME = re.compile(r"(?<=[a-z,:] )[A-Z][a-z]+(?: [A-Z][a-z]+)+|(?:(?<=\bnamed )|(?<=\bcalled ))[A-Z]\w+")


class Change(NamedTuple):
    signature: Signature
    description: str


def revise_or_hold(shell: Shell, name: str, wish: str) -> Outcome:
    """A revision that stands alone. If it meets a question that nobody answers, it is kept to be made again."""

    def work() -> Outcome:
        try:
            return revise(shell, name, wish)
        except Unanswered as stop:
            kept = {"revise": [name, wish], "answers": dict(shell.answers)}
            raise hold(shell.home, "request", stop.question, kept).stop() from None

    return recorded(shell, f"/revise {name} {wish}", None, work)


def revise(shell: Shell, name: str, wish: str) -> Outcome:
    if not 0 < len(wish.strip()) <= LONGEST:
        raise BadInput(f"Say what should change, in at most {LONGEST:,} characters.")
    entry = changeable(shell, name)
    shell.status(f"Working out what changes in {entry.name}")
    changes, needs = _plan(shell, entry, wish)
    values = [value for value in values_written(wish) if value not in shell.source(entry)]
    tasks = [_task(shell, entry, change, wish, needs, values) for change in changes]
    version, cautions, shown, _ = rework(shell, entry, tasks)
    if not shown:
        cautions += ("No test shows that it behaves differently. An example in the wish would settle that.",)
    if stated := held_in(version.source + version.migration, values):
        cautions += (f"It writes {', '.join(map(repr, stated))} from your wish into the library, which can be shared.",)
    summary = f"Revise {entry.name}: {', '.join(change.signature.name for change in changes)}"
    expectation = " ".join(change.description for change in changes)
    submit(shell, Proposal((version,), summary, wish, expectation=expectation, cautions=cautions))
    result = f"Revised {entry.name}. To see the change: growshell diff {entry.name}"
    return Outcome("revised", entry.name, result=result, confidence=version.evidence.confidence)


def values_written(wish: str) -> list[str]:
    """What may be private in a wish: quoted text, paths, URLs, dates, addresses, codes and names."""
    found = [span.text[1:-1] if span.kind == "quoted" else span.text for span in spans(wish) if span.kind != "numbers"]
    return [
        value
        for value in dict.fromkeys([*found, *_IDENTIFIER.findall(wish), *_NAME.findall(wish)])
        if len(value) >= _SHORTEST_VALUE
    ]


def compatible(old: Signature, wanted: Signature, insist: bool) -> Signature:
    """`wanted`, made to take every call that `old` takes, so that phrasings, scripts and importers go on working."""
    asked = {parameter.name: parameter for parameter in wanted.parameters}
    kept = [_widened(parameter, asked.pop(parameter.name, parameter)) for parameter in old.parameters]
    added = [parameter for parameter in asked.values() if not parameter.is_data]
    if (required := [parameter.name for parameter in added if parameter.default is None]) and not insist:
        raise BadInput(f"keep the existing parameters, and give the new parameter {required[0]} a default")
    parameters = (*kept, *(parameter for parameter in added if parameter.default is not None))
    in_order = list(parameters) == sorted(parameters, key=lambda parameter: parameter.default is not None)
    return Signature(old.name, parameters if in_order else (*old.parameters, *parameters[len(kept) :]), wanted.returns)


def _widened(old: Parameter, new: Parameter) -> Parameter:
    if old.is_data or new.is_data:
        return old
    before, after = parse_type(old.annotation), parse_type(new.annotation)
    wider = (before.kind, after.kind) in (("int", "float"), ("literal", "literal"), ("literal", "str"))
    wider |= before.kind == after.kind and after.optional
    return Parameter(old.name, new.annotation if wider else old.annotation, new.default or old.default)


def _plan(shell: Shell, entry: Entry, wish: str) -> tuple[list[Change], Needs]:
    """A module of one plain function gets no second one: that would be a sibling under the same roof."""
    may_add = len(entry.public) > 1 or keeps_data(entry.public[0].signature)
    text, texts = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
    change = {"signature": text, "description": text}
    item = {"type": "object", "properties": change, "required": list(change), "additionalProperties": False}
    changes = {"type": "array", "items": item, "minItems": 1, "maxItems": _MOST_FUNCTIONS if may_add else 1}
    properties = {"changes": changes, **dict.fromkeys(Needs._fields, texts)}
    schema = {"type": "object", "properties": properties, "required": ["changes"], "additionalProperties": False}

    def read(reply: dict[str, Any], last_try: bool) -> tuple[list[Change], Needs]:
        if error := best_match(Draft202012Validator(schema).iter_errors(reply)):
            raise BadInput(error.message)
        found = (_change(entry, each, wish, may_add, last_try) for each in reply["changes"])
        needs = Needs(*(tuple(reply.get(kind, ())) for kind in Needs._fields))
        needs = needs._replace(packages=tuple(each for each in needs.packages if each not in _ALWAYS_THERE))
        return list({each.signature.name: each for each in found}.values()), read_needs(with_needs("", needs))

    messages = render("revise", functions=entry.public, description=entry.description, wish=wish)
    return consult(shell, Prompt("revise", messages, 500, schema=schema), read, tries=3)


def _change(entry: Entry, reply: dict[str, str], wish: str, may_add: bool, last_try: bool) -> Change:
    wanted = parse_signature(reply["signature"])
    functions = sorted(entry.public, key=lambda function: -len(function.signature.name))
    named = [function for function in functions if f"{wanted.name}_".startswith(f"{function.signature.name}_")]
    old = named[0] if named else None if may_add else functions[0]
    description = " ".join(reply["description"].split())[:300]
    if not description or held_in(description, values_written(wish)):
        description = (old and old.description.partition("\n")[0]) or wanted.name.replace("_", " ").capitalize()
    if old is None and (wanted.name.startswith(("_", "test")) or held_in(wanted.name, values_written(wish))):
        raise BadInput(f"{wanted.name} is no name for a public function")
    return Change(compatible(old.signature, wanted, last_try) if old else wanted, description)


def _task(shell: Shell, entry: Entry, change: Change, wish: str, needs: Needs, values: Sequence[str]) -> Task:
    signature = change.signature
    said = re.sub(r"\bassert\s.*", "", wish, flags=re.DOTALL).strip()
    told = [f"Change it as the user wishes: {said}. It must do all else as it does now."] if said else []
    order = order_to_change(shell, entry, signature, change.description, told, request=wish, needs=needs)
    examples = tuple(test for test in examples_in(wish) if f"{signature.name}(" in test.source)
    return Task(replace(order, examples=examples), _last_call(shell, entry, signature), values)


def _last_call(shell: Shell, entry: Entry, signature: Signature) -> tuple[Test, ...]:
    """It is likely what prompted the wish, and so shows the difference."""
    uses = (use for use in shell.ledger.recent(200) if (use.capability, use.function) == (entry.name, signature.name))
    if (use := next(uses, None)) and (arguments := arguments_of(shell, signature, use)) is not None:
        return (replace(hidden_call(signature, arguments, read_data(shell.home, entry.name)), origin=Origin.DERIVED),)
    return ()
