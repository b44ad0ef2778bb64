"""Where a new function goes, and what it may import."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.names import safe_name
from growshell.data_manager.search.words import stems
from growshell.generator.content import columns_in_words
from growshell.generator.spec import Spec
from growshell.leader.consulting import consult
from growshell.leader.routing import Stored
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.data import read_data
from growshell.shell import Shell

_MOST_IMPORTS = 2
_MOST_KEEPERS = 12


def placed(shell: Shell, request: str, spec: Spec, offered: Sequence[Stored]) -> Spec:
    """The spec as a new capability, or as one more function of the capability that holds the data it is about."""
    if spec.keeps_data and (keeper := _keeper(shell, request, spec, offered)):
        taken = {function.signature.name for function in keeper.functions}
        return replace(
            spec,
            name=keeper.name,
            signature=spec.signature._replace(name=safe_name(spec.signature.name, taken.__contains__)),
        )
    # A name that has data belongs to a retired capability, whose records are not for another to see.
    name = safe_name(spec.name, lambda each: bool(shell.index.named(each) or read_data(shell.home, each)))
    parts = dict.fromkeys(stored.entry.name for stored in offered if _is_part_of(stored, spec))
    return replace(spec, name=name, uses=tuple(parts)[:_MOST_IMPORTS])


def records_in_words(shell: Shell, names: Iterable[str]) -> list[str]:
    """The fields of the data that each capability keeps, without their values."""
    kept = (
        [row for table in read_data(shell.home, name).values() for row in table.values()]
        for name in dict.fromkeys(names)
    )
    return [f"Records that are stored have the fields {columns_in_words(rows)}." for rows in kept if rows]


def _is_part_of(stored: Stored, spec: Spec) -> bool:
    """Whether the spec describes all that the stored function does and more, as its reverse does not."""
    theirs = set(stems(stored.function.signature.name)) - {"calcul", "convert"}
    mine = set(stems(spec.signature.name)) - {"calcul", "convert"}
    return not stored.keeps_data and len(theirs) > 1 and theirs <= set(stems(spec.description)) and not mine <= theirs


def _keeper(shell: Shell, request: str, spec: Spec, offered: Sequence[Stored]) -> Entry | None:
    """Words seldom link "what did I spend" to "log lunch", so every capability with data is considered."""
    entries = [*(stored.entry for stored in offered if stored.keeps_data), *shell.index.importers("tinydb")]
    keepers = dict(list({entry.name: entry for entry in entries if not entry.problem}.items())[:_MOST_KEEPERS])
    if not keepers:
        return None
    schema = {
        "type": "object",
        "properties": {"module": {"enum": [*keepers, "none"]}},
        "required": ["module"],
        "additionalProperties": False,
    }
    messages = render("keeper", keepers=keepers.values(), description=spec.description, request=request)

    def read(reply: dict[str, Any], _: bool) -> Entry | None:
        return keepers.get(str(reply.get("module")))

    return consult(shell, Prompt("keeper", messages, 100, schema=schema), read, tries=2)
