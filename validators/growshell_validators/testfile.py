"""The pytest file that is stored beside a capability."""

import ast
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import count

from growshell_validators.imports import Import, import_block, imports_in
from growshell_validators.literals import literal
from growshell_validators.matrix import Test
from growshell_validators.mending import mend_imports
from growshell_validators.splicing import splice
from growshell_validators.statements import FIXTURES
from growshell_validators.syntax import Function, called_name, names_bound, parse, parsed, render, undefined_names
from growshell_validators.trees import module_tree

_DB_FIXTURE = """@pytest.fixture
def db():
    return TinyDB(storage=MemoryStorage)
"""
_CLOCK_FIXTURE = """@pytest.fixture(autouse=True)
def fixed_clock():
    with time_machine.travel({moment}, tick=False):
        yield
"""
_TYPE_IN_FIXTURE = '''@pytest.fixture
def type_in(monkeypatch):
    """Scripts `input`, with texts or with a function of the prompt. The list that it gives fills with the prompts."""

    def script(*answers):
        prompts = []

        def answer(prompt=""):
            prompts.append(str(prompt))
            if answers and callable(answers[0]):
                return str(answers[0](str(prompt)))
            if len(prompts) > len(answers):
                raise EOFError
            return str(answers[len(prompts) - 1])

        monkeypatch.setattr("builtins.input", answer)
        return prompts

    return script
'''


def pytest_file(
    module: str, functions: Collection[str], tests: Sequence[Test], *, clock: datetime | None = None, preamble: str = ""
) -> str:
    """A file that passes under plain pytest. Tests that need `given` are left out, since it holds the user's values."""
    return extend_file(f'"""Tests of {module}."""\n', module, functions, tests, clock=clock, preamble=preamble)


def extend_file(
    existing: str,
    module: str,
    functions: Collection[str],
    tests: Sequence[Test],
    *,
    clock: datetime | None = None,
    preamble: str = "",
) -> str:
    """The file with those of the tests that it lacks, under names of their own."""
    tree = parse(existing)
    taken = {name for node in tree.body for name in names_bound(node)}
    bodies = {render(*node.body) for node in tree.body if isinstance(node, Function)}
    imports: list[Import] = []
    cases: list[str] = []
    for test in tests:
        statements = parse(test.source).body
        body = [node for node in statements if not isinstance(node, ast.Import | ast.ImportFrom)]
        if test.given or not body or render(*body) in bodies:
            continue
        bodies.add(render(*body))
        imports += imports_in(statements)
        subject = next((name for node in _walk(body) if (name := called_name(node)) in functions), module)
        name = next(name for number in count(1) if (name := f"test_{subject}_{number}") not in taken)
        taken.add(name)
        needed = undefined_names(test.source)
        case = module_tree(f"def {name}({', '.join(one for one in FIXTURES if one in needed)}): pass").body[0]
        assert isinstance(case, ast.FunctionDef)
        case.body = body
        cases.append(render(case) + "\n")
    parts = [preamble.strip("\n") + "\n"] if preamble.strip() else []
    if "db" not in taken and any(undefined_names(test.source) & {"db"} for test in tests):
        parts.append(_DB_FIXTURE)
    if "type_in" not in taken and any("type_in" in undefined_names(test.source) for test in tests):
        parts.append(_TYPE_IN_FIXTURE)
    if clock and "fixed_clock" not in taken:
        # time_machine would read a naive moment as UTC. As local time, it is the same wall clock everywhere.
        parts.append(_CLOCK_FIXTURE.format(moment=literal(clock) + ("" if clock.tzinfo else ".astimezone()")))
    known = {name: f"from {module} import {name}" for name in functions}
    addition = mend_imports(import_block(imports) + "\n\n".join(parts + cases), known)
    extended = splice(existing, addition)
    clash = {Import("", "datetime"), Import("datetime", "datetime")} <= set(imports_in(parse(extended).body))
    return mend_imports(extended, known) if clash else extended


def _walk(body: Sequence[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in body for node in ast.walk(statement))


def _spans(source: str) -> dict[str, range]:
    """The lines of each test, from 0. A test in a class is `Class::name`, as in pytest."""
    tree = parsed(source) or ast.Module([], [])
    scopes = [("", tree.body)] + [(f"{node.name}::", node.body) for node in tree.body if isinstance(node, ast.ClassDef)]
    return {
        prefix + node.name: range(min(one.lineno for one in [node, *node.decorator_list]) - 1, node.end_lineno or 0)
        for prefix, body in scopes
        for node in body
        if isinstance(node, Function) and node.name.startswith("test")
    }


def test_sources(pytest_source: str) -> dict[str, str]:
    lines = pytest_source.split("\n")
    return {name: "\n".join(lines[span.start : span.stop]) + "\n" for name, span in _spans(pytest_source).items()}


def without_tests(pytest_source: str, names: Collection[str]) -> str:
    """The file without those tests. A name may carry pytest's `[parameters]`."""
    lines = pytest_source.split("\n")
    unwanted = {name.partition("[")[0] for name in names}
    spans = _spans(pytest_source)
    for name in sorted(unwanted & spans.keys(), key=lambda name: -spans[name].start):
        start, stop = spans[name].start, spans[name].stop
        indent = lines[start].removesuffix(lines[start].lstrip())
        while start and not lines[start - 1].strip():
            start -= 1
        before = list(lines)
        del lines[start:stop]
        if not parsed("\n".join(lines)):
            lines = [*before[:start], f"{indent}pass", *before[stop:]]
    return "\n".join(lines)
