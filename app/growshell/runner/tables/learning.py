"""Working out which columns a function needs, from the calls that validated it."""

import ast
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import with_defaults
from growshell.runner.tables.needs import Need, texts_of
from growshell.runner.tables.watch import Lookups
from growshell_validators.signature import Signature
from growshell_validators.trees import module_tree


class Seen(NamedTuple):
    """What one call that succeeded did with the rows of one parameter."""

    function: str
    parameter: str
    columns: set[str]
    lookups: Lookups
    texts: Mapping[str, list[str]]
    """The text in each of its other arguments."""


def rows_parameters(signature: Signature) -> list[str]:
    return [parameter.name for parameter in signature.inputs if parse_type(parameter.annotation).is_rows]


def literals_in(sources: Iterable[str]) -> set[str]:
    """Only a name that stands in the code is one that it fixes. So a need holds nothing that the code does not."""
    found = set()
    for source in sources:
        for node in ast.walk(module_tree(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.add(node.value)
    return found


def need_of(function: str, parameter: str, calls: Sequence[Seen], literals: set[str], real: Sequence[str]) -> Need:
    read = set().union(*(_fixed_columns(call, literals) for call in calls))
    real = [name for name in real if name in literals]
    layouts = {frozenset(read & call.columns) for call in calls if not _merely_stopped_early(call, calls, read)}
    layouts = {layout for layout in layouts if layout and not layout < set(real)}
    if real:
        layouts.add(frozenset(real))
    names = dict.fromkeys(name for call in calls for name, texts in call.texts.items() if texts)
    return Need(
        function,
        parameter,
        layouts=sorted(sorted(layout) for layout in layouts),
        real=real,
        column_arguments=[name for name in names if _must_be_a_column(name, calls)],
        other_arguments=[name for name in names if not any(_names_a_column(name, call) for call in calls)],
    )


def _fixed_columns(call: Seen, literals: set[str]) -> set[str]:
    """Code that copies its rows first, as into a data frame, looks up nothing that can be seen."""
    given = {text for texts in call.texts.values() for text in texts}
    read = call.lookups.read & call.columns or call.columns
    return (read & literals) - given


def _merely_stopped_early(call: Seen, calls: Sequence[Seen], read: set[str]) -> bool:
    """A call shows that a column is optional only if it looked for that column and did without."""
    missed = call.lookups.absent | call.lookups.tested
    for other in calls:
        further = (read & other.columns) - call.columns
        if further and read & call.columns <= other.columns and not further & missed:
            return True
    return False


def _names_a_column(name: str, call: Seen) -> bool:
    return not call.columns.isdisjoint(call.texts.get(name, ()))


def _must_be_a_column(name: str, calls: Sequence[Seen]) -> bool:
    """Not so where the code checks for itself, or where its tests pass a name that it never looks up."""
    given = [call for call in calls if call.texts.get(name)]
    for call in given:
        others = set(call.texts[name]) - call.columns
        if others - call.lookups.absent:
            return False
    return any(_names_a_column(name, call) for call in given)


def real_needs(
    source: str, signature: Signature, arguments: Mapping[str, Any], known: Collection[Mapping[str, Any]] = ()
) -> tuple[Mapping[str, Any], ...]:
    """Records for `Evidence.columns`, with the columns that the code names and the request's real input has.

    The gate adds what the tests show.
    """
    tables = rows_parameters(signature)
    values = with_defaults(signature, arguments)
    given = {text for name, value in values.items() if name not in tables for text in texts_of(value)}
    literals = literals_in([_without_other_functions(source, signature.name)]) - given
    records = list(known)
    for name in tables:
        if rows := arguments.get(name):
            records.append(Need(signature.name, name, real=sorted(literals.intersection(rows[0])))._asdict())
    return tuple(records)


def _without_other_functions(source: str, function: str) -> str:
    tree = module_tree(source)
    used = {function} | {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    tree.body = [node for node in tree.body if not isinstance(node, ast.FunctionDef) or node.name in used]
    return ast.unparse(tree)
