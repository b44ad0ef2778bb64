"""One turn of the model: from the brief, and what has come of its earlier turns, to its next actions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from growshell.data_manager.phrasings.spans import numbers_of, spans
from growshell.errors import BadInput
from growshell.events import Draft
from growshell.front import Front
from growshell.generator.json_reply import json_reply, object_so_far
from growshell.generator.profiles.check import is_general
from growshell.leader.actions.action import Action
from growshell.leader.actions.app import BuildApp
from growshell.leader.actions.ask import Ask
from growshell.leader.actions.build import BuildModule
from growshell.leader.actions.call import CallFunction
from growshell.leader.actions.change import Change
from growshell.leader.actions.command import Command
from growshell.leader.actions.compute import Compute
from growshell.leader.actions.correct import Correct
from growshell.leader.actions.decline import Decline
from growshell.leader.actions.edit import Edit
from growshell.leader.actions.look import Look, manual_pages
from growshell.leader.actions.project import BuildProject
from growshell.leader.actions.remember import Remember
from growshell.leader.actions.run import Run
from growshell.leader.actions.say import Say
from growshell.leader.actions.shape import Shape
from growshell.leader.actions.tool import CallTool
from growshell.leader.actions.try_code import TryCode
from growshell.leader.brief import brief, remembered_urls, shortlist, tools_in_view
from growshell.leader.context import Context
from growshell.leader.looking import named_paths
from growshell.leader.progress import Json
from growshell.leader.trust.paths import meant_paths
from growshell.models.interface import Message, Prompt
from growshell.prompts import render
from growshell.runner.functions import StoredFunction
from growshell.runner.known_packages import KNOWN
from growshell.runner.looking.kinds import is_table
from growshell.runner.services.programs.finding import installed_well_known

MOST_ACTIONS = 6
_LONGEST_SMALL_REQUEST = 300
ACTIONS: dict[str, type[Action]] = {
    "call": CallFunction,
    "tool": CallTool,
    "build": BuildModule,
    "app": BuildApp,
    "project": BuildProject,
    "edit": Edit,
    "compute": Compute,
    "shape": Shape,
    "change": Change,
    "correct": Correct,
    "command": Command,
    "remember": Remember,
    "look": Look,
    "try": TryCode,
    "ask": Ask,
    "say": Say,
    "decline": Decline,
}
_FOR_A_CLIENT = ("call", "build", "decline")


def action_of(fields: Json) -> Action:
    """An action of the queue."""
    return (ACTIONS | {"run": Run})[fields["action"]].model_validate(fields)


def list_functions(context: Context, also: Sequence[StoredFunction] = ()) -> None:
    context.listed = [*shortlist(context), *also]
    context.tools = tools_in_view(context)
    context.remembered_urls = remembered_urls(context)


def decide(context: Context) -> list[Json]:
    """The actions that the model asks for, among the functions that are listed. Raises Misunderstood."""
    request = context.request
    allowed = list(ACTIONS if request.client_words is None else _FOR_A_CLIENT)

    def read(reply: Json, may_ask_for_more: bool = False) -> list[Json]:
        asked = [reply] if "action" in reply else reply.get("actions")
        if not isinstance(asked, list) or not 0 < len(asked) <= MOST_ACTIONS:
            raise BadInput(f'"actions" must be a list of 1 to {MOST_ACTIONS} objects')
        if any(isinstance(each, dict) and each.get("action") == "more" for each in asked) and may_ask_for_more:
            return []
        if not all(isinstance(each, dict) and each.get("action") in allowed for each in asked):
            raise BadInput(f'"action" must be one of {", ".join(allowed)}')
        if asked[0]["action"] == "compute" and not context.profile.detailed:
            asked = asked[:1]  # its programs do the whole request, and a small model goes on to state it again
        actions = [ACTIONS[each["action"]].model_validate(each) for each in asked]
        return [action.model_dump(mode="json", exclude_defaults=True) for action in actions]

    lines, front = brief(context), context.shell.front
    on_text = partial(_show_draft, front) if front.attended else None
    if _may_be_small(context):
        messages = render("decide_briefly", brief=lines, request=request.text, has_facts=bool(request.facts))
        prompt = Prompt("decide", messages, 600 + len(request.text), on_text=on_text)
        if actions := json_reply(context.shell, prompt, partial(read, may_ask_for_more=True)):
            return actions
    return json_reply(context.shell, replace(_full_prompt(context, allowed, lines), on_text=on_text), read)


def _may_be_small(context: Context) -> bool:
    """Whether to try the short instructions first. They cost a tenth of the full ones, which the model can ask for."""
    request = context.request
    if not context.profile.detailed or context.progress.turn or "decide" in context.shell.resources.overrides:
        return False
    has_input = request.piped or isinstance(request.results.get("last"), list | dict)
    reaches_out = context.tools or context.remembered_urls or named_paths(context.shell, request.text)
    return len(request.text) <= _LONGEST_SMALL_REQUEST and not (has_input or reaches_out)


def _full_prompt(context: Context, allowed: Sequence[str], lines: Sequence[str]) -> Prompt:
    request = context.request
    offered = [name for name in allowed if _is_offered(context, name)]
    messages = context.shell.resources.render(
        "decide",
        may_shape="shape" in offered and not context.profile.detailed,
        may_edit="edit" in offered and not context.profile.detailed,
        has_tools=bool(context.tools),
        detailed=context.profile.detailed,
        commands=context.commands.usage() if context.commands else [],
        pages=manual_pages(),
        packages=KNOWN,
        programs=installed_well_known(),
        brief=lines,
        request=request.text,
    )
    tokens = (3000 if context.profile.detailed else 600) + len(request.text)
    schema = _schema(offered, context.profile.detailed)
    return Prompt("decide", (*messages, *_earlier_turns(context)), tokens, schema=schema)


def _show_draft(front: Front, written: str) -> None:
    """Words beside any other action are not the answer."""
    reply = object_so_far(written)
    match [reply] if "action" in reply else reply.get("actions"):
        case [{"action": "say", "text": str(text)}]:
            front.emit(Draft(text))
        case _:
            front.emit(Draft(""))


def _is_offered(context: Context, action: str) -> bool:
    """A small model takes whatever is offered, and a server that follows the schema lets it take nothing else."""
    if action == "project":
        return context.profile.detailed
    if action == "tool":
        return bool(context.tools)
    if context.profile.detailed or action not in ("call", "compute", "shape", "edit", "correct"):
        return True
    if action == "call":
        return bool(context.listed)
    if action == "correct":
        return bool(context.request.turns or context.shell.ledger.recent(1))
    if action == "edit":
        turn = context.request.last_call
        return any(turn and each.signature.keeps_data and each.entry.name == turn.capability for each in context.listed)
    if action == "compute":
        paths = meant_paths(context, context.words).values()
        return not all(map(is_table, paths)) or (bool(paths) and not is_general(context.shell, context.request.text))
    has_own_input = _has_own_values(context.request.text) or context.progress.alone
    return isinstance(context.request.results.get("last"), list | dict) and not has_own_input


def _has_own_values(request: str) -> bool:
    """Whether it has several values, or a list of them. It is then about those, and not about the last result."""
    found = spans(request)
    return len(found) > 2 or any(len(numbers_of(span)) > 3 for span in found if span.kind == "numbers")


def _earlier_turns(context: Context) -> list[Message]:
    messages = []
    for turn in range(1, context.progress.turn + 1):
        steps = [step for step in context.progress.steps if step.turn == turn and step.told]
        if steps:
            actions = json.dumps(
                {"actions": [step.action for step in steps]}, ensure_ascii=False, separators=(",", ":")
            )
            messages += [Message("assistant", actions), Message("user", "\n\n".join(step.told for step in steps))]
    return messages


def _schema(allowed: Sequence[str], detailed: bool) -> dict[str, Any]:
    options = []
    for name in allowed:
        option = ACTIONS[name].model_json_schema()
        if not detailed and (keys := ACTIONS[name].small_form):
            option["properties"] = {key: option["properties"][key] for key in keys}
        options.append(option)
    definitions: dict[str, Any] = {}
    for option in options:
        definitions |= option.pop("$defs", {})
    actions = {"type": "array", "items": {"anyOf": options}, "minItems": 1, "maxItems": MOST_ACTIONS}
    root = {"type": "object", "properties": {"actions": actions}, "required": ["actions"]}
    return root | {"additionalProperties": False, "$defs": definitions}
