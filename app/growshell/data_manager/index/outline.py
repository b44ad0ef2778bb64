"""Read a module's structure with libcst, and measure it with radon. The module is never run."""

import ast
import hashlib
import warnings
from collections.abc import Iterator
from importlib.util import decode_source

import libcst as cst
from radon.metrics import mi_visit
from radon.visitors import ComplexityVisitor

from growshell.data_manager.index.entries import Class, Entry, Function
from growshell.data_manager.library.header import read_needs
from growshell.errors import BadInput
from growshell_validators.bundle import is_bundle, modules_of, packages_of
from growshell_validators.signature import Parameter, Signature
from growshell_validators.trees import module_tree

MAX_BYTES = 1_000_000
MAX_PACKAGE_BYTES = 20_000_000
_PRINTER = cst.Module(body=())


def outline(name: str, topic: str, source: str | bytes) -> Entry:
    """The entry for `source`. One that cannot be read has a `problem`."""
    content = source.encode() if isinstance(source, str) else source
    entry = Entry(name, topic, lines=len(content.splitlines()), digest=hashlib.sha256(content).hexdigest())
    entry = entry._replace(is_package=is_bundle(content.decode(errors="replace")))
    most = MAX_PACKAGE_BYTES if entry.is_package else MAX_BYTES
    if len(content) > most:
        return entry._replace(problem=f"it is larger than {most:,} bytes")
    try:
        with warnings.catch_warnings(action="ignore"):
            return (_described_package if entry.is_package else _described)(entry, decode_source(content))
    except SyntaxError as error:
        place = f"{error.filename}, " if entry.is_package else ""
        return entry._replace(problem=f"{place}line {error.lineno or 1}: {error.msg}")
    except (RecursionError, MemoryError):
        return entry._replace(problem="it is nested too deeply")
    except (ValueError, LookupError, BadInput, cst.ParserSyntaxError, cst.CSTValidationError) as error:
        return entry._replace(problem=str(error).partition("\n")[0])


def _described(entry: Entry, text: str) -> Entry:
    # Python's own parser goes first: radon needs its tree, and it refuses nesting that would overflow libcst's stack.
    tree = module_tree(text)
    module = cst.parse_module(text)
    twins = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    classes = {node.name.value: node for node in module.body if isinstance(node, cst.ClassDef)}
    functions = _functions(module, tree)
    return entry._replace(
        description=module.get_docstring() or next((f.description for f in functions if f.description), ""),
        functions=functions,
        classes=tuple(_class(classes[name], twin) for name, twin in twins.items() if name in classes),
        dependencies=tuple(sorted(set(_imports(tree)))),
        needs=read_needs(text),
        maintainability=round(mi_visit(text, multi=True), 1),
    )


def _described_package(entry: Entry, text: str) -> Entry:
    modules = modules_of(entry.name, text)
    trees = {name: module_tree(source, name) for name, source in modules.items()}
    folders = packages_of(entry.name, text)
    entry = _described(entry, modules[entry.name])

    def passed_on(module: str, seen: tuple[str, ...]) -> dict[str, Function]:
        """The functions that it imports from the package's other modules, by the names that it gives them."""
        found: dict[str, Function] = {}
        for node in (node for node in trees[module].body if isinstance(node, ast.ImportFrom)):
            folder = module if module in folders else module.rpartition(".")[0]
            other = ".".join(filter(None, [folder.rsplit(".", node.level - 1)[0] if node.level else "", node.module]))
            if other not in modules or other in seen:
                continue
            own = _functions(cst.parse_module(modules[other]), trees[other])
            offered = passed_on(other, (*seen, other)) | {function.signature.name: function for function in own}
            for alias in node.names:
                names = _listed(trees[other]) or offered if alias.name == "*" else [alias.name]
                found |= {alias.asname or name: offered[name] for name in names if name in offered}
        return found

    listed = _listed(trees[entry.name])
    imported = passed_on(entry.name, (entry.name,)) if listed or not entry.public else {}
    taken_over = [
        function._replace(signature=function.signature._replace(name=name), line=1)
        for name, function in imported.items()
        if name in (listed or imported)
    ]
    dependencies = {name for tree in trees.values() for name in _imports(tree)} - {entry.name}
    return entry._replace(functions=(*entry.functions, *taken_over), dependencies=tuple(sorted(dependencies)))


def _listed(tree: ast.Module) -> list[str]:
    """The names in its `__all__`."""
    for node in reversed(tree.body):
        match node:
            case ast.Assign([ast.Name("__all__")], ast.List(names) | ast.Tuple(names)):
                return [str(name.value) for name in names if isinstance(name, ast.Constant)]
    return []


def _functions(block: cst.Module | cst.BaseSuite, twin: ast.Module | ast.ClassDef) -> tuple[Function, ...]:
    """A name that is defined twice keeps its last definition, as it does when the module runs."""
    twins = {node.name: node for node in twin.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    nodes = {node.name.value: node for node in block.body if isinstance(node, cst.FunctionDef)}
    return tuple(_function(nodes[name], twin) for name, twin in twins.items() if name in nodes)


def _function(node: cst.FunctionDef, twin: ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
    parameters = tuple(
        Parameter(each.name.value, _annotation(each.annotation), _code(each.default) if each.default else None)
        for each in (*node.params.posonly_params, *node.params.params, *node.params.kwonly_params)
    )
    signature = Signature(node.name.value, parameters, _annotation(node.returns))
    complexity = ComplexityVisitor.from_ast(twin).functions[0].complexity
    return Function(signature, node.get_docstring() or "", twin.lineno, complexity)


def _class(node: cst.ClassDef, twin: ast.ClassDef) -> Class:
    fields = [
        target.id
        for statement in twin.body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        for target in ast.walk(statement)
        if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store)
    ]
    attributes = [
        target.attr
        for target in ast.walk(twin)
        if isinstance(target, ast.Attribute)
        and isinstance(target.ctx, ast.Store)
        and ast.unparse(target.value) == "self"
    ]
    return Class(twin.name, tuple(dict.fromkeys(fields + attributes)), _functions(node.body, twin), twin.lineno)


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.module != "__future__" and not node.level:
            yield node.module.partition(".")[0]


def _annotation(annotation: cst.Annotation | None) -> str:
    if annotation is None:
        return ""
    if isinstance(annotation.annotation, cst.SimpleString):
        return str(annotation.annotation.evaluated_value)
    return _code(annotation.annotation)


def _code(node: cst.BaseExpression) -> str:
    code = _PRINTER.code_for_node(node)
    return ast.unparse(module_tree(f"({code})")) if "\n" in code else code
