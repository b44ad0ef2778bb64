"""What the user can do with a build that was declined."""

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.private_tests import Suite
from growshell.evolution.build import run_best
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.generator.attempt import Attempt
from growshell.leader.requests import ask
from growshell.outcome import Outcome
from growshell.runner.call import Call
from growshell.runner.pending import perform_or_hold
from growshell.runner.record import recorded
from growshell.runner.stored_tests import stored_suite
from growshell.shell import Shell
from growshell_validators.testfile import extend_file


def with_example(shell: Shell, attempt: Attempt, example: str, conversation: str) -> Outcome:
    shell.conversation = conversation
    return ask(shell, f"{attempt.task.request}\nFor example: {example}")


def with_edit(shell: Shell, attempt: Attempt, source: str) -> Outcome:
    """Take the user's edit of a candidate through the gate, held to their examples, and run it."""
    task, spec = attempt.task, attempt.spec

    def work() -> Outcome:
        current = shell.index.get(spec.name) if task.current else None
        suite = stored_suite(shell, current) if current else Suite()
        private = suite.private
        if task.examples:
            private = private._replace(tests=extend_file(private.tests, spec.name, [spec.main.name], task.examples))
        evidence = Evidence("", "edited", f"{spec.main.signature}: {spec.main.description}", spec.result_kind)
        base = base_of(shell, spec.name) if current else ""
        version = Version(
            spec.name, spec.topic, source, suite.tests, evidence, base, suite.recordings, private, task.grant
        )
        submit(shell, Proposal((version,), f"{'Revise' if current else 'Add'} {spec.name}", task.request))
        if task.call is None:
            return Outcome("built", spec.name)
        return perform_or_hold(shell, Call(spec.name, spec.main.name, task.call.given))._replace(route="built")

    return recorded(shell, task.request, work)


def run_once(shell: Shell, attempt: Attempt) -> Outcome:
    """Run the best candidate in the sandbox without storing it."""

    def work() -> Outcome:
        outcome = run_best(shell, attempt)
        note = "Unverified: this is the result of a candidate that was declined. Nothing was stored."
        return outcome._replace(route="declined", confidence=attempt.verdict.confidence, notes=(note, *outcome.notes))

    return recorded(shell, attempt.task.request, work)
