"""Giving a function, a parameter or a field of the records another name, in a module, its tests or its callers."""

import ast
import re
from collections.abc import Collection

import libcst as cst
import libcst.matchers as m

from growshell_validators.syntax import Function, names_in, parameters_of, parse


def with_function_renamed(source: str, module: str, old: str, new: str) -> str:
    """`module` may be a package, whose modules have the function too. Raises ValueError if the new name is in use."""
    tree = parse(source)
    functions = {node.name for node in tree.body if isinstance(node, Function)}
    imported = [
        each
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.level or str(node.module).partition(".")[0] == module)
        for each in node.names
    ]
    is_bare = old in functions or any({old, "*"} & {each.name, each.asname} for each in imported)
    if is_bare and new in names_in(tree) | functions:
        raise ValueError(f"{new} is in use there")
    owners = _aliases(tree, module) | {each.asname or each.name for each in imported}
    renamed = cst.parse_module(source).visit(_Names(old, new, is_bare, owners)).code
    listed = re.compile(r"^__all__\b[^\])]*", re.MULTILINE)
    return listed.sub(lambda found: re.sub(rf"\b{old}\b", new, found[0]), renamed) if is_bare else renamed


def with_field_renamed(source: str, old: str, new: str, functions: Collection[str], *, own: bool, stored: bool) -> str:
    """A parameter of `functions`, which the source defines if it is their `own`, and if `stored` a field as well.

    Raises ValueError if the new name is in use.
    """
    tree = parse(source)
    for function in [node for node in ast.walk(tree) if own and isinstance(node, Function)]:
        parameters = {each.arg for each in parameters_of(function)}
        if old in parameters and new in parameters | names_in(function):
            raise ValueError(f"{function.name} has a {new} already")
    if stored and re.search(rf"""Literal\[[^]]*["']{re.escape(old)}["']""", source):
        raise ValueError(f"{old} is also one of its choices")
    queries = {
        ast.unparse(node.targets[0])
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and ast.unparse(node.value).endswith("Query()")
    }
    return cst.parse_module(source).visit(_Fields(old, new, functions, own, stored, queries)).code


def _aliases(tree: ast.Module, module: str) -> set[str]:
    imports = [each for node in ast.walk(tree) if isinstance(node, ast.Import) for each in node.names]
    return {each.asname or module for each in imports if each.name.partition(".")[0] == module}


class _Names(cst.CSTTransformer):
    """A variable, if `is_bare`, and the attribute of that name of the `owners`."""

    def __init__(self, old: str, new: str, is_bare: bool = True, owners: Collection[str] = ()) -> None:
        self._old, self._new, self._is_bare, self._owners = old, new, is_bare, owners

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        is_meant = self._is_bare and updated_node.value == self._old
        return updated_node.with_changes(value=self._new) if is_meant else updated_node

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        owner = cst.Module([]).code_for_node(original_node.value).partition(".")[0]
        is_meant = original_node.attr.value == self._old and owner in self._owners
        return updated_node.with_changes(attr=cst.Name(self._new) if is_meant else original_node.attr)

    def leave_Import(self, original_node: cst.Import, updated_node: cst.Import) -> cst.Import:
        return original_node

    def leave_ImportFrom(self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom) -> cst.ImportFrom:
        return updated_node.with_changes(module=original_node.module)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword)


class _Fields(cst.CSTTransformer):
    def __init__(
        self, old: str, new: str, functions: Collection[str], own: bool, stored: bool, queries: Collection[str]
    ) -> None:
        self._old, self._new, self._functions = old, new, functions
        self._own, self._stored, self._queries = own, stored, queries

    def leave_FunctionDef(self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef) -> cst.FunctionDef:
        """Annotations and defaults stay, as in `date: date`."""
        parameter = m.Param(name=m.Name(self._old))
        if not (self._own and m.findall(updated_node.params, parameter)):
            return updated_node
        renamed = m.replace(updated_node.params, parameter, lambda node, _: node.with_changes(name=cst.Name(self._new)))
        return updated_node.with_changes(params=renamed, body=updated_node.body.visit(_Names(self._old, self._new)))

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.Call:
        called = original_node.func.attr if isinstance(original_node.func, cst.Attribute) else original_node.func
        name = called.value if isinstance(called, cst.Name) else ""
        if name == "table":
            return updated_node.with_changes(args=original_node.args)
        if name not in self._functions and not (self._stored and name in ("dict", "update", "format")):
            return updated_node
        arguments = []
        for argument in updated_node.args:
            is_meant = argument.keyword is not None and argument.keyword.value == self._old
            arguments.append(argument.with_changes(keyword=cst.Name(self._new)) if is_meant else argument)
        return updated_node.with_changes(args=arguments)

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        """As in Query().name, but not in path.name."""
        owner = cst.Module([]).code_for_node(original_node.value)
        if (
            self._stored
            and original_node.attr.value == self._old
            and (owner in self._queries or owner.endswith("Query()"))
        ):
            return updated_node.with_changes(attr=cst.Name(self._new))
        return updated_node

    def leave_SimpleString(self, original_node: cst.SimpleString, updated_node: cst.SimpleString) -> cst.SimpleString:
        text, is_docstring = updated_node.value, len(updated_node.quote) == 3
        if self._stored and updated_node.evaluated_value == self._old:
            return updated_node.with_changes(value=text.replace(self._old, self._new))
        word = rf"(?<![\w\\]){self._old}\b" if self._own and is_docstring else rf"(?<=\{{){self._old}(?=[:}}])"
        return (
            updated_node.with_changes(value=re.sub(word, self._new, text))
            if self._stored or is_docstring
            else updated_node
        )
