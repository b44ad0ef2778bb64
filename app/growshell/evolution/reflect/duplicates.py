"""Finding capabilities that the library could do without: near-duplicates, and those that nobody uses."""

import time
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.search.words import stems
from growshell.data_manager.state.ledger import Use
from growshell.gate.history import steps_of
from growshell.gate.proposal import Proposal, Retirement, base_of
from growshell.runner.replay import arguments_of, hidden_call, pure_function, renamed, replay, stored_subject
from growshell.shell import Shell
from growshell_validators.agreement import alike
from growshell_validators.assertions import inputs_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.signature import Signature

UNUSED_DAYS = 90
_MOST_COMPARED = 300
_MOST_PAIRS = 20
_INPUTS = 12
"""From each of: either's tests, real use, and derivation."""
_LEAST_INPUTS = 6


class _Pure(NamedTuple):
    entry: Entry
    signature: Signature
    words: frozenset[str]


def merges(shell: Shell, seen: Sequence[Use]) -> Iterator[Proposal]:
    """Of two that behave alike, the less used is retired, and its phrasings go to the other."""
    uses = {name: count.uses for name, count in shell.ledger.counts().items()}
    entries = sorted(shell.index.entries(), key=lambda entry: -uses.get(entry.name, 0))[:_MOST_COMPARED]
    pure = [
        _Pure(entry, signature, frozenset(stems(f"{entry.name} {entry.description}")))
        for entry in entries
        if (signature := pure_function(shell, entry))
    ]
    pairs = [(a, b) for a, b in combinations(pure, 2) if _form(a.signature) == _form(b.signature)]
    pairs.sort(key=lambda pair: -len(pair[0].words & pair[1].words) / (len(pair[0].words | pair[1].words) or 1))
    merged: set[str] = set()
    for pair in pairs[:_MOST_PAIRS]:
        heir, spare = pair[::-1] if shell.index.importers(pair[1].entry.name) else pair
        names = spare.entry.name, heir.entry.name
        if merged.isdisjoint(names) and not shell.index.importers(names[0]) and _behave_alike(shell, heir, spare, seen):
            merged |= set(names)
            yield Proposal(
                (),
                f"Merge {names[0]} into {names[1]}",
                retired=(Retirement(names[0], base_of(shell, names[0]), f"{names[1]}.{heir.signature.name}"),),
                expectation=f"{names[1]} serves the requests of both. A script that runs {names[0]} must be changed.",
                idea=f"merge {' '.join(sorted(names))}",
            )


def retirements(shell: Shell) -> Iterator[Proposal]:
    """A library that has not been used at all says nothing about which of its parts are needed."""
    since, counts = time.time() - UNUSED_DAYS * 86_400, shell.ledger.counts()
    used = {name for name, count in counts.items() if count.last > since}
    entries = shell.index.entries() if used else []
    needed = used | {name for entry in entries for name in entry.dependencies}
    for name in (entry.name for entry in entries if entry.name not in needed):
        if (steps := steps_of(shell.library, name)) and steps[-1].time < since:
            yield Proposal(
                (),
                f"Retire {name}",
                retired=(Retirement(name, base_of(shell, name)),),
                expectation=f"Nothing is missed: it has not been used for {UNUSED_DAYS} days, and can be restored.",
                idea=f"retire {name}",
            )


def _form(signature: Signature) -> list[tuple[str, str | None]]:
    return [(parameter.annotation, parameter.default) for parameter in signature.inputs]


def _behave_alike(shell: Shell, heir: _Pure, spare: _Pure, seen: Sequence[Use]) -> bool:
    shell.status(f"Comparing {spare.entry.name} with {heir.entry.name}")
    real = (arguments_of(shell, spare.signature, use) for use in seen if use.capability == spare.entry.name)
    inputs = [
        *inputs_of(shell.text(spare.entry.tests_path), spare.signature)[:_INPUTS],
        *(
            renamed(each, heir.signature, spare.signature)
            for each in inputs_of(shell.text(heir.entry.tests_path), heir.signature)[:_INPUTS]
        ),
        *islice((each for each in real if each is not None), _INPUTS),
    ]
    inputs += derive_inputs(spare.signature, inputs, _INPUTS)
    rows = [
        replay(
            shell,
            stored_subject(shell, one.entry),
            [hidden_call(one.signature, renamed(each, spare.signature, one.signature), {}) for each in inputs],
        )
        for one in (heir, spare)
    ]
    return alike(rows[0], rows[1], _LEAST_INPUTS)
