"""Serving a job that no stored function is known to do."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from growshell.errors import BadInput, Declined
from growshell.evolution.build import order_for, proposal_for
from growshell.gate.proposal import base_of
from growshell.gate.submit import submit
from growshell.generator.attempt import Attempt
from growshell.generator.bench import Bench
from growshell.generator.building import Build
from growshell.generator.spec import Order
from growshell.leader.grounding import with_data
from growshell.leader.placing import placed, records_in_words
from growshell.leader.proof import Rival, proved
from growshell.leader.request import Request
from growshell.leader.reusing import completed, may_do, reuse, run_and_remember
from growshell.leader.routing import Stored
from growshell.leader.understanding import Job
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import missing
from growshell.runner.call import Call, typed_arguments
from growshell.shell import Shell

_DRAFTS = 3
_ONE_AT_A_TIME = threading.Lock()
"""The steps of a plan take turns to build, since a front shows one matrix."""


def build(shell: Shell, request: Request, job: Job, rivals: Sequence[Rival], offered: Sequence[Stored]) -> Outcome:
    """Build and run a capability, unless a stored function proves to behave as the new one would."""
    if not (job.examples and missing(job.spec.signature, job.arguments)):
        arguments, request = completed(shell, job.spec.signature, job.arguments, request)
        job = replace(job, arguments=arguments)
    order = _order(shell, request, job, offered)
    base = base_of(shell, order.spec.name)
    # Where no rival is likely, drafts would only add a round trip to the build.
    likely = [rival for rival in rivals if may_do(rival.stored, job) and not job.spec.takes_paths]
    with _ONE_AT_A_TIME, Bench(shell, order) as bench:
        found = _contest(shell, Build(shell, order, bench), rivals, likely)
        if isinstance(found, Attempt) and found.accepted:
            submit(shell, proposal_for(shell, found, bench, base))
    return (
        reuse(shell, request, found.pick(job.arguments))
        if isinstance(found, Rival)
        else concluded(shell, request, found, job.arguments)
    )


def concluded(shell: Shell, request: Request, attempt: Attempt, arguments: dict[str, Any]) -> Outcome:
    """The request's result from a build that was accepted, or else the decline."""
    spec = attempt.spec
    if not attempt.accepted:
        error = Declined(
            f"Not sure enough, so nothing was stored. {attempt.tried} An example in the request may settle it."
        )
        return Outcome("declined", confidence=attempt.verdict.confidence, error=error, attempt=attempt)
    if attempt.order.arguments is None:
        return Outcome(
            "built", spec.name, confidence=attempt.verdict.confidence, notes=(f"Use it: growshell run {spec.name}",)
        )
    return run_and_remember(shell, request, Call(spec.name, spec.signature.name, arguments))._replace(route="built")


def _contest(shell: Shell, build: Build, rivals: Sequence[Rival], likely: Sequence[Rival]) -> Rival | Attempt:
    if likely:
        shell.status(f"Checking that {likely[0].stored.entry.name} does this job")
        build.draft(_DRAFTS)
        if rival := proved(shell, build, rivals):
            return rival
    attempt = build.next_round()
    if rival := proved(shell, build, rivals):
        return rival
    attempt = build.finish(attempt)
    return (build.rounds > 1 and proved(shell, build, rivals)) or attempt


def _order(shell: Shell, request: Request, job: Job, offered: Sequence[Stored]) -> Order:
    spec, given = placed(shell, request.text, job.spec, offered), with_data(job.arguments, request)
    try:
        arguments = typed_arguments(shell, spec.signature, given, request.words)
    except BadInput:
        if not job.examples:
            raise
        arguments = None
    order = order_for(shell, spec, request.text, given, arguments)
    stored = records_in_words(shell, [spec.name])
    passed_on = frozenset(name for name, value in job.arguments.items() if given[name] != value)
    return replace(
        order,
        passed_on=passed_on,
        examples=job.examples,
        needs_sample=job.needs_sample,
        background=(*order.background, *stored),
    )
