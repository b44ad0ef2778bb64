"""Putting rules in front of a module's `model`, for the calls that have one form."""

import ast
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from growshell_validators.mending import mend_imports
from growshell_validators.signature import Parameter, Signature
from growshell_validators.syntax import Function, names_bound, parameters_of, parse

RULE = Signature("reply_by_rule", (Parameter("text", "str"),), "str | None")
_SHARE = 0.7
_WRAPPER = '''
def _rules_first(model: Callable[[str], str]) -> Callable[[str], str]:
    """The model, asked only where the rules are unsure."""
    before = {before!r}
    after = {after!r}

    def reply(text: str) -> str:
        has_form = text.startswith(before) and text.endswith(after)
        answer = _rule_reply_by_rule(text.removeprefix(before).removesuffix(after)) if has_form else None
        return model(text) if answer is None else answer

    return reply
'''


class Template(NamedTuple):
    before: str
    after: str

    def item_in(self, text: str) -> str | None:
        """The part that varies, if the text has this form."""
        has_form = text.startswith(self.before) and text.endswith(self.after)
        return text.removeprefix(self.before).removesuffix(self.after) if has_form else None


def template_of(texts: Sequence[str]) -> Template:
    """The beginning and the end that most of the texts share, in whole words."""
    before = _shared_start(texts)
    rests = [text.removeprefix(before)[::-1] for text in texts if text.startswith(before)]
    return Template(before, _shared_start(rests)[::-1])


def _shared_start(texts: Sequence[str]) -> str:
    start, fewest = "", max(_SHARE * len(texts), 1)
    while True:
        following = Counter(text[len(start)] for text in texts if len(text) > len(start)).most_common(1)
        if not following or following[0][1] < fewest:
            break
        start += following[0][0]
        texts = [text for text in texts if text.startswith(start)]
    while start[-1:].isalnum():
        start = start[:-1]
    return start


def has_rules(source: str) -> bool:
    return "def _rules_first(" in source


def with_rules(source: str, rules: str, template: Template) -> str:
    """`source`, in which each public function's `model` tries `rules` first."""
    lines = source.rstrip("\n").split("\n")
    for node in reversed(parse(source).body):
        if isinstance(node, Function) and not node.name.startswith("_") and _takes_model(node):
            first = node.body[1] if ast.get_docstring(node) and len(node.body) > 1 else node.body[0]
            lines.insert(first.lineno - 1, " " * first.col_offset + "model = _rules_first(model)")
    parts = ["\n".join(lines), *_as_private(rules), _WRAPPER.format(**template._asdict()).strip()]
    return mend_imports("\n\n\n".join(parts) + "\n")


def _takes_model(function: Function) -> bool:
    return any(parameter.arg == "model" for parameter in parameters_of(function))


def _as_private(rules: str) -> list[str]:
    """Its statements, under names that cannot clash with the module's own."""
    tree = parse(rules)
    body = tree.body[1:] if ast.get_docstring(tree) else tree.body
    own = {name for node in body if not isinstance(node, ast.Import | ast.ImportFrom) for name in names_bound(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"_rule_{node.id.lstrip('_')}"
        elif isinstance(node, Function | ast.ClassDef) and node.name in own:
            node.name = f"_rule_{node.name.lstrip('_')}"
    return [ast.unparse(node) for node in body]
