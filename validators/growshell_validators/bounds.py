"""Whether a part of a package keeps to its own file. One that changes other modules as it runs could pass any test."""

import ast
import re
from functools import lru_cache

from growshell_validators.imports import imports_in
from growshell_validators.syntax import called_name, names_in, parsed

_NAMED_FILE = re.compile(
    r"^\W*(?:(?:file|path)\W+)?([\w./-]+/[\w.-]+\.(?:py|md)|\w+\.py)\W*$", re.MULTILINE | re.IGNORECASE
)
_MACHINERY = {"builtins", "importlib", "unittest", "pytest", "_pytest", "gc", "inspect", "__import__", "__builtins__"}


def strays_in(file: str, reply: str) -> list[str]:
    """A reply that heads some code with the path of another file."""
    others = [path for path in _NAMED_FILE.findall(reply) if not f"/{file}".endswith(f"/{path}")]
    return [f"It writes to {others[0]}, and may change only {file}."] if others else []


def reaching_out(source: str, before: str = "") -> list[str]:
    """What it does to other modules, unless it did so `before`."""
    return [problem for problem in _reaches(source) if problem not in _reaches(before)]


def _reaches(source: str) -> list[str]:
    tree = parsed(source)
    if tree is None:
        return []
    nodes = list(ast.walk(tree))
    imported = {found.binds for found in imports_in(node for node in nodes if isinstance(node, ast.stmt))}
    problems = [
        f"It uses {name}, which reaches outside its module."
        for name in sorted(_MACHINERY & (imported_names(source) | names_in(tree)))
    ]
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target = node.value
        elif isinstance(node, ast.Call) and called_name(node) in ("setattr", "delattr") and node.args:
            target = node.args[0]
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name) and target.id in imported:
            problems.append(f"It changes {target.id}, which belongs to another module.")
    if "sys.modules" in source:
        problems.append("It uses sys.modules, which reaches outside its module.")
    return problems


@lru_cache(maxsize=4096)
def imported_names(source: str) -> frozenset[str]:
    """The top-level names of the modules that it imports."""
    tree = parsed(source)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)] if tree else []
    return frozenset((found.origin or found.name).partition(".")[0] for found in imports_in(statements)) - {""}
