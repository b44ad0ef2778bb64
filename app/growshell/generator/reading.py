"""From a model's replies to candidates and tests."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from growshell.data_manager.library.header import with_needs
from growshell.generator.spec import Order
from growshell_validators.matrix import ResultKind
from growshell_validators.mending import code_in, mend_imports, tidy_candidate
from growshell_validators.splicing import splice
from growshell_validators.static import check_module
from growshell_validators.syntax import functions_in, parsed

_RANDOMNESS = re.compile(r"^\s*(?:import|from) (?:random|secrets)\b|\buuid[14]\(|\burandom\(", re.MULTILINE)
_CLOCK = re.compile(r"\.(?:today|now|utcnow)\(|\btime\.time\(")


def candidate_in(reply: str, order: Order) -> str:
    """The whole module that a reply stands for."""
    spec, code = order.spec, code_in(reply)
    known = {name: f"import {name}" for name in order.program.imports}
    known |= {
        function: f"from {name} import {function}"
        for name, source in order.program.imports.items()
        for function in functions_in(source)
        if function != spec.signature.name
    }
    # The module's own functions are defined there, whatever else bears their names.
    known |= dict.fromkeys(functions_in(order.current), "")
    if order.current:
        others = set(functions_in(order.current)) - {spec.signature.name}
        code = _without(code, {name for name in others if not name.startswith("_")})
    source = tidy_candidate(code, spec.signature, spec.description, known)
    if order.current:
        source = mend_imports(splice(order.current, source), known)
    return with_needs(source, spec.needs) if spec.needs and parsed(source) else source


def _without(code: str, functions: Collection[str]) -> str:
    """Models repeat the functions that they were shown, and those must stay as they are."""
    tree, lines = parsed(code), code.split("\n")
    for node in reversed(tree.body if tree else []):
        if isinstance(node, ast.FunctionDef) and node.name in functions:
            del lines[min([node.lineno, *(each.lineno for each in node.decorator_list)]) - 1 : node.end_lineno]
    return "\n".join(lines)


def static_problem(source: str, order: Order, importable: Collection[str], max_complexity: int) -> str:
    expected = [order.spec.signature]
    return " ".join(
        check_module(source, expected=expected, allowed=importable, max_complexity=max_complexity, generated=True)
    )


def pages_in(code: str, sample: int) -> tuple[str, dict[str, str]]:
    """A test set without its `serve(url, text)` lines, and the pages that they make, on a host of the set's own."""
    code = code.replace("://example.org", f"://set{sample}.example.org")
    tree, lines, pages = parsed(code), code.split("\n"), {}
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Expr(ast.Call(ast.Name("serve"), [ast.Constant(str(url)), ast.Constant(str(text))])):
                pages[url] = text
                for line in range(node.lineno - 1, node.end_lineno or node.lineno):
                    lines[line] = ""
    return "\n".join(lines), pages


def reads_clock(source: str) -> bool:
    return bool(_CLOCK.search(source))


def with_observed_kind(order: Order, candidates: Sequence[str]) -> Order:
    """The order with its kind of result corrected by what most candidates do."""
    kind = order.spec.result_kind
    if not candidates or order.current:
        return order
    if 2 * sum(bool(_RANDOMNESS.search(source)) for source in candidates) > len(candidates):
        kind = ResultKind.RANDOM
    elif kind is not ResultKind.OPEN:
        kind = ResultKind.CLOCK if 2 * sum(map(reads_clock, candidates)) > len(candidates) else ResultKind.EXACT
    return replace(order, spec=replace(order.spec, result_kind=kind))
