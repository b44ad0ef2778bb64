"""From a model's replies to candidates and tests."""

import ast
import re
from collections.abc import Collection, Sequence

from growshell.data_manager.library.header import with_needs
from growshell.generator.spec import Spec
from growshell.generator.task import Task
from growshell_validators.matrix import ResultKind
from growshell_validators.mending import code_in, mend_imports, tidy_candidate
from growshell_validators.splicing import splice
from growshell_validators.syntax import functions_in, names_bound, parsed

_RANDOMNESS = re.compile(r"^\s*(?:import|from) (?:random|secrets)\b|\buuid[14]\(|\burandom\(", re.MULTILINE)
_CLOCK = re.compile(r"\.(?:today|now|utcnow)\(|\btime\.time\(")


def candidate_in(reply: str, task: Task) -> str:
    """The whole module that a reply stands for."""
    spec, known = task.spec, _known_names(task)
    wanted = {function.name for function in spec.functions}
    staying = {name for name in functions_in(task.current) if name not in wanted and not name.startswith("_")}
    code = _without(code_in(reply), staying)
    current = _with_helpers_changed(task.current, code, wanted)
    if current != task.current and wanted.isdisjoint(functions_in(code)):
        return mend_imports(current, known)
    descriptions = {function.signature: function.description for function in spec.functions}
    source = tidy_candidate(code, descriptions, spec.description, known)
    if task.current:
        source = mend_imports(splice(current, source), known)
    return with_needs(source, spec.needs) if spec.needs and parsed(source) else source


def _with_helpers_changed(current: str, code: str, wanted: Collection[str]) -> str:
    """An edit may touch only a helper or a constant, which none of its own functions mentions."""
    old, new = parsed(current), parsed(code)
    if not (current and old and new):
        return current
    kinds = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
    present = {name for node in old.body if isinstance(node, kinds) for name in names_bound(node)} - set(wanted)
    definitions = [node for node in new.body if isinstance(node, kinds) and names_bound(node).isdisjoint(wanted)]
    if not any(names_bound(node) & present for node in definitions):
        return current
    imports = [node for node in new.body if isinstance(node, ast.Import | ast.ImportFrom)]
    helpers = [
        node
        for node in definitions
        if all(name in present or name[0] == "_" or name.isupper() for name in names_bound(node))
    ]
    return splice(
        current, "\n\n\n".join(ast.get_source_segment(code, node) or "" for node in (*imports, *helpers)) + "\n"
    )


def _known_names(task: Task) -> dict[str, str]:
    """The import that each name of the library needs. The module's own functions need none."""
    known = {name: f"import {name}" for name in task.program.imports}
    for name, source in task.program.imports.items():
        known |= {function: f"from {name} import {function}" for function in functions_in(source)}
    own = [*functions_in(task.current), *(function.name for function in task.spec.functions)]
    return known | dict.fromkeys(own, "")


def _without(code: str, functions: Collection[str]) -> str:
    """Models repeat the functions that they were shown, and those must stay as they are."""
    tree, lines = parsed(code), code.split("\n")
    for node in reversed(tree.body if tree else []):
        if isinstance(node, ast.FunctionDef) and node.name in functions:
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            del lines[first - 1 : node.end_lineno]
    return "\n".join(lines)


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


def observed_kind(spec: Spec, candidates: Sequence[str]) -> ResultKind:
    """The spec's kind of result, corrected by what most candidates do."""
    majority = len(candidates) / 2
    if sum(bool(_RANDOMNESS.search(source)) for source in candidates) > majority:
        return ResultKind.RANDOM
    if spec.result_kind is ResultKind.OPEN:
        return ResultKind.OPEN
    return ResultKind.CLOCK if sum(map(reads_clock, candidates)) > majority else ResultKind.EXACT
