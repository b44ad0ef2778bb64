"""Inputs that are aimed at the branches of some code."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from growshell_validators.matrix import Test
from growshell_validators.mending import mend_imports
from growshell_validators.statements import salvage
from growshell_validators.syntax import Function, called_name, parsed, render

_LONGEST_CONSTANT = 40
_MOST_CONSTANTS = 40
_LONGEST_VALUE = 20_000


def statement_lines(source: str) -> set[int]:
    """The lines at which something happens, without those that only define or declare."""
    tree = parsed(source)
    acting = (ast.Return, ast.Raise, ast.Assign, ast.AugAssign, ast.Break, ast.Continue, ast.Delete)
    nodes = list(ast.walk(tree)) if tree else []
    calls = [node for node in nodes if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant)]
    return {node.lineno for node in (*calls, *(node for node in nodes if isinstance(node, acting)))}


def scenarios_in(code: str, functions: Collection[str]) -> list[Test]:
    """The body of each function in a model's reply, and each loose statement, that calls one of `functions`."""
    tree = salvage(code)
    imports = [node for node in tree.body if isinstance(node, ast.Import) or _is_foreign_import(node, functions)]
    bodies = [
        node.body if isinstance(node, Function) else [node]
        for node in tree.body
        if getattr(node, "name", "") not in functions
    ]
    tests = []
    for body in bodies:
        statements = [ast.Expr(node.value) if isinstance(node, ast.Return) and node.value else node for node in body]
        if any(called_name(inner) in functions for node in statements for inner in ast.walk(node)):
            tests.append(Test(mend_imports(render(*imports, *statements), dict.fromkeys(functions, ""))))
    return tests


def _is_foreign_import(node: ast.stmt, functions: Collection[str]) -> bool:
    return isinstance(node, ast.ImportFrom) and not any(alias.name in functions for alias in node.names)


def boundary_inputs(
    source: str, seen: Sequence[Mapping[str, object]], count: int, known: str = ""
) -> list[dict[str, object]]:
    """Inputs that were seen, with one value or length put at or beside a constant of the source.

    The source may be in any language. Constants that `known` has too are left out.
    """
    (numbers, texts), (known_numbers, known_texts) = _constants(source), _constants(known)
    numbers = [number for number in numbers if number not in known_numbers]
    texts = [text for text in texts if text not in known_texts]
    streams = []
    for start in seen[:2]:
        for name, value in start.items():
            streams.append([{**start, name: other} for other in _variants(value, numbers, texts)])
    return [arguments for arguments in chain(*zip_longest(*streams)) if arguments][:count]


def _constants(source: str) -> tuple[list[int | float], list[str]]:
    """The oddest numbers first."""
    numbers = {
        float(found) if "." in found else int(found)
        for found in re.findall(r"(?<![\w.])\d[\d_]{0,17}(?<!_)(?:\.\d+)?", source.replace("__", ""))
    }
    texts = [a or b for a, b in re.findall(r"'([^'\n]+)'|\"([^\"\n]+)\"", source)]
    short = [text for text in dict.fromkeys(texts) if len(text) <= _LONGEST_CONSTANT]
    return sorted(numbers, reverse=True)[:_MOST_CONSTANTS], short[:_MOST_CONSTANTS]


def _variants(value: object, numbers: Sequence[int | float], texts: Sequence[str]) -> Iterator[object]:
    lengths = [int(number) + more for number in numbers if 2 < number < _LONGEST_VALUE for more in (1, 0)]
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        fitting = [type(value)(number) for number in numbers]
        yield from (*fitting, 0, -1)
        for number in fitting:
            yield from (number + 1, number - 1, number + number // 8, -number, 2 * number)
    elif isinstance(value, str):
        for length in lengths:
            yield from ("x" * length, " ".join([value] * length)[:_LONGEST_VALUE])
        yield from ("", *texts, *map(str, numbers), *(f"{value} {text}" for text in texts))
    elif isinstance(value, list) and value:
        yield from ([], *((value * length)[:length] for length in lengths))
        yield from ([item, *value[1:]] for item in _variants(value[0], numbers, texts))
    elif isinstance(value, dict):
        changes = [[{**value, key: other} for other in _variants(item, numbers, texts)] for key, item in value.items()]
        yield from filter(None, chain(*zip_longest(*changes)))
