"""The public functions of a package whose manager is a small model.

Where the user names functions that belong in the parts, such a model lists none of them for the top, or copies the
prompt's example. The top then only has to pass them on, which needs no model.
"""

import re
from collections.abc import Sequence

from growshell.data_manager.index.outline import outline
from growshell.generator.delegation.manager import Plan
from growshell.generator.delegation.project import Project

_LISTING = re.compile(r"^__all__ = (\[.*\])\n", re.MULTILINE)


def with_named_functions(plan: Plan, project: Project, objective: str) -> Plan:
    """If the brief or the user's tests call a function of a part, the top has just the functions that they call."""
    named = set(re.findall(r"(\w+)\(", "\n".join([objective, *map(project.text, project.users_tests)])))
    of_parts = [each for part in plan.parts for each in part.functions if each.parsed().name in named]
    if not of_parts:
        return plan
    functions = {each.parsed().name: each for each in (*plan.functions, *of_parts) if each.parsed().name in named}
    return plan.model_copy(update={"functions": list(functions.values())})


def passing_on(project: Project, names: Sequence[str]) -> tuple[str, list[str]]:
    """The top's source with an import for each of the names that a part defines, and those names."""
    modules = project.modules()
    source, own = modules[project.name], _functions(modules[project.name])
    parts = [module for module in modules if module.rpartition(".")[0] == project.name]
    homes = {name: part for part in parts for name in _functions(modules[part]) if name in names and name not in own}
    if not homes:
        return source, []
    listed = [name for listing in _LISTING.findall(source) for name in re.findall(r"\w+", listing)]
    imports = "".join(f"from {part} import {name}\n" for name, part in homes.items() if name not in listed)
    public = list(dict.fromkeys([*listed, *own, *names]))
    return f"{_LISTING.sub('', source).rstrip()}\n\n{imports}\n__all__ = {public}\n", list(homes)


def _functions(source: str) -> list[str]:
    return [function.signature.name for function in outline("", "", source).public]
