"""The guest's side of a pytest run."""

import os
from collections.abc import Callable

import pytest

from growshell.runner.sandbox.guest.channel import Channel
from growshell.runner.sandbox.protocol import Code, SuiteTask

MESSAGE_CHARACTERS = 2000


def run_pytest(code: Code, task: SuiteTask, channel: Channel) -> None:
    if task.watched:
        from growshell.runner.sandbox.guest.columns import CallWatcher

        CallWatcher(channel, code.sources).install(code.name, task.watched)
    if code.may_sleep:
        from growshell.runner.sandbox.guest.clock import jump_over_sleeps

        jump_over_sleeps()
    here, temporary = os.getcwd(), os.environ["TMPDIR"]
    options = [
        *("-c", os.devnull, f"--rootdir={here}", f"--confcutdir={here}", f"--basetemp={temporary}/pytest"),
        *(
            "--disable-plugin-autoload",
            "--continue-on-collection-errors",
            "--capture=no",
            "--tb=short",
            "-q",
            "-W",
            "ignore",
        ),
        *(f"-pno:{plugin}" for plugin in ("cacheprovider", "faulthandler", "debugging", "junitxml", "pastebin")),
    ]
    status = pytest.main(
        [*options, task.file, *filter(None, [task.folder])], plugins=[_Reporter(channel), _Fixtures(channel)]
    )
    if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise RuntimeError(f"pytest could not run the file ({pytest.ExitCode(status).name.lower()})")


class _Fixtures:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    @pytest.fixture
    def growshell_model(self) -> Callable[[str], str]:
        """A stored file has a `model` of its own, for plain pytest, which defers to this."""
        return self._channel.model

    @pytest.fixture
    def model(self) -> Callable[[str], str]:
        return self._channel.model


class _Reporter:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._parameters = ""

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        parameters = getattr(getattr(item, "callspec", None), "params", None)
        self._parameters = f"\nIts parameters: {parameters!r:.{MESSAGE_CHARACTERS}}" if parameters else ""

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._channel.report("uncollected", report.outcome, _message(report), report.nodeid)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._channel.report("collected", [_name(item.nodeid) for item in session.items])
        self._channel.tell("laps", len(session.items))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._channel.tell("lap")
        self._channel.report("began", _name(nodeid))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self._channel.report(report.outcome, _message(report) + (self._parameters if report.failed else ""))

    def pytest_runtest_logfinish(self) -> None:
        self._channel.report("ended")


def _name(nodeid: str) -> str:
    """A test in the folder is named with its file."""
    file, _, name = nodeid.partition("::")
    return nodeid if "/" in file else name


def _message(report: pytest.CollectReport | pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    explanation = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
    return ("\n".join(explanation) or report.longreprtext)[:MESSAGE_CHARACTERS]
