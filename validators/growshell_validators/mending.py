"""Repairs to a model's code that need no model."""

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import libcst as cst

from growshell_validators.imports import Import, import_block, import_for, imports_in
from growshell_validators.signature import Signature
from growshell_validators.syntax import Function, names_bound, names_in, parameters_of, parsed, undefined_names

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement

_FENCED = re.compile(r"^([ \t]*)```[ \t]*([\w+-]*)[^\n`]*\n(.*?)(?:^\1[ ]?```[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_CODE_LINE = re.compile(r"^(def |class |import |from \S+ import |assert |@\w)", re.MULTILINE)
_IN_DATETIME_MODULE = frozenset({"datetime", "date", "time", "timedelta", "timezone", "UTC"})
_NOTHING_KNOWN: Mapping[str, str] = MappingProxyType({})


def code_in(reply: str) -> str:
    """The code of a reply. One that holds none comes back whole, so that the checks can say what it is."""
    reply = reply.replace("\r\n", "\n")
    if parsed(reply):
        return reply.strip("\n") + "\n"
    blocks = [textwrap.dedent(match[3]) for match in _FENCED.finditer(reply)]
    # Where the prompt opened the fence, the code comes before the reply's first one.
    before = reply.partition("```")[0]
    if _CODE_LINE.search(before) or not blocks:
        blocks.insert(0, _without_prose(before))
    code = [block for block in blocks if _CODE_LINE.search(block)] or blocks
    whole = code[:1] + [block for block in code[1:] if parsed(block) and not _redefines(block, code[0])]
    return "\n\n".join(block.strip("\n") for block in whole) + "\n"


def _redefines(block: str, first: str) -> bool:
    defined = re.compile(r"^def (\w+)", re.MULTILINE)
    return not set(defined.findall(block)).isdisjoint(defined.findall(first))


def _without_prose(text: str) -> str:
    start = _CODE_LINE.search(text)
    if start is None or parsed(text) or re.search(r"^@@ ", text, re.MULTILINE):
        return text
    code = text[start.start() :]
    prose = re.search(r"^[A-Z][a-z]*,? [A-Za-z`]", code, re.MULTILINE)
    return code[: prose.start()] if prose and not parsed(code) else code


def returning(source: str) -> str:
    """A function that returns nothing, and ends by printing one value, returns that value instead."""
    tree = parsed(source)
    if tree is None or any(isinstance(node, ast.Return) for node in ast.walk(tree)):
        return source
    block = tree.body
    while block and isinstance(block[-1], ast.FunctionDef | ast.With):
        block = block[-1].body
    match block[-1:]:
        case [ast.Expr(ast.Call(ast.Name("print"), [value], []))] if block is not tree.body:
            block[-1] = ast.Return(value)
            return ast.unparse(tree) + "\n"
    return source


def mend_imports(source: str, known: Mapping[str, str] = _NOTHING_KNOWN) -> str:
    """Adds missing imports and drops unused ones. `known` holds further import lines, by the name they define."""
    tree = parsed(source)
    if tree is None:
        return source
    present = imports_in(tree.body)
    as_module, as_class = _uses_of_datetime(tree)
    if as_module and as_class and as_module.isdisjoint(_variables(tree)):
        return mend_imports(cst.parse_module(source).visit(_UnqualifyDatetime()).code, known)
    used = names_in(tree)
    wanted = {found for found in present if found.binds in used or found.name == "*" or found.origin == "__future__"}
    missing = undefined_names(source)
    usual = {Import("", "datetime"), Import("datetime", "datetime")}
    if "datetime" in missing or wanted & usual:
        missing.discard("datetime")
        wanted = (wanted - usual) | {Import("" if as_module else "datetime", "datetime")}
    dotted = {
        node.value.id for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    wanted.update(filter(None, (import_for(name, dotted=name in dotted, known=known) for name in missing)))
    return source if wanted == set(present) else _with_imports(source, import_block(wanted))


def _variables(tree: ast.Module) -> set[str]:
    nodes = list(ast.walk(tree))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names} - {"datetime"}
    return stored | modules | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _uses_of_datetime(tree: ast.Module) -> tuple[set[str], bool]:
    """What is taken from `datetime` as a module, and whether the name also stands for the class."""
    nodes = list(ast.walk(tree))
    members = [
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr in _IN_DATETIME_MODULE and _is_datetime(node.value)
    ]
    # A bare `time` would be taken for the module of that name, so `datetime.time` has to stay as it is.
    return set(members), "time" not in members and sum(map(_is_datetime, nodes)) > len(members)


def _is_datetime(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "datetime"


class _UnqualifyDatetime(cst.CSTTransformer):
    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.BaseExpression:
        match updated_node:
            case cst.Attribute(value=cst.Name(value="datetime"), attr=member) if member.value in _IN_DATETIME_MODULE:
                return member.with_changes(lpar=updated_node.lpar, rpar=updated_node.rpar)
        return updated_node


def _is_import(line: cst.CSTNode) -> bool:
    return isinstance(line, cst.SimpleStatementLine) and all(
        isinstance(part, cst.Import | cst.ImportFrom) for part in line.body
    )


def _is_bare_string(line: cst.CSTNode) -> bool:
    match line:
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.SimpleString() | cst.ConcatenatedString())]):
            return True
    return False


def _with_imports(source: str, block: str) -> str:
    module = cst.parse_module(source)
    rest = [statement for statement in module.body if not _is_import(statement)]
    docstring = [rest.pop(0)] if rest and rest[0] is module.body[0] and _is_bare_string(rest[0]) else []
    imports = list(cst.parse_module(block).body)
    if imports:
        imports[0] = _spaced(imports[0], len(docstring))
    if rest:
        is_definition = isinstance(rest[0], cst.FunctionDef | cst.ClassDef)
        rest[0] = _spaced(rest[0], (2 if is_definition else 1) if docstring or imports else 0)
    return module.with_changes(body=[*docstring, *imports, *rest]).code


def _spaced(statement: Statement, blank_lines: int) -> Statement:
    comments = [line for line in statement.leading_lines if line.comment]
    return statement.with_changes(leading_lines=[cst.EmptyLine(indent=False)] * blank_lines + comments)


def tidy_candidate(
    source: str, functions: Mapping[Signature, str], about: str = "", known: Mapping[str, str] = _NOTHING_KNOWN
) -> str:
    """A model's code as a clean module whose public functions are `functions`, each with its description.

    Code that does not parse, or that has none of them, comes back as it is.
    """
    tree = parsed(source)
    public = _public_functions(tree, list(functions)) if tree else {}
    if tree is None or not public:
        return source
    # One statement to a line, so that each of ast's statements has its own in libcst.
    body = [part for statement in cst.parse_module(source).body for part in _one_to_a_line(statement)]
    kept = _needed(tree, list(public))
    names = {node.name: f"_{node.name}" for node in kept if isinstance(node, Function) and node.name[0] != "_"}
    names |= {node.name: signature.name for node, signature in public.items()}
    cleaner = _Cleaner(names)
    statements: list[Statement] = [_docstring(about or next(iter(functions.values())))]
    for node, statement in zip(tree.body, body, strict=True):
        if node not in kept:
            continue
        cleaned = statement.visit(cleaner)
        assert isinstance(cleaned, Statement)
        if isinstance(node, Function) and node in public and isinstance(cleaned, cst.FunctionDef):
            cleaned = _as_specified(cleaned, node, public[node], _docstring(functions[public[node]]))
        beside_definition = any(isinstance(one, cst.FunctionDef | cst.ClassDef) for one in (statements[-1], cleaned))
        statements.append(_spaced(cleaned, 2 if beside_definition else int(len(statements) == 1)))
    inner = [statement for node in public for statement in node.body]
    imports = import_block(imports_in(tree.body + inner))
    return mend_imports(_with_imports(cst.Module(statements).code, imports), known)


def _one_to_a_line(statement: Statement) -> list[Statement]:
    if isinstance(statement, cst.BaseCompoundStatement):
        return [statement]
    return [
        cst.SimpleStatementLine([part.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)]) for part in statement.body
    ]


def _public_functions(tree: ast.Module, signatures: Sequence[Signature]) -> dict[Function, Signature]:
    """The functions of those names. Where just one is wanted, it may also be the only one that no other calls."""
    functions = {node.name: node for node in tree.body if isinstance(node, Function)}
    named = {functions[signature.name]: signature for signature in signatures if signature.name in functions}
    if named or len(signatures) > 1:
        return named
    real = [node for name, node in functions.items() if name != "main" and not name.startswith("test")]
    called = {name for node in real for name in names_in(node) - {node.name}}
    roots = [node for node in real if node.name not in called]
    return {roots[0]: signatures[0]} if len(roots) == 1 else {}


def _needed(tree: ast.Module, functions: Sequence[Function]) -> set[ast.stmt]:
    """The functions, and the top-level statements that make what they use."""
    kept: set[ast.stmt] = set(functions)
    names = {function.name for function in functions}
    others = [node for node in tree.body if names.isdisjoint(names_bound(node)) and not _is_demo(node, names)]
    while True:
        used = {name for node in kept for name in _globals_read(node)}
        more = {node for node in others if node not in kept and used & _names_changed(node)}
        if not more:
            return kept
        kept |= more


def _globals_read(node: ast.stmt) -> set[str]:
    declared = {name for child in ast.walk(node) if isinstance(child, ast.Global) for name in child.names}
    return declared | undefined_names(ast.unparse(node)) | (names_in(node) - _variables(ast.Module([node], [])))


def _is_demo(node: ast.stmt, functions: set[str]) -> bool:
    if isinstance(node, Function | ast.ClassDef):
        return False
    shows = {*functions, "print", "input", "__name__"}
    return isinstance(node, ast.Assert | ast.Import | ast.ImportFrom) or not shows.isdisjoint(names_in(node))


def _names_changed(node: ast.stmt) -> set[str]:
    if isinstance(node, Function | ast.ClassDef):
        return {node.name}
    owners = [child.value for child in ast.walk(node) if isinstance(child, ast.Attribute | ast.Subscript)]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return names_in(node.targets[0] if isinstance(node, ast.Assign) else node.target) | names_bound(node)
    imported = {found.binds for found in imports_in(n for n in ast.walk(node) if isinstance(n, ast.stmt))}
    return names_bound(node) | imported | {owner.id for owner in owners if isinstance(owner, ast.Name)}


def _docstring(description: str) -> Statement:
    text = "".join(char for char in " ".join(description.split()) if char.isprintable())
    return cst.parse_statement('"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""')


def _as_specified(
    function: cst.FunctionDef, node: Function, signature: Signature, docstring: Statement
) -> cst.FunctionDef:
    lines: Sequence[cst.CSTNode] = function.body.body
    if isinstance(function.body, cst.SimpleStatementSuite):
        lines = [cst.SimpleStatementLine(function.body.body)]
    statements = [line for line in lines if isinstance(line, Statement) and not _is_import(line)]
    statements[:1] = [_spaced(first, 0) for first in statements[:1]]
    function = function.with_changes(body=cst.IndentedBlock([docstring, *statements]))
    header = f"def {signature}: pass"
    same_names = [one.arg for one in parameters_of(node)] == [one.name for one in signature.parameters]
    if not same_names or not parsed(header):
        return function
    specified = cst.ensure_type(cst.parse_statement(header), cst.FunctionDef)
    return function.with_changes(
        params=specified.params,
        returns=specified.returns or function.returns,
        whitespace_before_params=specified.whitespace_before_params,
    )


class _Cleaner(cst.CSTTransformer):
    """Drops comments and docstrings, which the spec's replace, and renames functions."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return updated_node.with_changes(value=self.names.get(updated_node.value, updated_node.value))

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        return updated_node.with_changes(attr=original_node.attr)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword)

    def leave_EmptyLine(
        self, original_node: cst.EmptyLine, updated_node: cst.EmptyLine
    ) -> cst.EmptyLine | cst.RemovalSentinel:
        return cst.RemoveFromParent() if updated_node.comment else cst.EmptyLine(indent=False)

    def leave_TrailingWhitespace(
        self, original_node: cst.TrailingWhitespace, updated_node: cst.TrailingWhitespace
    ) -> cst.TrailingWhitespace:
        return cst.TrailingWhitespace()

    def leave_IndentedBlock(self, original_node: cst.IndentedBlock, updated_node: cst.IndentedBlock) -> cst.BaseSuite:
        body = [statement for statement in updated_node.body if not _is_bare_string(statement)]
        body[:1] = [first.with_changes(leading_lines=[]) for first in body[:1]]
        return cst.IndentedBlock(body)

    def leave_ClassDef(self, original_node: cst.ClassDef, updated_node: cst.ClassDef) -> cst.BaseStatement:
        # A method may share its name with a function, and keeps it.
        cleaned = original_node.visit(_Cleaner({})) if self._renames_method(original_node) else updated_node
        return cst.ensure_type(cleaned, cst.ClassDef)

    def _renames_method(self, node: cst.ClassDef) -> bool:
        return any(isinstance(one, cst.FunctionDef) and one.name.value in self.names for one in node.body.body)
