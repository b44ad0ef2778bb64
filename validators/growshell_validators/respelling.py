"""The names and values in a program that can match nothing in its rows: respelt if they are nearly right."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from growshell_validators.syntax import parsed, render

_ROWS_SEARCHED = 50_000


def respelt(source: str, rows: Sequence[Mapping[str, object]], with_values: bool) -> str:
    """`with_values` lets the source take in the spelling of a cell, which is content."""
    tree = parsed(source)
    if tree is None or not rows:
        return source
    before = ast.dump(tree)
    rows = rows[:_ROWS_SEARCHED]
    columns = {column for row in rows for column in row}
    own_keys = {key.value for node in ast.walk(tree) for key in _keys_written(node)}
    for node in ast.walk(tree):
        if (key := _key_read(node)) and key.value not in own_keys:
            key.value = _only_match(str(key.value), columns)
    for node in ast.walk(tree):
        if with_values and isinstance(node, ast.Compare):
            _respell_value(node, rows)
    return source if ast.dump(tree) == before else render(tree) + "\n"


def dead_comparisons(source: str, rows: Sequence[Mapping[str, object]]) -> list[str]:
    """For each test of a cell against a text that no cell equals, the cells that come near. That is content."""
    tree, said = parsed(source), []
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Compare(cell, [ast.Eq()], [ast.Constant(str(text))]) if key := _key_read(cell):
                texts = sorted(_texts(cell, rows[:_ROWS_SEARCHED]))
                nearest = [each for each in texts if text in each] or get_close_matches(text, texts[:1000])
                if nearest and text not in texts:
                    examples = ", ".join(repr(each[:60]) for each in nearest[:3])
                    said.append(f"No {key.value!r} equals {text!r}. The nearest: {examples}.")
    return said


def _key_read(node: ast.AST) -> ast.Constant | None:
    match node:
        case ast.Subscript(slice=ast.Constant(str()) as key, ctx=ast.Load()):
            return key
        case ast.Call(ast.Attribute(attr="get"), [ast.Constant(str()) as key, *_]):
            return key
    return None


def _keys_written(node: ast.AST) -> list[ast.Constant]:
    match node:
        case ast.Subscript(slice=ast.Constant() as key, ctx=ast.Store()):
            return [key]
        case ast.Dict(keys):
            return [key for key in keys if isinstance(key, ast.Constant)]
    return []


def _respell_value(comparison: ast.Compare, rows: Sequence[Mapping[str, object]]) -> None:
    match comparison:
        case ast.Compare(cell, [ast.Eq() | ast.NotEq()], [ast.Constant(str(text)) as value]):
            value.value = _only_match(text, _texts(cell, rows))
        case ast.Compare(ast.Constant(str(text)) as value, [ast.In() | ast.NotIn()], [cell]):
            parts = {part for each in _texts(cell, rows) for part in re.findall(re.escape(text), each, re.IGNORECASE)}
            value.value = _only_match(text, parts)


def _texts(cell: ast.expr, rows: Sequence[Mapping[str, object]]) -> set[str]:
    key = _key_read(cell)
    values = [row.get(str(key.value)) for row in rows] if key else []
    return {value for value in values if isinstance(value, str)}


def _only_match(text: str, spellings: Collection[str]) -> str:
    """The text itself, unless exactly one of the spellings differs from it in case and spacing alone."""
    matches = [spelling for spelling in spellings if _folded(spelling) == _folded(text)]
    return matches[0] if len(matches) == 1 else text


def _folded(text: str) -> str:
    return "".join(text.casefold().split())
