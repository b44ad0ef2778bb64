"""What can be said against a module without running it."""

import ast
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from radon.visitors import ComplexityVisitor

from growshell_validators.bundle import is_bundle, modules_of, unpacked
from growshell_validators.signature import Signature
from growshell_validators.syntax import Function, called_name, parameters_of, parse, parsed, undefined_names

ALWAYS_ALLOWED = frozenset({"requests", "tinydb"})

_NO_SOCKETS = "the sandbox has no sockets; use requests"
_NO_PROGRAMS = "the sandbox can't start processes"
_NEVER_WORKS = {
    **dict.fromkeys(["socket", "socketserver", "urllib.request", "http.client", "http.server"], _NO_SOCKETS),
    **dict.fromkeys(["ftplib", "smtplib", "imaplib", "poplib", "telnetlib", "xmlrpc"], _NO_SOCKETS),
    **dict.fromkeys(["multiprocessing", "pty", "webbrowser"], _NO_PROGRAMS),
    **dict.fromkeys(["tkinter", "turtle", "curses"], "the sandbox has no screen"),
    "ctypes": "the sandbox allows no calls into system libraries",
    **dict.fromkeys(["growshell", "growshell_validators"], "a capability must work without growshell"),
}
_SERVICES = {"requests", "subprocess", "input", "time"}
_DIFF = re.compile(r"^(@@ .*@@|diff --git |--- \S.*\n\+\+\+ |<{7} )", re.MULTILINE)
_CODE = re.compile(r"^\s*(def \w+|class \w+|import \w+|from [\w.]+ import )", re.MULTILINE)


def check_module(
    source: str,
    *,
    expected: Sequence[Signature] = (),
    allowed: Collection[str] = (),
    max_complexity: int,
    generated: bool,
    may_run: bool = False,
    may_ask: bool = False,
    in_package: bool = False,
    may_be_constant: bool = False,
) -> list[str]:
    """Every problem of the module, each as a sentence. `allowed` names further modules that it may import.

    `may_run` says that it has been given programs, and `may_ask` that it is meant to put questions to the user.
    """
    if is_bundle(source):
        return ["It holds the marks that tell a package's files apart."]
    if not source.strip():
        return ["There is no code."]
    try:
        tree = parse(source)
    except SyntaxError as error:
        return [_why_not_python(source, error)]
    functions = {node.name: node for node in tree.body if isinstance(node, Function)}
    public = [function for name, function in functions.items() if not name.startswith("_")]
    problems = [problem for signature in expected for problem in _mismatches(signature, functions.get(signature.name))]
    if not (public or expected or in_package):
        problems.append("It defines no public function.")
    if not generated and not ast.get_docstring(tree):
        problems.append("It has no module docstring. Say in one line what it does.")
    for function in public:
        problems += _untyped(function)
        if isinstance(function, ast.AsyncFunctionDef):
            problems.append(f"{function.name} is async. Make it an ordinary function.")
        if not may_be_constant and (stub := _stub(function)):
            problems.append(f"{function.name} is a stub: {stub}.")
    problems += _import_problems(tree, allowed, in_package)
    problems += _program_problems(tree, may_run)
    if not may_ask and "input" not in _own_names(tree) and any(called_name(node) == "input" for node in ast.walk(tree)):
        problems.append("It calls input(), and nobody is there to answer. Take a parameter instead.")
    if generated and "*" not in _own_names(tree) and (undefined := undefined_names(source)):
        problems.append(f"It uses {', '.join(sorted(undefined))} without defining or importing it.")
    problems += [
        f"{name} has a complexity of {score}, over the limit of {max_complexity}. Split it up."
        for name, score in _complexities(tree)
        if score > max_complexity
    ]
    return list(dict.fromkeys(problems))


def check_capability(name: str, source: str, allowed: Collection[str], max_complexity: int, may_run: bool) -> list[str]:
    """Of a module or a package as it is stored. Only a package's `__init__.py` must be typed and described."""
    problems = check_module(
        unpacked(source).main,
        allowed=allowed,
        max_complexity=max_complexity,
        generated=False,
        may_run=may_run,
        may_ask=True,
        in_package=is_bundle(source),
    )
    for module, text in modules_of(name, source).items():
        if module != name and (tree := parsed(text)):
            found = [*_import_problems(tree, allowed, in_package=True), *_program_problems(tree, may_run)]
            problems += [f"{module}: {problem}" for problem in found]
    return problems


@lru_cache(maxsize=256)
def complexity(source: str) -> int:
    """The cyclomatic complexity of the most complex function, or 0 where there is none."""
    tree = parsed(source)
    return max((score for _, score in _complexities(tree)), default=0) if tree else 0


def _complexities(tree: ast.Module) -> list[tuple[str, int]]:
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    return [(node.name, ComplexityVisitor.from_ast(node).functions[0].complexity) for node in functions]


def _why_not_python(source: str, error: SyntaxError) -> str:
    if _DIFF.search(source):
        return "It is a diff, not a module."
    if error.lineno is None:
        return f"It can't be checked: {error.msg}."
    if not _CODE.search(source):
        return "It is prose, not Python code."
    return f"It is not valid Python: {error.msg} (line {error.lineno})."


def _program_problems(tree: ast.Module, may_run: bool) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.alias("subprocess") | ast.ImportFrom("subprocess") if not may_run:
                yield "It imports subprocess, but may run no other programs: its header names no `programs`."
            case ast.keyword("shell", ast.Constant(True)) if may_run:
                yield "It asks for a shell, and there is none. Give the program and its arguments as a list."


def _own_names(tree: ast.Module) -> set[str]:
    nodes = list(ast.walk(tree))
    return {node.name for node in nodes if isinstance(node, Function | ast.alias)} | {
        node.arg for node in nodes if isinstance(node, ast.arg)
    }


def _mismatches(signature: Signature, function: Function | None) -> Iterator[str]:
    if function is None:
        yield f"It does not define {signature}."
        return
    wanted = [parameter.name for parameter in signature.parameters]
    found = [parameter.arg for parameter in parameters_of(function)]
    if found != wanted:
        yield f"{signature.name} takes ({', '.join(found)}) but must take ({', '.join(wanted)})."


def _untyped(function: Function) -> Iterator[str]:
    if missing := [parameter.arg for parameter in parameters_of(function) if parameter.annotation is None]:
        yield f"{function.name} has no type for {', '.join(missing)}."
    if function.returns is None:
        yield f"{function.name} has no return type."


def _stub(function: Function) -> str:
    body = [statement for statement in function.body if not _does_nothing(statement)]
    nodes = [node for statement in body for node in ast.walk(statement)]
    if not body:
        return "its body is empty"
    if isinstance(body[0], ast.Raise):
        return "it only raises NotImplementedError" if "NotImplemented" in ast.dump(body[0]) else "it only raises"
    results = [node.value for node in nodes if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    prints = [call for call in calls if called_name(call) == "print" and all(k.arg != "file" for k in call.keywords)]
    has_effects = re.search(r"Path|TinyDB", ast.unparse(function.args)) or _SERVICES & set(map(_name_of, nodes))
    if prints and not results and not (has_effects and len(calls) > len(prints)):
        return "it prints its result instead of returning it"
    parameters = {parameter.arg for parameter in parameters_of(function)}
    acts = len(calls) > len(prints) or not parameters.isdisjoint(map(_name_of, nodes))
    return "it only returns a constant, whatever it is given" if parameters and not acts else ""


def _name_of(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def _does_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass | ast.Import | ast.ImportFrom)


def _import_problems(tree: ast.Module, allowed: Collection[str], in_package: bool) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level:
            if not in_package:
                yield "It has a relative import. Import other capabilities by name."
            continue
        elif isinstance(node, ast.ImportFrom):
            modules = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for module in modules:
            top = module.partition(".")[0]
            if barred := next((name for name in _NEVER_WORKS if f"{module}.".startswith(f"{name}.")), None):
                yield f"It imports {barred}, but {_NEVER_WORKS[barred]}."
            elif top not in sys.stdlib_module_names and top not in ALWAYS_ALLOWED and top not in allowed:
                yield f"It imports {top}, which is not in the standard library or among its dependencies."
