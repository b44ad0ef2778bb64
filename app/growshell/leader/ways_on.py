"""What the user can do with a build that was declined."""

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.state.private_tests import PrivateTests, Suite
from growshell.errors import BadInput
from growshell.evolution.build import code_for
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.generator.attempt import Attempt
from growshell.leader.requests import ask, recorded
from growshell.outcome import Outcome
from growshell.runner.call import Call, execute
from growshell.runner.pending import perform_or_hold
from growshell.runner.stored_tests import stored_suite
from growshell.shell import Shell
from growshell_validators.testfile import extend_file


def with_example(shell: Shell, attempt: Attempt, example: str, conversation: str | None = None) -> Outcome:
    return ask(shell, f"{attempt.order.request}\nFor example: {example}", conversation)


def with_edit(shell: Shell, attempt: Attempt, source: str) -> Outcome:
    """Take the user's edit of a candidate through the gate, held to their examples, and run it."""
    order, spec = attempt.order, attempt.spec

    def work() -> Outcome:
        current = shell.index.get(spec.name) if order.current else None
        suite = stored_suite(shell, current) if current else Suite()
        tests = (
            extend_file(suite.private.tests, spec.name, [spec.signature.name], order.examples)
            if order.examples
            else suite.private.tests
        )
        evidence = Evidence("", "edited", f"{spec.signature}: {spec.description}", spec.result_kind)
        base = base_of(shell, spec.name) if current else ""
        private = PrivateTests(tests, suite.private.recordings)
        version = Version(
            spec.name, spec.topic, source, suite.tests, evidence, base, suite.recordings, private, order.grant
        )
        submit(shell, Proposal((version,), f"{'Revise' if current else 'Add'} {spec.name}", order.request))
        return perform_or_hold(shell, _call(attempt))._replace(route="built")

    return recorded(shell, order.request, None, work)


def run_once(shell: Shell, attempt: Attempt) -> Outcome:
    """Run the best candidate in the sandbox without storing it."""
    order, spec = attempt.order, attempt.spec

    def work() -> Outcome:
        if attempt.best is None or order.arguments is None:
            raise BadInput("There is no candidate that could be run.")
        outcome = execute(
            shell,
            code_for(shell, spec, attempt.best),
            order.grant,
            spec.signature,
            _call(attempt),
            dict(order.arguments),
        )
        note = "Unverified: this is the result of a candidate that was declined. Nothing was stored."
        return outcome._replace(route="declined", confidence=attempt.verdict.confidence, notes=(note, *outcome.notes))

    return recorded(shell, order.request, None, work)


def _call(attempt: Attempt) -> Call:
    return Call(attempt.spec.name, attempt.spec.signature.name, attempt.order.given)
