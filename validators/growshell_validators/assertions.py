"""Tests from a model's reply, from the user's examples and from calls."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from growshell_validators.imports import import_block, imports_in
from growshell_validators.literals import approximate, literal, value_of
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.mending import mend_imports
from growshell_validators.signature import Signature
from growshell_validators.statements import FIXTURES, groups_in, salvage
from growshell_validators.syntax import called_name, parse, parsed, render, undefined_names
from growshell_validators.trees import expression_tree

__all__ = ["call_in", "call_test", "example_test", "examples_in", "inputs_of", "literal", "pinned", "tests_in"]

MAX_LITERAL = 2_000
"""A value with longer source than this is handed to a test through `given`, and is never pinned."""

_EXAMPLE = re.compile(r"\bassert\s+(?=(?:not\s+)?[\w.]+\s*\()")
_EXAMPLE_END = re.compile(r"""[\w)\]}"'](?=[\s.,;`?!]|$)""")


def tests_in(reply_code: str, functions: Collection[str], sample: int) -> list[Test]:
    """The distinct tests of the functions, from bare assertions or pytest functions."""
    tree = salvage(reply_code)
    imports = [
        found
        for found in imports_in(node for node in ast.walk(tree) if isinstance(node, ast.stmt))
        if found.binds not in functions and found.name != "*" and found.origin != "__future__"
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None  # the `u` of u"text" would hide a duplicate
    tree = _Expectations(rounded=True).visit(tree)
    # A function named like something importable, such as `mean`, must not be imported over.
    own = dict.fromkeys(functions, "")
    sources = [mend_imports(import_block(imports) + render(*group), own) for group in groups_in(tree, functions)]
    return [
        Test(source, Origin.GENERATED, sample)
        for source in dict.fromkeys(map(_compact, sources))
        if parsed(source) and undefined_names(source) <= {*functions, *FIXTURES}
    ]


def _compact(source: str) -> str:
    tree = parsed(source)
    return render(*tree.body) if tree else source


class _Expectations(ast.NodeTransformer):
    """Drops messages, and compares floats within a tolerance."""

    def __init__(self, *, rounded: bool) -> None:
        self.rounded = rounded

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        return ast.Assert(self.visit(node.test))

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        if len(node.ops) != 1 or not isinstance(node.ops[0], ast.Eq):
            return node
        if ast.dump(node.left) == ast.dump(node.comparators[0]):
            return node
        floats_in = any(isinstance(one, ast.Constant) and isinstance(one.value, float) for one in ast.walk(node.left))
        expected = approximate(
            node.comparators[0], rounded=self.rounded, whole_numbers=floats_in and called_name(node.left) != "len"
        )
        return ast.Compare(approximate(node.left, rounded=self.rounded), node.ops, [expected])


def examples_in(request: str) -> list[Test]:
    """The assertions written in a request. They are code, so their floats are not taken to be rounded."""
    starts = [match.start() for match in _EXAMPLE.finditer(request)]
    pieces = [request[start:end] for start, end in zip(starts, [*starts[1:], len(request)], strict=False)]
    found = [node for piece in pieces if (node := _leading_assertion(piece[: 10 * MAX_LITERAL]))]
    sources = [_with_imports(render(_Expectations(rounded=False).visit(node)), _subject(node)) for node in found]
    return [Test(source, Origin.USER) for source in dict.fromkeys(sources)]


def _subject(node: ast.Assert) -> str:
    """The function that an example is about: its innermost call, leaving aside those that make arguments."""
    undefined = undefined_names(ast.unparse(node))
    return next((name for one in ast.walk(node) if (name := called_name(one)) in undefined), "")


def _leading_assertion(text: str) -> ast.Assert | None:
    """The longest start of the text that is an assertion and has not run on into the sentence around it."""
    for match in reversed(list(_EXAMPLE_END.finditer(text))):
        tree = parsed(text[: match.end()])
        if tree is None or len(tree.body) != 1 or not isinstance(node := tree.body[0], ast.Assert):
            continue
        if not node.msg and not _holds_prose(node):
            cut_short = text[match.end() :].lstrip().startswith(("==", "!=", "<", ">"))
            return None if cut_short else node
    return None


def _holds_prose(node: ast.Assert) -> bool:
    """Python reads `== 2 or more` as an expression, and `== "a". Thanks` as an attribute."""
    nodes = list(ast.walk(node))
    attributes = [one for one in nodes if isinstance(one, ast.Attribute)]
    used = {one.func for one in nodes if isinstance(one, ast.Call)} | {one.value for one in attributes}
    words = {one.id for one in nodes if isinstance(one, ast.Name) and one not in used}
    new_sentence = any(one.end_col_offset != (one.value.end_col_offset or 0) + 1 + len(one.attr) for one in attributes)
    return new_sentence or not words.isdisjoint(undefined_names(ast.unparse(node)) - set(FIXTURES))


def _with_imports(source: str, function: str) -> str:
    return _compact(mend_imports(source, {function: ""}))


def inputs_of(tests: Sequence[Test] | str, signature: Signature) -> list[dict[str, object]]:
    """The distinct arguments of those calls of the function that have only literal ones."""
    trees = [parsed(source) for source in ([tests] if isinstance(tests, str) else [test.source for test in tests])]
    found: dict[str, dict[str, object]] = {}
    for tree in filter(None, trees):
        variables: dict[str, object] = {}
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.Call)]
        for node in sorted(nodes, key=lambda node: (node.end_lineno, node.end_col_offset)):
            with suppress(ValueError):
                if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
                    variables.pop(target.id, None)
                    variables[target.id] = value_of(node.value, variables)
                elif isinstance(node, ast.Call) and called_name(node) == signature.name:
                    arguments = _arguments(node, signature, variables)
                    found.setdefault(repr(arguments), arguments)
    return list(found.values())


def _arguments(call: ast.Call, signature: Signature, variables: Mapping[str, object]) -> dict[str, object]:
    names = [parameter.name for parameter in signature.parameters]
    nodes = dict(zip(names, call.args, strict=False)) | {str(keyword.arg): keyword.value for keyword in call.keywords}
    required = {parameter.name for parameter in signature.inputs if parameter.default is None}
    if len(call.args) > len(names) or not required <= nodes.keys() <= set(names):
        raise ValueError("The call does not fit the signature.")
    return {one.name: value_of(nodes[one.name], variables) for one in signature.inputs if one.name in nodes}


def call_test(signature: Signature, arguments: Mapping[str, object], origin: Origin) -> Test:
    """A bare call. Arguments with no literal, or a long one, are read from `given`."""
    given: dict[str, object] = {}
    written: list[str] = []
    by_name = False
    for parameter in signature.parameters:
        if parameter.fixture:
            text = parameter.fixture
        elif parameter.name not in arguments:
            by_name = True
            continue
        elif not (text := _short_literal(arguments[parameter.name])):
            given[parameter.name] = arguments[parameter.name]
            text = f'given["{parameter.name}"]'
        by_name = by_name or parameter.default is not None
        written.append(f"{parameter.name}={text}" if by_name else text)
    return Test(_with_imports(f"{signature.name}({', '.join(written)})", signature.name), origin, given=given)


def _short_literal(value: object) -> str:
    if isinstance(value, Collection) and len(value) > MAX_LITERAL:
        return ""
    try:
        text = literal(value)
    except ValueError:
        return ""
    return text if len(text) <= MAX_LITERAL else ""


def example_test(signature: Signature, arguments: Mapping[str, object], expected: object) -> Test:
    """The user's word that the call gives `expected`, which they may have rounded."""
    test = call_test(signature, arguments, Origin.USER)
    call = render(parse(test.source).body[-1])
    if not (text := _short_literal(expected)):
        source = _with_imports(f'assert {call} == given["return"]', signature.name)
        return replace(test, source=source, given={**test.given, "return": expected})
    assertion = _assertion(call, text, rounded=True, whole_numbers="float" in signature.returns)
    return replace(test, source=_with_imports(assertion, signature.name))


def _assertion(call: str, expected: str, *, rounded: bool, whole_numbers: bool = False) -> str:
    if expected in ("True", "False", "None"):
        return f"assert {call} is {expected}"
    node = expression_tree(expected)
    return f"assert {call} == {render(approximate(node, rounded=rounded, whole_numbers=whole_numbers))}"


def call_in(test: Test) -> str | None:
    """The source of the one call that a test makes to the module, if it makes one, in its last statement."""
    tree = parsed(test.source)
    if tree is None or not tree.body or not isinstance(tree.body[-1], ast.Expr | ast.Assert):
        return None
    undefined = undefined_names(test.source)
    calls = [node for node in ast.walk(tree) if called_name(node) in undefined]
    if len(calls) != 1 or calls[0] not in ast.walk(tree.body[-1]):
        return None
    in_a_loop = any(isinstance(node, ast.comprehension | ast.Lambda) for node in ast.walk(tree.body[-1]))
    return None if in_a_loop else render(calls[0])


def pinned(test: Test, cell: Cell, origin: Origin = Origin.GENERATED) -> Test | None:
    """A single-call test as an assertion of what the cell returned. One made from the user's values stays theirs."""
    call = call_in(test)
    if call is None or cell.crashed or len(cell.returned) != 1:
        return None
    expected = _short_literal(cell.returned[0])
    if not expected or 'float("nan")' in expected:
        return None
    source = f"{render(*parse(test.source).body[:-1])}\n{_assertion(call, expected, rounded=False)}"
    origin = Origin.USER if test.origin in (Origin.USER, Origin.REQUEST) else origin
    return replace(test, source=_with_imports(source, call.partition("(")[0]), origin=origin)
