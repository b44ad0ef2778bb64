"""What an override must meet, at the gate and each time that it is read."""

import json
import re
from collections import Counter

from jinja2 import TemplateSyntaxError, meta

from growshell.prompts import JINJA, joined, parts_of
from growshell.resources.catalog import SETTINGS, kind_of, shipped
from growshell.settings import problem_with

LONGEST = 40_000
LONGEST_ROLE = 400
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)


def problems_of(name: str, text: str) -> list[str]:
    if not text.strip():
        return ["it is empty"]
    if len(text) > LONGEST:
        return [f"it has more than {LONGEST:,} characters"]
    if _CONTROL.search(text):
        return ["it holds control characters"]
    match kind_of(name):
        case "prompt":
            return _prompt_problems(whole_prompt(name, text), shipped(name))
        case "role":
            return [f"a role has at most {LONGEST_ROLE} characters"] if len(text) > LONGEST_ROLE else []
        case "settings":
            return _settings_problems(text, SETTINGS[name])
        case "workflow":
            return _workflow_problems(text, shipped(name))
    return ["this growshell has no resource of that name"]


def whole_prompt(name: str, text: str) -> str:
    """A text that marks no message stands for the instructions, which are the first message."""
    if parts_of(text):
        return text
    instructions, *others = parts_of(shipped(name))
    return joined([instructions._replace(body=text.rstrip("\n") + "\n"), *others])


def _prompt_problems(text: str, original: str) -> list[str]:
    """A template is code, and is rendered outside the sandbox. So it may only hold tags that growshell ships."""
    parts, originals = parts_of(text), parts_of(original)
    if joined(parts) != text.lstrip():
        return ["it has text above its first `=== system` or `=== user` line"]
    added = Counter(tag for part in parts for tag in _TAG.findall(part.body)) - Counter(_TAG.findall(original))
    if added:
        return [f"it adds the tag {next(iter(added))[:80]}, and may only use those of the shipped prompt"]
    dropped = [tag for tag in _TAG.findall(originals[-1].body) if tag not in parts[-1].body]
    if dropped or parts[-1].role != "user":
        return [f"its last message must be the user's, and hold {dropped[0] if dropped else 'the job'}"]
    try:
        unknown = _variables([part.body for part in parts]) - _variables([part.body for part in originals])
    except TemplateSyntaxError as error:
        return [f"it is no valid template: {error.message}"]
    return [f"it uses {name} where that has no value" for name in sorted(unknown)]


def _variables(bodies: list[str]) -> set[str]:
    return {name for body in bodies for name in meta.find_undeclared_variables(JINJA.parse(body))}


def _settings_problems(text: str, allowed: tuple[str, ...]) -> list[str]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        return ["it must be a JSON object"]
    if others := [name for name in values if name not in allowed]:
        return [f"it can set {', '.join(allowed)}, and not {others[0][:80]}"]
    return [problem for name, value in values.items() if (problem := problem_with(name, value))]


def _workflow_problems(text: str, original: str) -> list[str]:
    from growshell.data_manager.index.outline import outline
    from growshell_validators.static import check_module

    if problems := check_module(text, max_complexity=50, generated=True, may_be_constant=True):
        return [problem.rstrip(".") for problem in problems]
    (wanted,) = (function.signature for function in outline("workflow", "", original).public)
    found = [function.signature for function in outline("workflow", "", text).public]
    names = [parameter.name for parameter in wanted.parameters]
    if any(each.name == wanted.name and [parameter.name for parameter in each.parameters] == names for each in found):
        return []
    return [f"it must define {wanted}"]
