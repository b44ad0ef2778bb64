"""Giving a module, or a definition, another name."""

from collections.abc import Mapping

import libcst as cst

from growshell_validators.bundle import with_each_module
from growshell_validators.syntax import parsed


def with_modules_renamed(source: str, names: Mapping[str, str]) -> str:
    """`source`, importing each module by its new name. Nothing but its imports changes."""

    def renamed(text: str) -> str:
        return cst.parse_module(text).visit(_Imports(names)).code if parsed(text) else text

    return with_each_module(source, renamed) if names else source


def with_definitions_renamed(source: str, names: Mapping[str, str]) -> str:
    """`source` with the new names throughout, parameters included, since that is how a test asks for a fixture."""
    return cst.parse_module(source).visit(_Definitions(names)).code


class _Imports(cst.CSTTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def leave_Import(self, original_node: cst.Import, updated_node: cst.Import) -> cst.Import:
        return updated_node.with_changes(names=[each for alias in updated_node.names for each in self._aliased(alias)])

    def leave_ImportFrom(self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom) -> cst.ImportFrom:
        if updated_node.relative or updated_node.module is None:
            return updated_node
        top, dot, rest = cst.Module([]).code_for_node(updated_node.module).partition(".")
        return updated_node.with_changes(module=cst.parse_expression(self._names.get(top, top) + dot + rest))

    def _aliased(self, alias: cst.ImportAlias) -> list[cst.ImportAlias]:
        top, dot, rest = alias.evaluated_name.partition(".")
        if top not in self._names:
            return [alias]
        renamed = alias.with_changes(name=cst.parse_expression(self._names[top] + dot + rest))
        under_the_old_name = alias.with_changes(name=cst.Name(self._names[top]), asname=cst.AsName(cst.Name(top)))
        if alias.asname:
            return [renamed]
        return [renamed, under_the_old_name] if dot else [under_the_old_name]


class _Definitions(cst.CSTTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return updated_node.with_changes(value=self._names.get(updated_node.value, updated_node.value))

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        return updated_node.with_changes(attr=original_node.attr)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword)
