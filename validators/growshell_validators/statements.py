"""Cutting a model's test code into independent groups of statements that check something."""

import ast
import textwrap
from collections.abc import Collection, Iterator, Sequence

from growshell_validators.syntax import Function, called_name, names_bound, names_in, parameters_of, parse

FIXTURES = ("db", "tmp_path", "model", "type_in")
_MAX_BROKEN_LINES = 40


def salvage(code: str) -> ast.Module:
    """The code without the lines that keep it from parsing."""
    lines = textwrap.dedent(code).split("\n")
    for _ in range(_MAX_BROKEN_LINES):
        try:
            return parse("\n".join(lines))
        except SyntaxError as error:
            if error.lineno is None:
                break
            del lines[min(error.lineno, len(lines)) - 1]
    return ast.Module([], [])


def groups_in(tree: ast.Module, functions: Collection[str]) -> Iterator[list[ast.stmt]]:
    """Each group can run alone, given the imports, and asserts something about one of the functions."""
    top = [node for node in _flattened(tree.body) if names_bound(node).isdisjoint(functions)]
    cases = [node for node in top if isinstance(node, Function) and node.name.startswith("test")]
    loose = [node for node in top if node not in cases]
    blocks = [loose]
    for case in cases:
        if {parameter.arg for parameter in parameters_of(case)} <= {*FIXTURES, "self"}:
            body = [node for node in _flattened(case.body) if names_bound(node).isdisjoint(functions)]
            blocks.append(_definitions(body, loose) + body)
    for block in blocks:
        for group in _independent(block, functions):
            kept = [node for node in group if not (isinstance(node, ast.Assert) and _is_vacuous(node.test))]
            if _checks(kept, functions):
                yield kept


def _flattened(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Without imports, prints, strings, fixtures and calls of tests, and with test classes opened."""
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            yield from _flattened(node.body)
        elif isinstance(node, ast.If) and "__name__" in names_in(node.test):
            yield from (inner for inner in node.body if isinstance(inner, ast.Assert))
        elif isinstance(node, ast.Expr):
            name = called_name(node.value)
            if isinstance(node.value, ast.Call) and name != "print" and not name.startswith("test"):
                yield node
        elif isinstance(node, Function):
            if node.name not in FIXTURES:
                yield node
        elif not isinstance(node, ast.Import | ast.ImportFrom | ast.Pass):
            yield node


def _definitions(body: Sequence[ast.stmt], loose: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The top-level statements that define what a test function's body uses."""
    wanted = {name for node in body for name in names_in(node)} - {name for node in body for name in names_bound(node)}
    found: list[ast.stmt] = []
    for node in reversed(loose):
        if names_bound(node) & wanted:
            found.insert(0, node)
            wanted |= names_in(node)
    return found


def _independent(block: Sequence[ast.stmt], functions: Collection[str]) -> list[list[ast.stmt]]:
    """Statements belong together when they use the same binding of a variable."""
    group_of: dict[str, list[ast.stmt]] = {name: [] for name in FIXTURES}
    groups = list(group_of.values())
    for node in block:
        if isinstance(node, ast.Assign) and names_bound(node) == {"db"}:
            # The model opened a database of its own. A fresh one is there already.
            group_of["db"] = []
            groups.append(group_of["db"])
            continue
        read = names_in(node) if not isinstance(node, ast.Assign) else _read(node)
        if _changes_the_surroundings(node, functions, known=group_of):
            return [[one for one in block if not (isinstance(one, ast.Assign) and names_bound(one) == {"db"})]]
        joined = {id(group_of[name]): group_of[name] for name in read if name in group_of}
        merged = sorted((one for group in joined.values() for one in group), key=block.index)
        merged.append(node)
        groups = [group for group in groups if id(group) not in joined] + [merged]
        group_of = {name: merged if id(group) in joined else group for name, group in group_of.items()}
        group_of |= dict.fromkeys(names_bound(node), merged)
    return sorted(filter(None, groups), key=lambda group: block.index(group[0]))


def _read(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Load)}


def _changes_the_surroundings(node: ast.stmt, functions: Collection[str], known: Collection[str]) -> bool:
    """Such as seeding `random`, scripting answers or writing a file by its name: no variable shows who needs that."""
    if "type_in" in names_in(node):
        return True
    return isinstance(node, ast.Expr | ast.With) and names_in(node).isdisjoint({*functions, *known})


def _is_vacuous(test: ast.expr) -> bool:
    match test:
        case ast.Constant() | ast.Tuple():
            return True
        case ast.Compare(_, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]):
            return True
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.LtE() | ast.GtE()], [right]):
            return ast.dump(left) == ast.dump(right)
        case ast.BoolOp(ast.Or(), values):
            return any(map(_is_vacuous, values))
        case ast.BoolOp(ast.And(), values):
            return all(map(_is_vacuous, values))
    return False


def _checks(group: Sequence[ast.stmt], functions: Collection[str]) -> bool:
    """Whether an assertion looks at a call, or at a variable that a call made or may have changed."""
    nodes = [node for statement in group for node in ast.walk(statement)]
    calls = [node for node in nodes if called_name(node) in functions]
    if not calls:
        return False
    variables = {name for statement in group for name in names_bound(statement)} | {"db", "tmp_path"}
    on_disk = any(isinstance(statement, ast.Expr | ast.With) for statement in group)
    for node in nodes:
        if isinstance(node, ast.Assert) and not _is_vacuous(node.test):
            direct = any(called_name(inner) in functions for inner in ast.walk(node.test))
            if direct or names_in(node.test) & variables or (on_disk and names_in(node.test) & {"Path", "os", "open"}):
                return True
        if isinstance(node, ast.withitem) and ast.unparse(node.context_expr).startswith("pytest.raises("):
            return True
    return False
