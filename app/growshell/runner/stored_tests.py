"""Running a capability's stored tests, public and private, in the sandbox."""

from collections.abc import Sequence

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import PrivateTests, Suite, read_private_tests
from growshell.runner.access import Code, program_of
from growshell.runner.sandbox.jobs import Web
from growshell.runner.sandbox.suites import TestOutcome, run_suite
from growshell.shell import Shell


def stored_suite(shell: Shell, entry: Entry) -> Suite:
    return Suite(
        shell.text(entry.tests_path), shell.text(entry.recordings_path), read_private_tests(shell.home, entry.name)
    )


def replay_of(code: Code, suite: Suite) -> Web | None:
    if not (code.uses_web or code.needs.model):
        return None
    from growshell.runner.services.web.recordings import Replay, load_recordings

    stored = (suite.recordings, suite.private.recordings)
    return Replay([recording for text in stored if text for recording in load_recordings(text.encode())])


def run_tests(shell: Shell, code: Code, grant: Grant, suite: Suite, web: Web | None = None) -> list[TestOutcome]:
    """Offline, on the suite's recordings, unless `web` is given."""
    web = web or replay_of(code, suite)
    program = program_of(shell, code, grant)
    return [
        outcome
        for tests in (suite.tests, suite.private.tests)
        if tests.strip()
        for outcome in run_suite(shell.home, shell.settings, program, tests, shell.front.cancel, web=web)
    ]


def halves(suite: Suite) -> tuple[Suite, Suite]:
    """The public tests and the private ones apart, each with all the recordings. Their names may be the same."""
    return suite._replace(private=PrivateTests("", suite.private.recordings)), suite._replace(tests="")


def failed(outcomes: Sequence[TestOutcome]) -> dict[str, str]:
    """Why each test function failed. A file that cannot be loaded fails under its own name."""
    return {outcome.name.partition("[")[0]: outcome.message for outcome in outcomes if outcome.status == "failed"}


def failures(outcomes: Sequence[TestOutcome]) -> list[str]:
    return [f"{outcome.name}: {outcome.message}" for outcome in outcomes if outcome.status == "failed"]


def tally(outcomes: Sequence[TestOutcome]) -> str:
    statuses = [outcome.status for outcome in outcomes]
    return ", ".join(f"{statuses.count(status)} {status}" for status in sorted(set(statuses))) or "no tests"
