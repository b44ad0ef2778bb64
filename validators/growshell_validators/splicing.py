"""Changing some definitions of a module and no other byte of it."""

import ast

import libcst as cst

from growshell_validators.bundle import is_bundle, packed, unpacked
from growshell_validators.imports import import_block, imports_in
from growshell_validators.syntax import Function, names_bound, parsed
from growshell_validators.trees import module_tree

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement


def splice(current: str, changed: str) -> str:
    """`current` with the definitions and imports of `changed`. If either does not parse, `changed` as it is."""
    if is_bundle(current):
        main, files = unpacked(current)
        return packed(splice(main, changed), files)
    old_tree, new_tree = parsed(current), parsed(changed)
    if old_tree is None or new_tree is None:
        return changed
    module = cst.parse_module(current)
    body = list(module.body)
    defined = [_defines(statement) for statement in body]
    new = [(statement, names) for statement in cst.parse_module(changed).body if (names := _defines(statement))]
    for position, (statement, names) in enumerate(new):
        if places := [index for index, old in enumerate(defined) if old == names]:
            body[places[-1]] = _replacing(body[places[-1]], statement)
            continue
        # A new constant or class goes before whatever follows it in `changed`, which may need it at import.
        later = [] if isinstance(statement, cst.FunctionDef) else [names for _, names in new[position + 1 :]]
        place = min((defined.index(names) for names in later if names in defined), default=len(body))
        body.insert(place, statement.with_changes(leading_lines=[cst.EmptyLine()] * (2 if place else 0)))
        defined.insert(place, names)
    missing = set(imports_in(new_tree.body)) - set(imports_in(old_tree.body))
    future = {found for found in missing if found.origin == "__future__"}
    start = int(ast.get_docstring(old_tree) is not None)
    end = next((index for index in range(start, len(body)) if not _is_import(body[index])), len(body))
    added = list(cst.parse_module(import_block(missing - future)).body)
    if added and end == start == 1:
        added[0] = added[0].with_changes(leading_lines=[cst.EmptyLine()])
    body[end:end] = added
    body[start:start] = cst.parse_module(import_block(future)).body
    return module.with_changes(body=body).code


def _node(statement: Statement) -> ast.stmt:
    return module_tree(cst.Module([statement]).code).body[0]


def _is_import(statement: Statement) -> bool:
    return isinstance(_node(statement), ast.Import | ast.ImportFrom)


def _defines(statement: Statement) -> set[str]:
    node = _node(statement)
    return names_bound(node) if isinstance(node, Function | ast.ClassDef | ast.Assign | ast.AnnAssign) else set()


def _replacing(old: Statement, new: Statement) -> Statement:
    """A definition that was only retyped stays as it was, with its comments."""
    return old if ast.dump(_node(old)) == ast.dump(_node(new)) else new.with_changes(leading_lines=old.leading_lines)
