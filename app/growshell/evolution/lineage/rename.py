"""Giving a module, or a definition, another name."""

from collections.abc import Mapping

import libcst as cst

from growshell_validators.syntax import parsed


def with_modules_renamed(source: str, names: Mapping[str, str]) -> str:
    """`source`, importing each module by its new name. Nothing but its imports changes."""
    return cst.parse_module(source).visit(_Imports(names)).code if names and parsed(source) else source


def with_definitions_renamed(source: str, names: Mapping[str, str]) -> str:
    """`source` with the new names throughout, parameters included, since that is how a test asks for a fixture."""
    return cst.parse_module(source).visit(_Definitions(names)).code


class _Imports(cst.CSTTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def leave_Import(self, original_node: cst.Import, updated_node: cst.Import) -> cst.Import:
        return updated_node.with_changes(names=[self._aliased(alias) for alias in updated_node.names])

    def leave_ImportFrom(self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom) -> cst.ImportFrom:
        module = updated_node.module
        if isinstance(module, cst.Name) and module.value in self._names:
            return updated_node.with_changes(module=cst.Name(self._names[module.value]))
        return updated_node

    def _aliased(self, alias: cst.ImportAlias) -> cst.ImportAlias:
        if new := self._names.get(alias.evaluated_name):
            old = cst.AsName(cst.Name(alias.evaluated_name))
            return alias.with_changes(name=cst.Name(new), asname=alias.asname or old)
        return alias


class _Definitions(cst.CSTTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return updated_node.with_changes(value=self._names.get(updated_node.value, updated_node.value))

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        return updated_node.with_changes(attr=original_node.attr)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword)
