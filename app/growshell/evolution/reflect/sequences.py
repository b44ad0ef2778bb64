"""One capability for two that the user keeps running in a row. It only calls them, so no model writes it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.names import safe_name
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.ledger import Use
from growshell.gate.proposal import Proposal, Version
from growshell.runner.access import code_of
from growshell.runner.replay import (
    Arguments,
    Subject,
    arguments_of,
    hidden_call,
    pure_function,
    replay,
    stored_subject,
)
from growshell.shell import Shell
from growshell_validators.agreement import same_value
from growshell_validators.assertions import call_test, inputs_of, pinned
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Origin
from growshell_validators.mending import mend_imports
from growshell_validators.signature import Signature
from growshell_validators.testfile import pytest_file

_LEAST_TIMES = 2
_MOST_TIMES_REPLAYED = 5
_GAP_SECONDS = 600
_TESTS = 5
_RESULT = ""
"""In links, the result of the first step."""


class _Step(NamedTuple):
    entry: Entry
    signature: Signature


def sequences(shell: Shell, seen: Sequence[Use]) -> Iterator[Proposal]:
    """`seen` is oldest first."""
    times: dict[tuple[str, str], list[tuple[Use, Use]]] = defaultdict(list)
    for a, b in pairwise(seen):
        if a.capability and b.capability and a.capability != b.capability and b.time - a.time < _GAP_SECONDS:
            times[a.capability, b.capability].append((a, b))
    for names, uses in times.items():
        entries = [entry for name in names for entry in shell.index.named(name)] if uses[_LEAST_TIMES - 1 :] else []
        steps = [_Step(entry, signature) for entry in entries if (signature := pure_function(shell, entry))]
        if len(steps) != 2 or any(names[1] in entry.dependencies for entry in shell.index.importers(names[0])):
            continue
        if links := _links(shell, steps[0], steps[1], uses[-_MOST_TIMES_REPLAYED:]):
            version = _composed(shell, steps[0], steps[1], links)
            yield Proposal(
                (version,),
                f"Add {version.name}",
                expectation=f"One request does for {names[0]} and then {names[1]}, which you keep running in a row.",
                idea=f"sequence {' '.join(names)}",
            )


def _links(shell: Shell, first: _Step, second: _Step, uses: Sequence[tuple[Use, Use]]) -> dict[str, str]:
    """The parameters of the second step that always got the first one's result, or one of its arguments."""
    typed = [(arguments_of(shell, first.signature, a), arguments_of(shell, second.signature, b)) for a, b in uses]
    calls = list({repr(a): (a, b) for a, b in typed if a is not None and b is not None}.values())
    cells = replay(shell, stored_subject(shell, first.entry), [hidden_call(first.signature, a, {}) for a, _ in calls])
    rounds = [({**a, _RESULT: cell.returned[0]}, b) for (a, b), cell in zip(calls, cells, strict=True) if cell.returned]
    sources = [*(parameter.name for parameter in first.signature.inputs), _RESULT]
    return {
        parameter.name: source
        for parameter, source in product(second.signature.inputs, sources)
        if rounds and all(source in a and _retyped(a[source], b.get(parameter.name)) for a, b in rounds)
    }


def _retyped(value: object, typed: object) -> bool:
    """People round a number that they copy."""
    if isinstance(value, float) and isinstance(typed, float):
        return math.isclose(value, typed, rel_tol=1e-3)
    return same_value(value, typed)


def _composed(shell: Shell, first: _Step, second: _Step, links: Mapping[str, str]) -> Version:
    names = first.entry.name, second.entry.name
    name = safe_name("_then_".join(names), lambda each: bool(shell.index.named(each)))
    taken = {*names, *(parameter.name for parameter in first.signature.inputs)}
    free = {
        parameter.name: parameter._replace(name=f"then_{parameter.name}" if parameter.name in taken else parameter.name)
        for parameter in second.signature.inputs
        if parameter.name not in links
    }
    parameters = sorted([*first.signature.inputs, *free.values()], key=lambda each: each.default is not None)
    chained = _RESULT in links.values()
    signature = Signature(name, tuple(parameters), second.signature.returns if chained else "dict")
    own = ", ".join(f"{parameter.name}={parameter.name}" for parameter in first.signature.inputs)
    passed = {target: source or "_first" for target, source in links.items()} | {key: free[key].name for key in free}
    call = f"_{names[1]}({', '.join(f'{target}={value}' for target, value in passed.items())})"
    imports = "".join(f"from {e.name} import {function.name} as _{e.name}\n" for e, function in (first, second))
    about = f"Run {names[0]}, then {names[1]}" + (" on its result." if chained else " on the same input.")
    source = mend_imports(
        f'"""{about}"""\n\n{imports}\n\ndef {signature}:\n    """{about}"""\n    _first = _{names[0]}({own})\n'
        f"    return {call if chained else f'{{{names[0]!r}: _first, {names[1]!r}: {call}}}'}\n"
    )
    version = Version(name, second.entry.topic, source, "", Evidence("", "composed", f"{signature}: {about}"), "")
    later = [{free[key].name: each[key] for key in free if key in each} for each in _inputs(shell, second)][:1]
    return _with_tests(shell, version, signature, [{**a, **b} for a in _inputs(shell, first) for b in later])


def _inputs(shell: Shell, step: _Step) -> Sequence[Arguments]:
    """Made-up ones, since the tests go into git."""
    stored = inputs_of(shell.text(step.entry.tests_path), step.signature)
    return stored[:_TESTS] or derive_inputs(step.signature, [], _TESTS) or [{}]


def _with_tests(shell: Shell, version: Version, signature: Signature, inputs: Sequence[Arguments]) -> Version:
    subject = Subject(code_of(shell, version.module.entry, {version.name: version.module}), Grant())
    calls = [call_test(signature, each, Origin.DERIVED) for each in inputs]
    tests = [
        test for call, cell in zip(calls, replay(shell, subject, calls), strict=True) if (test := pinned(call, cell))
    ]
    return replace(version, tests=pytest_file(version.name, [version.name], tests)) if tests else version
