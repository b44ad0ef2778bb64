"""From a spec to a proposal."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.gate.proposal import Proposal, Version
from growshell.generator.attempt import Attempt
from growshell.generator.bench import Bench
from growshell.generator.keeping import kept_suite
from growshell.generator.spec import Order, Spec
from growshell.runner.access import Code, Module, code_of, obtain, program_of
from growshell.runner.stored_tests import stored_suite
from growshell.shell import Shell


def code_for(shell: Shell, spec: Spec, source: str = "") -> Code:
    """The code that a candidate for `spec` would run with."""
    current = shell.index.get(spec.name)
    entry = Entry(
        spec.name, spec.topic, dependencies=(*spec.uses, *(current.dependencies if current else ())), needs=spec.needs
    )
    return code_of(shell, entry, {spec.name: Module(entry, source)})


def order_for(
    shell: Shell, spec: Spec, request: str, given: Mapping[str, Any], arguments: Mapping[str, object] | None
) -> Order:
    """An order with the grants that its validation needs. If the spec's name exists, it changes that capability."""
    current = shell.index.get(spec.name)
    held = Grant()
    if current:
        spec = replace(
            spec,
            topic=current.topic,
            needs=type(spec.needs)(
                *(tuple(sorted({*old, *new})) for old, new in zip(current.needs, spec.needs, strict=True))
            ),
        )
        held = shell.grants.valid(spec.name, code_of(shell, current).digests)
    code = code_for(shell, spec)
    grant = obtain(shell, spec.name, code.needs, held, request)
    offered = tuple(
        f"You may call: from {name} import {function.signature}  # {function.description}"
        for name in spec.uses
        for function in code.modules[name].entry.public
    )
    source = shell.source(current) if current else ""
    return Order(
        spec, request, given, arguments, program_of(shell, code, grant), grant, background=offered, current=source
    )


def proposal_for(shell: Shell, attempt: Attempt, bench: Bench, base: str) -> Proposal:
    """The winner of an accepted build. `base` is what `base_of` gave before the build began."""
    spec, verdict = attempt.spec, attempt.verdict
    current = shell.index.get(spec.name) if base else None
    suite = kept_suite(attempt, bench, stored_suite(shell, current) if current else Suite())
    asserting = [j for j, test in enumerate(attempt.tests) if test.asserts]
    evidence = Evidence(
        digest="",
        source="revised" if current else "built",
        description=f"{spec.signature}: {spec.description}",
        result_kind=spec.result_kind,
        model=shell.model.name,
        confidence=round(verdict.confidence, 3),
        matrix=tuple("".join(str(int(row[j].passed)) for j in asserting) for row in attempt.cells),
        winner=verdict.winner,
        thrown_out=len(verdict.thrown_out),
    )
    source = attempt.candidates[verdict.ranking[0]]
    version = Version(
        spec.name, spec.topic, source, suite.tests, evidence, base, suite.recordings, suite.private, attempt.order.grant
    )
    summary = f"Revise {spec.name}: {spec.signature.name}" if current else f"Add {spec.name}"
    return Proposal((version,), summary, attempt.order.request)
