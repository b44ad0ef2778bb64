"""Proving by behaviour that a stored function does the job that a spec describes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, permutations
from typing import Any, NamedTuple

from growshell.data_manager.library.evidence import read_evidence
from growshell.generator.building import Build
from growshell.leader.routing import Pick, Stored
from growshell.leader.understanding import Job
from growshell.runner.access import code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind
from growshell.runner.sandbox.jobs import Program
from growshell.shell import Shell
from growshell_validators.agreement import alike, same_behaviour
from growshell_validators.assertions import call_test, inputs_of, literal
from growshell_validators.evidence import fault_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.mending import mend_imports
from growshell_validators.signature import Parameter, Signature
from growshell_validators.verdict import judge

_LEAST_INPUTS = 6
_LEAST_INPUTS_WITH_FILES = 3
_DERIVED = 16
_MOST_RIVALS = 12
_NEARLY = 0.8


class Rival(NamedTuple):
    """A stored function, and how a call of the spec would be passed to it."""

    stored: Stored
    links: Mapping[str, str]
    """The spec's parameter for each of the stored function's."""
    constants: Mapping[str, Any]

    def pick(self, arguments: Mapping[str, Any]) -> Pick:
        linked = {name: arguments[source] for name, source in self.links.items() if source in arguments}
        return Pick(self.stored, {**self.constants, **linked})


def is_provable(shell: Shell, stored: Stored) -> bool:
    """Whether running it on made-up inputs is harmless and shows all that it does."""
    evidence = read_evidence(shell.library, stored.entry)
    varies = evidence is not None and evidence.result_kind in ("random", "open")
    return not (varies or stored.keeps_data or stored.uses_web or code_of(shell, stored.entry).needs)


def rivals_for(shell: Shell, job: Job, pick: Pick | None, offered: Sequence[Stored]) -> list[Rival]:
    """The model's pick, linked by the values that it shares with the job, then every other way that types allow."""
    signature = job.spec.signature
    if job.spec.keeps_data or job.spec.needs.hosts:
        return []
    rivals = [rival for stored in offered if is_provable(shell, stored) for rival in _by_type(signature, stored)]
    if pick and is_provable(shell, pick.stored) and (linked := _by_value(job, pick)):
        rivals.insert(0, linked)
    return [rival for place, rival in enumerate(rivals) if rival not in rivals[:place]][:_MOST_RIVALS]


def _by_value(job: Job, pick: Pick) -> Rival | None:
    free, links, constants = dict(job.arguments), {}, {}
    for name, value in pick.arguments.items():
        if source := next((each for each in free if free[each] == value), None):
            links[name] = source
            del free[source]
        else:
            constants[name] = value
    takes_files = any(
        _family(each) in ("path", "rows") for each in pick.stored.function.signature.inputs if each.name in constants
    )
    return None if free or takes_files else Rival(pick.stored, links, constants)


def _by_type(signature: Signature, stored: Stored) -> Iterator[Rival]:
    theirs = stored.function.signature.inputs
    if sum(each.default is None for each in theirs) <= len(signature.inputs) <= len(theirs):
        for mine in islice(permutations(signature.inputs), 6):
            if all(_family(a) == _family(b) for a, b in zip(theirs, mine, strict=False)):
                yield Rival(stored, {a.name: b.name for a, b in zip(theirs, mine, strict=False)}, {})


def _family(parameter: Parameter) -> str:
    wanted = parse_type(parameter.annotation)
    return "path" if wanted.is_path else "rows" if wanted.is_rows else {"int": "float"}.get(wanted.kind, wanted.kind)


def proved(shell: Shell, build: Build, rivals: Sequence[Rival]) -> Rival | None:
    """The first rival that behaves as the build's candidates agree that the function should.

    They are compared on the build's inputs, on the rival's stored ones, and on further ones derived from both.
    """
    bench, order = build.bench, build.order
    for rival in rivals:
        with bench.trials(_program(shell, order.program.name, rival)) as run:
            adapter = _adapter(order.spec.signature, rival)
            (row,) = run([adapter], bench.tests)
            backers = [i for i, cells in enumerate(bench.cells) if _agree_on_the_request(bench.tests, row, cells)]
            if fault_of(bench.tests, row) or not backers:
                continue
            further = _further_tests(shell, order.spec.signature, rival, bench.tests)
            whole = [*row, *run([adapter], further)[0]]
        rows = [
            [*bench.cells[i], *more]
            for i, more in zip(backers, bench.run([bench.candidates[i] for i in backers], further), strict=True)
        ]
        twins = [
            i
            for i, cells in zip(backers, rows, strict=True)
            if alike(whole, cells, _LEAST_INPUTS if further else _LEAST_INPUTS_WITH_FILES)
        ]
        if twins and _carries_the_vote(shell, build, adapter, row, twins):
            return rival
    return None


def _carries_the_vote(shell: Shell, build: Build, adapter: str, row: Sequence[Cell], twins: Sequence[int]) -> bool:
    """Most drafts must be its twins, and none may give another answer to the request.

    Once there are tests, it is enough that it or a twin wins with it taking part.
    """
    bench = build.bench
    if not build.rounds:
        sound = [cells for cells in bench.cells if not fault_of(bench.tests, cells)]
        undisputed = all(_agree_on_the_request(bench.tests, row, cells) for cells in sound)
        return undisputed and len(twins) >= 2 and 2 * len(twins) > len(bench.candidates)
    verdict = judge([*bench.candidates, adapter], bench.tests, [*bench.cells, row], build.order.spec.result_kind)
    if verdict.winner is None or verdict.confidence < shell.settings.confidence_threshold:
        return False
    if verdict.winner in (*twins, len(bench.candidates)):
        return True
    # Where a job leaves its edge cases open, the winner is one reading among several, and no reason for a duplicate.
    winning = bench.cells[verdict.winner]
    as_common = len(twins) >= max(2, sum(alike(winning, cells, _LEAST_INPUTS_WITH_FILES) for cells in bench.cells))
    as_good = sum(row[j].passed for j in verdict.surviving) >= _NEARLY * len(verdict.surviving)
    return as_common and as_good and _agree_on_the_request(bench.tests, row, winning)


def _agree_on_the_request(tests: Sequence[Test], row: Sequence[Cell], other: Sequence[Cell]) -> bool:
    return all(same_behaviour(row[j], other[j]) for j, test in enumerate(tests) if test.origin is Origin.REQUEST)


def _program(shell: Shell, name: str, rival: Rival) -> Program:
    modules = code_of(shell, rival.stored.entry).modules
    return Program(name, "", {each: module.source for each, module in modules.items()})


def _adapter(signature: Signature, rival: Rival) -> str:
    theirs = rival.stored.function.signature
    constants = bind(
        theirs._replace(parameters=tuple(each for each in theirs.inputs if each.name in rival.constants)),
        rival.constants,
    )
    values = {name: literal(value) for name, value in constants.items()} | dict(rival.links)
    passed = ", ".join(f"{name}={value}" for name, value in values.items())
    return mend_imports(
        f"import {rival.stored.entry.name} as _stored\n\ndef {signature}:\n    return _stored.{theirs.name}({passed})\n"
    )


def _further_tests(shell: Shell, signature: Signature, rival: Rival, tests: Sequence[Test]) -> list[Test]:
    theirs = inputs_of(shell.text(rival.stored.entry.tests_path), rival.stored.function.signature)
    stored = [{rival.links[name]: value for name, value in each.items() if name in rival.links} for each in theirs]
    stored = [each for each in stored if len(each) == len(signature.inputs)][:_DERIVED]
    inputs = [*stored, *derive_inputs(signature, [*inputs_of(tests, signature), *stored], _DERIVED, seed=1)]
    known = {test.source for test in tests}
    return [test for each in inputs if (test := call_test(signature, each, Origin.DERIVED)).source not in known]
