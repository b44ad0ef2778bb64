"""The columns that a function needs, and what to ask when a table lacks one."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from growshell.errors import BadInput
from growshell.runner.tables.doubts import Doubt
from growshell.runner.tables.grid import shown
from growshell.runner.tables.receipt import Receipt, listed
from growshell.runner.tables.watch import Lookups

WITHOUT = "go on without it"
REVISE = "change the code to read this table too"
SIMILAR = 0.65
MOST_OFFERED = 7


class Need(NamedTuple):
    """What one function reads from the rows of one parameter."""

    function: str
    parameter: str
    layouts: Sequence[Sequence[str]] = ()
    """Sets of columns that the code names. A table must have all the columns of one of them."""
    real: Sequence[str] = ()
    """The layout of the input that it was built for."""
    column_arguments: Sequence[str] = ()
    """The parameters whose value must be a column."""
    other_arguments: Sequence[str] = ()
    """The text parameters whose value never was one, such as a new name."""


class OtherLayout(BadInput):
    """The user wants the code changed, rather than one column taken for another."""

    kind = "other_layout"


def needs_from(records: Iterable[Mapping[str, Any]]) -> list[Need]:
    """From the records in a capability's evidence. Malformed ones are passed over, as malformed evidence is."""
    needs = []
    for record in records:
        try:
            need = Need(**record)
            lists = [*need.layouts, need.real, need.column_arguments, need.other_arguments]
        except TypeError:
            continue
        if all(map(_is_names, lists)):
            needs.append(need)
    return needs


def _is_names(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)


def texts_of(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple | set) else [value]
    return [item for item in items if isinstance(item, str) and item]


def lacking(need: Need, columns: Collection[str]) -> list[str]:
    """The fixed columns that a table lacks, of the layout that it comes nearest to."""
    if not need.layouts:
        return []
    gaps = [[name for name in layout if name not in columns] for layout in need.layouts]
    if all(gaps):
        return min(gaps, key=len)
    # It will do as it is, unless a column that the code can do without is there under another name.
    known = {name for layout in need.layouts for name in layout}
    spare = [name for name in columns if name not in known]
    return list(dict.fromkeys(name for gap in gaps for name in gap if _has_similar(name, spare)))


def absent_from(receipt: Receipt, lookups: Lookups, given: Collection[str]) -> list[str]:
    """The columns that a run asked for in vain. Checking whether a `given` name is a column is no such thing."""
    asked = lookups.absent | lookups.tested.difference(given)
    return sorted(asked.difference(receipt.columns)) if receipt.size else []


def absence_note(function: str, receipt: Receipt, absent: Sequence[str]) -> str:
    return f"{receipt.source}: {function} looked for {listed(list(map(shown, absent)))}, and found no such column."


def suspicious(receipt: Receipt, lookups: Lookups, given: Collection[str], crashed: bool) -> list[str]:
    """The absent columns that cannot be taken for optional ones."""
    spare = [name for name in receipt.columns if name not in lookups.read]
    found_nothing = len(spare) == len(receipt.columns)
    return [
        name
        for name in absent_from(receipt, lookups, given)
        if _has_similar(name, spare) or (not crashed and (found_nothing or name in given))
    ]


def missing_column(
    function: str, wanted: str, receipt: Receipt, in_use: Collection[str], may_revise: bool = False
) -> Doubt:
    spare = [name for name in receipt.columns if name not in in_use]
    spare.sort(key=lambda name: -_similarity(wanted, name))
    is_likely = len(spare) == 1 or _has_similar(wanted, spare)
    readings = {f"use {name}": name for name in spare[:MOST_OFFERED]} | {WITHOUT: WITHOUT}
    if may_revise:
        readings[REVISE] = REVISE
    problem = f"{function} reads the column {shown(wanted)}, which is not there"
    advice = f"Its columns are {listed(list(map(shown, receipt.columns)))}. Rename one, or have {function} revised"
    question = f"Use {shown(spare[0])} for it?" if is_likely else "Which column is it?"
    topic = f"the column {shown(wanted)} of {function}"
    return Doubt(receipt.source, receipt.layout, topic, problem, readings, advice, "", question, is_likely)


def _has_similar(wanted: str, names: Iterable[str]) -> bool:
    return any(_similarity(wanted, name) >= SIMILAR for name in names)


def _similarity(first: str, second: str) -> float:
    short, long = sorted((re.sub(r"[\W_]+", "", name).casefold() for name in (first, second)), key=len)
    ratio = SequenceMatcher(None, short, long).ratio()
    return max(ratio, 0.7 + 0.3 * ratio) if len(short) > 2 and short in long else ratio
