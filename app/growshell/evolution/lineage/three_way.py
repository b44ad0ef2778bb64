"""Joining two changes to one file, a definition at a time."""

import ast
import itertools
from collections.abc import Collection
from typing import NamedTuple

import libcst as cst

from growshell.data_manager.library.header import read_needs, with_needs
from growshell.evolution.lineage.rename import with_definitions_renamed
from growshell.gate.merge import merged
from growshell_validators.bundle import is_bundle
from growshell_validators.splicing import splice
from growshell_validators.syntax import Function, names_bound, parsed
from growshell_validators.trees import module_tree

_DEFINITION = Function | ast.ClassDef | ast.Assign | ast.AnnAssign


class Sides(NamedTuple):
    base: str
    ours: str
    theirs: str


class Merged(NamedTuple):
    source: str
    conflicts: tuple[str, ...] = ()
    """The definitions that both sides changed in the same lines. `source` has ours."""


def merged_module(sides: Sides) -> Merged | None:
    """None if both changed the file, and theirs in statements that are no definitions."""
    if (source := _merged_lines(sides)) is not None:
        return Merged(source)
    if any(map(is_bundle, sides)):
        return None
    if _other_statements(sides.theirs) not in (_other_statements(sides.base), _other_statements(sides.ours)):
        return None
    base, ours, theirs = map(definitions, sides)
    taken, conflicts = {}, []
    for name in [*theirs, *(name for name in base if name not in theirs)]:
        one = Sides(base.get(name, ""), ours.get(name, ""), theirs.get(name, ""))
        if (text := _merged_definition(one)) is None:
            conflicts.append(name)
        elif text != one.ours:
            taken[name] = text
    needs = read_needs(sides.ours).plus(read_needs(sides.theirs))
    source = _without(sides.ours, [name for name, text in taken.items() if not text])
    source = splice(source, "\n".join([*_imports(sides.theirs), *taken.values()]))
    return Merged(source if needs == read_needs(source) else with_needs(source, needs), tuple(conflicts))


def merged_tests(sides: Sides) -> str:
    """The tests of both, less those of the base that one side has changed or dropped and the other has left alone."""
    if sides.ours in (sides.base, "") or sides.theirs in (sides.base, sides.ours, ""):
        return sides.theirs if sides.ours in (sides.base, "") and sides.theirs else sides.ours
    base, ours, theirs = map(definitions, sides)
    # Each side numbers its new tests on from the base, so the same name often stands for two tests.
    twins = [name for name in theirs if name in ours and _is_conflict(base.get(name, ""), ours[name], theirs[name])]
    used = {*base, *ours, *theirs}
    renames = {
        name: next(new for number in itertools.count(1) if (new := f"{name}_inherited_{number}") not in used)
        for name in twins
    }
    theirs = definitions(with_definitions_renamed(sides.theirs, renames))
    dropped = [name for name in base if name not in theirs and _same(base[name], ours.get(name, ""))]
    changed = [text for name, text in theirs.items() if not _same(text, base.get(name, ""))]
    return splice(_without(sides.ours, dropped), "\n".join([*_imports(sides.theirs), *changed]))


def definitions(source: str) -> dict[str, str]:
    """The text of each function, class and constant, by its name."""
    module = cst.parse_module(source)
    texts = (module.code_for_node(statement.with_changes(leading_lines=())) for statement in module.body)
    return {name: text for text in texts if (name := _name_of(text))}


def _name_of(statement: str) -> str:
    node = module_tree(statement).body[0]
    return ", ".join(sorted(names_bound(node))) if isinstance(node, _DEFINITION) else ""


def _same(one: str, other: str) -> bool:
    return ast.dump(module_tree(one)) == ast.dump(module_tree(other))


def _is_conflict(base: str, ours: str, theirs: str) -> bool:
    return not (_same(base, ours) or _same(base, theirs) or _same(ours, theirs))


def _merged_definition(sides: Sides) -> str | None:
    if _is_conflict(*sides):
        return _merged_lines(sides) if all(sides) else None
    return sides.theirs if _same(sides.base, sides.ours) and sides.base != sides.theirs else sides.ours


def _merged_lines(sides: Sides) -> str | None:
    text = merged(*sides)
    if text is None or (tree := parsed(text)) is None:
        return None
    # Both sides may have added one name, in different places.
    names = [node.name for node in tree.body if isinstance(node, Function | ast.ClassDef)]
    return text if len(names) == len(set(names)) else None


def _imports(source: str) -> list[str]:
    return [ast.unparse(node) for node in module_tree(source).body if isinstance(node, ast.Import | ast.ImportFrom)]


def _other_statements(source: str) -> list[str]:
    tree = module_tree(source)
    body = tree.body[ast.get_docstring(tree) is not None :]
    others = (node for node in body if not isinstance(node, ast.Import | ast.ImportFrom))
    return [text for node in others if not _name_of(text := ast.unparse(node))]


def _without(source: str, names: Collection[str]) -> str:
    module = cst.parse_module(source)
    kept = [statement for statement in module.body if _name_of(module.code_for_node(statement)) not in names]
    return module.with_changes(body=kept).code
