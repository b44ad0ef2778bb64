"""Small breakages of a program, to see whether its tests can fail."""

from collections.abc import Iterator, Mapping, Sequence

import libcst as cst

from growshell_validators.matrix import Executor, Test
from growshell_validators.syntax import parsed

MUTANTS = 8

_OPERATORS: Mapping[type[cst.CSTNode], type[cst.CSTNode]] = {
    cst.Add: cst.Subtract,
    cst.Subtract: cst.Add,
    cst.Multiply: cst.Add,
    cst.Divide: cst.Multiply,
    cst.FloorDivide: cst.Multiply,
    cst.Modulo: cst.FloorDivide,
    cst.Power: cst.Multiply,
    cst.AddAssign: cst.SubtractAssign,
    cst.SubtractAssign: cst.AddAssign,
    cst.Equal: cst.NotEqual,
    cst.NotEqual: cst.Equal,
    cst.LessThan: cst.GreaterThanEqual,
    cst.LessThanEqual: cst.GreaterThan,
    cst.GreaterThan: cst.LessThanEqual,
    cst.GreaterThanEqual: cst.LessThan,
    cst.In: cst.NotIn,
    cst.NotIn: cst.In,
    cst.And: cst.Or,
    cst.Or: cst.And,
}


def mutants(source: str, limit: int) -> list[str]:
    """Up to `limit` versions of the source with one change each, spread evenly over its functions."""
    if not parsed(source):
        return []
    module = cst.parse_module(source)
    bodies = [statement.body for statement in module.body if isinstance(statement, cst.FunctionDef)]
    changes = [(node, new) for body in bodies for node in _nodes(body) for new in _broken(node)]
    count = min(limit, len(changes))
    chosen = [changes[index * len(changes) // count] for index in range(count)]
    sources = [cst.ensure_type(module.deep_replace(node, new), cst.Module).code for node, new in chosen]
    return [mutant for mutant in dict.fromkeys(sources) if mutant != source and parsed(mutant)]


def _nodes(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from _nodes(child)


def _broken(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    if type(node) in _OPERATORS:
        yield _OPERATORS[type(node)]()
    elif isinstance(node, cst.Integer | cst.Float):
        yield node.with_changes(value=repr(node.evaluated_value + 1))
    elif isinstance(node, cst.Name) and node.value in ("True", "False"):
        yield node.with_changes(value=str(node.value == "False"))
    elif isinstance(node, cst.Return) and node.value:
        yield cst.Return(cst.Name("None"))
    elif isinstance(node, cst.Expr) and isinstance(node.value, cst.Call):
        yield cst.Pass()


def killed_share(executor: Executor, source: str, tests: Sequence[Test]) -> float | None:
    """The share of mutants that fail one of the tests, which the source itself passes. None if it has no mutant."""
    broken = mutants(source, MUTANTS)
    asserting = [test for test in tests if test.asserts]
    if not broken or not asserting:
        return 0.0 if broken else None
    return sum(not all(cell.passed for cell in row) for row in executor(broken, asserting)) / len(broken)
