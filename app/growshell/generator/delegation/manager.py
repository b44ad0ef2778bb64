"""A manager's plan for one module: its parts, and what it writes itself."""

import keyword
import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from pydantic import Field

from growshell.data_manager.index.outline import outline
from growshell.data_manager.state.tasks import Node
from growshell.errors import BadInput
from growshell.generator.delegation.project import Project
from growshell.generator.json_reply import Form, json_reply
from growshell.generator.spec import MOST_FUNCTIONS, FunctionForm
from growshell.models.interface import Prompt
from growshell.runner.looking.description import within
from growshell.shell import Shell

MOST_PARTS = 12
MOST_DEPTH = 5
MOST_READS = 3
_MOST_FILES = 6


class Room(NamedTuple):
    """What a model can take in."""

    characters: int
    detailed: bool


class PartForm(Form):
    name: str
    objective: str
    functions: list[FunctionForm] = Field(default_factory=list, max_length=MOST_FUNCTIONS)
    uses: list[str] = Field(default_factory=list)
    split: bool = False
    show: list[str] = Field(default_factory=list, max_length=_MOST_FILES)


class Plan(Form):
    notes: str = ""
    parts: list[PartForm] = Field(default_factory=list, max_length=MOST_PARTS)
    functions: list[FunctionForm] = Field(default_factory=list, max_length=MOST_FUNCTIONS)
    description: str = ""
    packages: list[str] = Field(default_factory=list)
    read: list[str] = Field(default_factory=list, max_length=_MOST_FILES)


def interface_of(module: str, source: str) -> list[str]:
    functions = outline("", "", source).public
    return [f"from {module} import {each.signature}  # {' '.join(each.description.split())}" for each in functions]


def plan_for(shell: Shell, project: Project, node: Node, unfinished: Sequence[Node], room: Room) -> Plan:
    """`unfinished` are its parts that have not been accepted."""
    modules = project.modules()
    parts = [module for module in modules if module.rpartition(".")[0] == node.module]
    interfaces = [line for part in (*parts, *node.uses) for line in interface_of(part, modules.get(part, ""))]
    told = {
        "node": node,
        "contexts": project.contexts(node.module, room.characters),
        "source": project.excerpts([project.file_of(node.module)], room.characters) if modules.get(node.module) else [],
        "files": within([project.file_of(part) for part in parts], room.characters // 4),
        "interfaces": within(interfaces, room.characters),
        "unfinished": [each.module.rpartition(".")[2] for each in unfinished],
        "tests": [] if node.depth else project.excerpts(_python_first(project.users_tests), room.characters),
        "may_split": node.depth + 1 < MOST_DEPTH,
        "detailed": room.detailed,
    }
    known = {module.rpartition(".")[2] for module in (*parts, *(each.module for each in unfinished))}
    needs_functions = not (node.depth or modules.get(node.module))
    asked_for: list[str] = []
    for reads_left in range(MOST_READS, -1, -1):
        read = project.excerpts(asked_for[-_MOST_FILES:], 2 * room.characters)
        messages = shell.resources.render("manager", **told, read=read, may_read=reads_left > 0)
        prompt = Prompt("manager", messages, 6000 if room.detailed else 1200, seed=node.attempt, schema=_schema(room))
        plan = json_reply(shell, prompt, lambda reply: _checked(Plan.model_validate(reply), known, needs_functions))
        if not plan.read or plan.parts or plan.functions:
            break
        asked_for += plan.read
    return plan


def _python_first(paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: not path.endswith(".py"))[:_MOST_FILES]


def _schema(room: Room) -> dict[str, Any]:
    """A small model fills in whatever is offered."""
    schema = Plan.model_json_schema()
    if not room.detailed:
        part, function = schema["$defs"]["PartForm"], schema["$defs"]["FunctionForm"]
        for form, keys in (
            (schema, ["parts", "functions"]),
            (part, ["name", "objective", "functions"]),
            (function, ["description", "signature"]),
        ):
            form.update(properties={key: form["properties"][key] for key in keys}, required=keys)
    return schema


def _checked(plan: Plan, known: set[str], needs_functions: bool) -> Plan:
    names = [part.name for part in plan.parts]
    for part in plan.parts:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", part.name) or keyword.iskeyword(part.name):
            raise BadInput(f"{part.name!r} is no name for a part: give one lower-case word, with no dot or slash")
        if names.count(part.name) > 1:
            raise BadInput(f"{part.name} is listed twice")
        if not (part.functions or part.name in known):
            raise BadInput(f'{part.name} is new, so it needs its "functions"')
        if unknown := set(part.uses) - {*names, *known}:
            raise BadInput(f"{part.name} uses {min(unknown)}, which is not among your parts")
    for function in (*plan.functions, *(each for part in plan.parts for each in part.functions)):
        function.parsed()
    try:
        TopologicalSorter({part.name: part.uses for part in plan.parts}).prepare()
    except CycleError:
        raise BadInput("the parts use each other in a circle") from None
    if needs_functions and not (plan.functions or plan.read):
        raise BadInput('"functions" must list the public functions of the package')
    return plan
