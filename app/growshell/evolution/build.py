"""From a spec to the task of building it, and from the winner to a proposal."""

from dataclasses import replace

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.errors import BadInput
from growshell.gate.proposal import Proposal, Version
from growshell.generator.attempt import Attempt
from growshell.generator.inputs import records_in_words
from growshell.generator.matrix import Matrix
from growshell.generator.spec import Spec
from growshell.generator.suite import kept_suite
from growshell.generator.task import RealCall, Task
from growshell.outcome import Outcome
from growshell.runner.access import Code, Module, code_of, obtain, program_of
from growshell.runner.call import Call, execute
from growshell.runner.data import read_data
from growshell.runner.stored_tests import stored_suite
from growshell.runner.tables.learning import real_needs
from growshell.shell import Shell
from growshell_validators.matrix import ResultKind


def code_for(shell: Shell, spec: Spec, source: str = "") -> Code:
    """The code that a candidate for `spec` would run with."""
    current = shell.index.get(spec.name)
    imports = (*spec.uses, *current.dependencies) if current else spec.uses
    entry = Entry(spec.name, spec.topic, dependencies=imports, needs=spec.needs)
    return code_of(shell, entry, {spec.name: Module(entry, source)})


def task_for(shell: Shell, spec: Spec, request: str, call: RealCall | None = None) -> Task:
    """A task with the grants that its validation needs. If the spec's name exists, it changes that capability."""
    current, held, notes = shell.index.get(spec.name), Grant(), []
    if spec.uses_model:
        spec = replace(spec, needs=spec.needs._replace(model=True), result_kind=ResultKind.OPEN)
    if current:
        spec = replace(spec, topic=current.topic, needs=current.needs.plus(spec.needs))
        held = shell.grants.valid(spec.name, code_of(shell, current).digests)
        data = read_data(shell.home, spec.name)
        call = call and replace(call, data=data)
        notes += records_in_words(data)
    code = code_for(shell, spec)
    grant = obtain(shell, spec.name, code.needs, held, request)
    for name in spec.uses:
        for function in code.modules[name].entry.public:
            notes.append(f"You may call: from {name} import {function.signature}  # {function.description}")
    source = shell.source(current) if current else ""
    return Task(spec, request, program_of(shell, code, grant), grant, call, notes=tuple(notes), current=source)


def version_for(shell: Shell, attempt: Attempt, matrix: Matrix, base: str, before: Suite | None = None) -> Version:
    """The winner of an accepted build. `base` is what `base_of` gave before the build began.

    Its tests are added to the stored ones, or else to `before`.
    """
    spec, verdict = attempt.spec, attempt.verdict
    current = shell.index.get(spec.name) if base else None
    suite = kept_suite(attempt, matrix, stored_suite(shell, current) if current else before or Suite())
    asserting = [column for column, test in enumerate(attempt.tests) if test.asserts]
    evidence = Evidence(
        digest="",
        source="revised" if current else "built",
        description="\n".join(f"{function.signature}: {function.description}" for function in spec.functions),
        result_kind=spec.result_kind,
        model=shell.model.name,
        confidence=round(verdict.confidence, 3),
        matrix=tuple("".join(str(int(row[column].passed)) for column in asserting) for row in attempt.cells),
        winner=verdict.winner,
        thrown_out=len(verdict.thrown_out),
    )
    source = attempt.candidates[verdict.ranking[0]]
    if call := attempt.task.call:
        evidence = evidence._replace(columns=real_needs(source, spec.main.signature, call.arguments))
    return Version(
        spec.name, spec.topic, source, suite.tests, evidence, base, suite.recordings, suite.private, attempt.task.grant
    )


def proposal_for(shell: Shell, attempt: Attempt, matrix: Matrix, base: str) -> Proposal:
    spec = attempt.spec
    summary = revision_summary(spec) if base else f"Add {spec.name}"
    return Proposal((version_for(shell, attempt, matrix, base),), summary, attempt.task.request)


def revision_summary(spec: Spec) -> str:
    functions = ", ".join(function.name for function in spec.functions)
    return f"Revise {spec.name}" if functions == spec.name else f"Revise {spec.name}: {functions}"


def run_best(shell: Shell, attempt: Attempt) -> Outcome:
    """Make the request's call on the best candidate, without storing it."""
    task, spec = attempt.task, attempt.spec
    if attempt.best is None or task.call is None:
        raise BadInput("There is no candidate that could be run.")
    code, call = code_for(shell, spec, attempt.best), Call(spec.name, spec.main.name, task.call.given)
    return execute(shell, code, task.grant, spec.main.signature, call, dict(task.call.arguments))
