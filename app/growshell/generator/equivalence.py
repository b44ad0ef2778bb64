"""Proving by behaviour that a stored function does the job that a spec describes."""

from collections.abc import Mapping, Sequence
from itertools import islice, permutations, product
from typing import Any, NamedTuple

from growshell.errors import BadInput
from growshell.generator.build import Build
from growshell.generator.spec import Spec
from growshell.runner.access import code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind
from growshell.runner.functions import StoredFunction, is_repeatable
from growshell.runner.sandbox.jobs import Program
from growshell.shell import Shell
from growshell_validators.agreement import alike, same_behaviour, same_value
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
_MOST_MATCHES = 12
_MOST_ORDERS = 6
_NEARLY = 0.8
_CLOSE = 1e-5
"""Programs for one job spell out a constant, such as the kilograms in a pound, to six digits or to more."""
_FACTORS = (0.01, 100)
"""One function takes a share as 7 and another as 0.07."""


class Match(NamedTuple):
    """A stored function that might do the job, and how a call of the spec would be passed to it."""

    stored: StoredFunction
    links: Mapping[str, str]
    """The spec's parameter for each of the stored function's."""
    constants: Mapping[str, Any]
    factors: Mapping[str, float] = {}
    """What the spec's argument is multiplied by, for a parameter that takes it on another scale."""

    @property
    def fixed(self) -> tuple[Parameter, ...]:
        return tuple(each for each in self.stored.signature.inputs if each.name in self.constants)

    def typed_constants(self) -> dict[str, object]:
        return bind(self.stored.signature._replace(parameters=self.fixed), self.constants)

    def arguments(self, of_the_spec: Mapping[str, Any]) -> dict[str, Any]:
        linked = {name: of_the_spec[source] for name, source in self.links.items() if source in of_the_spec}
        scaled = {name: round(linked[name] * factor, 12) for name, factor in self.factors.items()}
        return {**self.constants, **linked, **scaled}


def matches_by_type(shell: Shell, spec: Spec, functions: Sequence[StoredFunction]) -> list[Match]:
    """Every way in which the types allow the spec's call to go to one of the functions."""
    if len(spec.functions) > 1 or spec.keeps_data or spec.needs.hosts:
        return []
    mine, matches = spec.main.signature.inputs, []
    for stored in dict.fromkeys(functions):
        theirs = stored.signature.inputs
        required = sum(each.default is None for each in theirs)
        if not (required <= len(mine) <= len(theirs) and is_repeatable(shell, stored)):
            continue
        for order in islice(permutations(mine), _MOST_ORDERS):
            pairs = list(zip(theirs, order, strict=False))
            if all(_family(a) == _family(b) for a, b in pairs):
                matches.append(Match(stored, {a.name: b.name for a, b in pairs}, {}))
    return matches[:_MOST_MATCHES]


def match_by_value(stored: StoredFunction, theirs: Mapping[str, Any], mine: Mapping[str, Any]) -> Match | None:
    """Two calls for one request, linked by the values that they share. None if the spec's call has one more."""
    free, links, constants = dict(mine), {}, {}
    for name, value in theirs.items():
        source = next((each for each in free if free[each] == value), None)
        if source is None:
            constants[name] = value
        else:
            links[name] = source
            del free[source]
    factors = {}
    for (name, value), (source, own) in product(list(constants.items()), list(free.items())):
        factor = _factor_between(own, value)
        if factor and name in constants and source in free:
            links[name], factors[name] = source, factor
            del constants[name], free[source]
    match = Match(stored, links, constants, factors)
    if free or any(_family(each) in ("path", "rows") for each in match.fixed):
        return None
    try:
        match.typed_constants()
    except BadInput:  # the pick had made up a parameter, or given one a value that does not fit
        return None
    return match


def _factor_between(one: object, other: object) -> float | None:
    if not (isinstance(one, int | float) and isinstance(other, int | float)):
        return None
    return next((factor for factor in _FACTORS if same_value(float(one * factor), other)), None)


def _family(parameter: Parameter) -> str:
    wanted = parse_type(parameter.annotation)
    if wanted.is_path:
        return "path"
    if wanted.is_rows:
        return "rows"
    return "float" if wanted.kind == "int" else wanted.kind


def proved_match(shell: Shell, build: Build, matches: Sequence[Match]) -> Match | None:
    """The first that behaves as the build's candidates agree that the function should."""
    return next((match for match in matches if _is_proved(shell, build, match)), None)


def _is_proved(shell: Shell, build: Build, match: Match) -> bool:
    """They are compared on the build's inputs, on the stored function's, and on further ones derived from both."""
    matrix, signature = build.matrix, build.task.spec.main.signature
    modules = code_of(shell, match.stored.entry).modules
    program = Program("_adapter", "", {name: module.source for name, module in modules.items()})
    adapter = _adapter(signature, match)
    with matrix.trials(program) as run:
        (row,) = run([adapter], matrix.tests)
        backers = [place for place, cells in enumerate(matrix.cells) if _same_answer(build, row, cells)]
        vote = build.judge.witnesses.vote(matrix.real_cell(row))
        if fault_of(matrix.tests, row) or not backers or vote.opposed > vote.agreed:
            return False
        further = _further_tests(shell, signature, match, matrix.tests)
        whole_row = [*row, *run([adapter], further)[0]]
    least = _LEAST_INPUTS if further else _LEAST_INPUTS_WITH_FILES
    more = matrix.run([matrix.candidates[place] for place in backers], further)
    twins = []
    for place, cells in zip(backers, more, strict=True):
        if alike(whole_row, [*matrix.cells[place], *cells], least, _CLOSE):
            twins.append(place)
    if not twins:
        return False
    # The witnesses vouch for its answer to the request, and a twin for its doing the job on other input.
    if vote.is_clear and _is_telling(matrix.real_cell(row)):
        return True
    if build.search.rounds:
        return _wins_with_tests(shell, build, adapter, row, twins)
    # With no tests yet, most drafts must be its twins, and none may give another answer to the request.
    sound = [cells for cells in matrix.cells if not fault_of(matrix.tests, cells)]
    undisputed = vote.opposed <= 1 and all(_same_answer(build, row, cells) for cells in sound)
    return undisputed and len(twins) >= 2 and 2 * len(twins) > len(matrix.candidates)


def _is_telling(cell: Cell | None) -> bool:
    """Programs agree on a yes or a no by chance."""
    return cell is not None and not isinstance(cell.returned[0], bool)


def _wins_with_tests(shell: Shell, build: Build, adapter: str, row: Sequence[Cell], twins: Sequence[int]) -> bool:
    matrix, kind = build.matrix, build.judge.task.spec.result_kind
    verdict = judge([*matrix.candidates, adapter], matrix.tests, [*matrix.cells, row], kind)
    convincing = verdict.confidence >= shell.settings.confidence_threshold or build.search.standing.accepted
    if verdict.winner is None or not convincing:
        return False
    if verdict.winner in (*twins, len(matrix.candidates)):
        return True
    # Where a job leaves its edge cases open, the winner is one reading among several, and no reason for a duplicate.
    winning = matrix.cells[verdict.winner]
    like_the_winner = sum(alike(winning, cells, _LEAST_INPUTS_WITH_FILES) for cells in matrix.cells)
    as_good = sum(row[column].passed for column in verdict.surviving) >= _NEARLY * len(verdict.surviving)
    return len(twins) >= max(2, like_the_winner) and as_good and _same_answer(build, row, winning)


def _same_answer(build: Build, row: Sequence[Cell], other: Sequence[Cell]) -> bool:
    mine, theirs = build.matrix.real_cell(row), build.matrix.real_cell(other)
    return mine is None or theirs is None or same_behaviour(mine, theirs, _CLOSE)


def _adapter(signature: Signature, match: Match) -> str:
    """A module with the spec's function, which passes its call on to the stored one."""
    theirs = match.stored.signature
    values = {name: literal(value) for name, value in match.typed_constants().items()} | dict(match.links)
    values |= {name: f"{values[name]} * {factor}" for name, factor in match.factors.items()}
    passed = ", ".join(f"{name}={value}" for name, value in values.items())
    return mend_imports(
        f"import {match.stored.entry.name} as _stored\n\ndef {signature}:\n    return _stored.{theirs.name}({passed})\n"
    )


def _further_tests(shell: Shell, signature: Signature, match: Match, tests: Sequence[Test]) -> list[Test]:
    stored = []
    for theirs in inputs_of(shell.text(match.stored.entry.tests_path), match.stored.signature):
        mine = {match.links[name]: value for name, value in theirs.items() if name in match.links}
        if len(mine) == len(signature.inputs):
            stored.append(mine)
    stored = stored[:_DERIVED]
    derived = derive_inputs(signature, [*inputs_of(tests, signature), *stored], _DERIVED, seed=1)
    known = {test.source for test in tests}
    further = [call_test(signature, each, Origin.DERIVED) for each in (*stored, *derived)]
    return [test for test in further if test.source not in known]
