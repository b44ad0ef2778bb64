"""From a program that answers one request to a function that answers any like it: its values become parameters."""

import ast
from collections.abc import Mapping
from datetime import date, datetime
from typing import cast

from growshell_validators.mending import mend_imports
from growshell_validators.signature import Signature
from growshell_validators.syntax import parsed
from growshell_validators.trees import module_tree


def generalised(source: str, name: str, signature: Signature, values: Mapping[str, object]) -> str | None:
    """The function `name` under `signature`, with a parameter wherever it spelled out one of the `values`.

    None unless it spelled out each of them. The result is a guess, which only running it can confirm.
    """
    tree = parsed(source)
    function = next((each for each in tree.body if getattr(each, "name", "") == name), None) if tree else None
    if tree is None or not isinstance(function, ast.FunctionDef):
        return None
    replacer = _Replacer(values)
    replacer.generic_visit(function)
    if replacer.found != values.keys():
        return None
    passed = [argument.arg for argument in function.args.args] + list(values)
    function.args.args += [ast.arg(_stand_in(parameter)) for parameter in values]
    function.name = "_answer"
    return mend_imports(f"{ast.unparse(tree)}\n\n\ndef {signature}:\n    return _answer({', '.join(passed)})\n")


def _stand_in(parameter: str) -> str:
    """A name that no variable of the program hides."""
    return f"given_{parameter}_"


class _Replacer(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values
        self.found: set[str] = set()

    def visit(self, node: ast.AST) -> ast.AST:
        for parameter, value in self._values.items():
            if spelling := _spelling(node, value):
                self.found.add(parameter)
                return cast(ast.Expr, module_tree(spelling.format(_stand_in(parameter))).body[0]).value
        if isinstance(node, ast.JoinedStr):  # its fixed parts cannot be replaced by a name
            for part in node.values:
                self.generic_visit(part)
            return node
        return self.generic_visit(node)


def _spelling(node: ast.AST, value: object) -> str:
    """How to write what `node` is, given a name for `value`. Empty if it is something else."""
    if isinstance(value, date) and not isinstance(value, datetime):
        return _spelling_of_day(node, value)
    if not isinstance(node, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple | ast.Dict):
        return ""
    try:
        literal = ast.literal_eval(node)
    except (ValueError, TypeError):
        return ""
    literal = list(literal) if isinstance(literal, tuple) and isinstance(value, list) else literal
    return "{}" if literal == value and isinstance(literal, bool) == isinstance(value, bool) else ""


def _spelling_of_day(node: ast.AST, day: date) -> str:
    if isinstance(node, ast.Constant):
        return "{}.isoformat()" if node.value == day.isoformat() else ""
    if not isinstance(node, ast.Call) or node.keywords:
        return ""
    maker = ast.unparse(node.func)
    is_that_day = [ast.unparse(part) for part in node.args] == [str(day.year), str(day.month), str(day.day)]
    is_maker = maker in ("date", "datetime", "datetime.date", "datetime.datetime")
    return f"{maker}({{0}}.year, {{0}}.month, {{0}}.day)" if is_that_day and is_maker else ""
