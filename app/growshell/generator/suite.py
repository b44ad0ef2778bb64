"""Which tests are stored with a winner, and which of those may go into git."""

from collections.abc import Sequence

from growshell.data_manager.phrasings.spans import spans
from growshell.data_manager.state.private_tests import PrivateTests, Suite
from growshell.generator.attempt import Attempt
from growshell.generator.fixtures import fixtures_for
from growshell.generator.matrix import Matrix
from growshell.generator.replies import reads_clock
from growshell.generator.task import PRIVATE, Task
from growshell.runner.arguments.written import is_written, leaves
from growshell.runner.sandbox.jobs import MODEL_METHOD, HttpFailure, HttpReply, HttpRequest, Web
from growshell.runner.services.web.recordings import (
    Recording,
    dump_recordings,
    essence,
    load_recordings,
)
from growshell_validators.agreement import same_behaviour
from growshell_validators.assertions import pinned
from growshell_validators.matrix import Origin, ResultKind, Test
from growshell_validators.mutation import killed_share
from growshell_validators.syntax import functions_in
from growshell_validators.testfile import extend_file

_ENOUGH_TESTS = 4
_RERUNS_OF_RANDOM_CODE = 20
_SHORTEST_PRIVATE_VALUE = 4
"""A shorter value, such as 68 or "kg", identifies nobody, and any test may hold it by chance."""


def kept_suite(attempt: Attempt, matrix: Matrix, before: Suite) -> Suite:
    """`before`, with the tests that the winner survived and the replies that they need."""
    assert attempt.best
    values = _values_of(attempt.task, attempt.best)
    survived = [attempt.tests[column] for column in attempt.verdict.surviving]
    tests = [test for test in _steady(attempt, matrix, survived) if not test.given]
    public = [test for test in tests if not _is_private(test, values)]
    private = [test for test in tests if _is_private(test, values)]
    if len(public) < _ENOUGH_TESTS or killed_share(matrix.run, attempt.best, public) == 0:
        agreed = [test for test in _agreed(attempt) if not _is_private(test, values)]
        public += _steady(attempt, matrix, agreed[:_ENOUGH_TESTS])

    recordings = matrix.recorder.recordings
    asked = _requests_of(attempt, matrix, public) if recordings else set()
    shareable = [each for each in recordings if each.request in asked and not each.used_secret]
    others = [each for each in recordings if each not in shareable]
    if attempt.spec.needs.model:  # most replies were for other candidates
        asked = _requests_of(attempt, matrix, private)
        others = [each for each in others if each.request.method != MODEL_METHOD or each.request in asked]
    return Suite(
        _with_tests(before.tests, public, attempt, fixtures_for(attempt.best, attempt.spec, recordings)),
        _with_recordings(before.recordings, shareable),
        PrivateTests(
            _with_tests(before.private.tests, private, attempt), _with_recordings(before.private.recordings, others)
        ),
    )


def _values_of(task: Task, source: str) -> list[object]:
    """The values of the request, but for those that the code itself has to name, such as a column."""
    values = list(leaves(dict(task.call.given))) if task.call else []
    for span in spans(task.request):
        values.append(span.text[1:-1] if span.kind == "quoted" else span.text)
    telling = [value for value in values if len(str(value).removesuffix(".0")) >= _SHORTEST_PRIVATE_VALUE]
    return [value for value in telling if not is_written(value, source)]


def _is_private(test: Test, values: Sequence[object]) -> bool:
    """Test writers copy the request's values, and arguments never enter git."""
    return test.sample == PRIVATE or any(is_written(value, test.source) for value in values)


def _with_tests(file: str, tests: Sequence[Test], attempt: Attempt, preamble: str = "") -> str:
    if not (tests and attempt.best):
        return file
    name, clock = attempt.spec.name, attempt.clock if reads_clock(attempt.best) else None
    file = file or f'"""Tests of {name}."""\n'
    return extend_file(file, name, functions_in(attempt.best), tests, clock=clock, preamble=preamble)


def _with_recordings(stored: str, recordings: Sequence[Recording]) -> str:
    if not recordings:
        return stored
    earlier = load_recordings(stored.encode()) if stored else []
    return dump_recordings([*earlier, *recordings]).decode()


def _agreed(attempt: Attempt) -> list[Test]:
    """Made-up inputs on which most candidates give the winner's result, as assertions of that result."""
    if not attempt.spec.is_exact or attempt.task.asks:
        return []
    row, ranked = attempt.cells[attempt.verdict.ranking[0]], []
    for column, (test, cell) in enumerate(zip(attempt.tests, row, strict=True)):
        support = sum(same_behaviour(cell, other[column]) for other in attempt.cells)
        has_result = any(value is not None for value in cell.returned)
        if support > 1 and has_result and column not in attempt.verdict.surviving:
            ranked.append((test.origin is Origin.DERIVED, -support, column))
    assertions = [pinned(attempt.tests[column], row[column]) for *_, column in sorted(ranked)]
    return [test for test in assertions if test]


def _steady(attempt: Attempt, matrix: Matrix, tests: Sequence[Test]) -> list[Test]:
    """Those that the winner passes again, and, if it is random, every time."""
    if not (tests and attempt.best):
        return []
    times = _RERUNS_OF_RANDOM_CODE if attempt.spec.result_kind is ResultKind.RANDOM else 1
    rows = matrix.run([attempt.best] * times, tests)
    return [test for column, test in enumerate(tests) if all(row[column].passed for row in rows)]


class _RequestLog:
    def __init__(self, web: Web) -> None:
        self._web = web
        self.requests: set[HttpRequest] = set()

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        self.requests.add(essence(request))
        return self._web.send(request)


def _requests_of(attempt: Attempt, matrix: Matrix, tests: Sequence[Test]) -> set[HttpRequest]:
    log = _RequestLog(matrix.recorder)
    with matrix.trials(attempt.task.program, log) as run:
        run([attempt.best or ""], tests)
    return log.requests
