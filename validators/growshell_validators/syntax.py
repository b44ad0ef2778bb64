"""Reading Python text without running it."""

import ast
import builtins
import io
import symtable
import tokenize
import warnings
from collections.abc import Iterator

from growshell_validators.trees import module_tree

MAX_CHARACTERS = 500_000
MAX_DEPTH = 100
"""libcst and radon recurse once or more for each level, so deeper code is refused before they see it."""

Function = ast.FunctionDef | ast.AsyncFunctionDef
_ALWAYS_DEFINED = frozenset(dir(builtins)) | {"__file__"}


def parse(source: str) -> ast.Module:
    """Raises SyntaxError for all that can't be used, code past the limits included."""
    if len(source) > MAX_CHARACTERS:
        raise SyntaxError(f"it is longer than {MAX_CHARACTERS:,} characters")
    too_deep = SyntaxError(f"it is nested more than {MAX_DEPTH} levels deep")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = module_tree(source)
            if _depth(tree) > MAX_DEPTH:
                raise too_deep
            # Some errors, such as `return` outside a function, are found only by the compiler. Nothing is run.
            compile(tree, "<module>", "exec", dont_inherit=True)
    except (RecursionError, MemoryError):
        raise too_deep from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    return tree


def parsed(source: str) -> ast.Module | None:
    try:
        return parse(source)
    except SyntaxError:
        return None


def _depth(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in ast.iter_child_nodes(node)]
    return depth


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def names_bound(statement: ast.stmt) -> set[str]:
    """What a statement defines in the scope that holds it."""
    if isinstance(statement, Function | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {name_imported(alias) for alias in statement.names}
    own = {node.target for node in ast.walk(statement) if isinstance(node, ast.comprehension)}
    stored = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored.difference(*map(names_in, own))


def name_imported(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def undefined_names(source: str) -> set[str]:
    """The global names that valid source reads and never defines."""
    with warnings.catch_warnings(action="ignore"):
        top = symtable.symtable(source, "<module>", "exec")
    symbols = [symbol for table in _tables(top) for symbol in table.get_symbols() if table is top or symbol.is_global()]
    defined = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    return {symbol.get_name() for symbol in symbols if symbol.is_referenced()} - defined - _ALWAYS_DEFINED


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def called_name(node: ast.AST) -> str:
    """The `f` of `f(...)`, and empty for anything else."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def parameters_of(function: Function) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def render(*nodes: ast.AST) -> str:
    """Source for the nodes, one after another, with double quotes where that needs no escapes."""
    text = "\n".join(ast.unparse(ast.fix_missing_locations(node)) for node in nodes)
    lines = [list(line) for line in text.split("\n")]
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        inner = token.string[1:-1]
        if token.type == tokenize.STRING and token.string[0] == "'" and not {"'", '"'} & set(inner):
            lines[token.start[0] - 1][token.start[1]] = lines[token.end[0] - 1][token.end[1] - 1] = '"'
    return "\n".join(map("".join, lines))


def functions_in(source: str) -> list[str]:
    tree = parsed(source)
    return [node.name for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef)]


def calls_input(source: str) -> bool:
    tree = parsed(source)
    return tree is not None and any(called_name(node) == "input" for node in ast.walk(tree))
