"""Which tests are stored with a winner, and which of those may go into git."""

from collections.abc import Sequence

from growshell.data_manager.state.private_tests import PrivateTests, Suite
from growshell.generator.attempt import Attempt
from growshell.generator.bench import Bench
from growshell.generator.building import FROM_REQUEST
from growshell.generator.reading import reads_clock
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, HttpRequest, Web
from growshell.runner.services.web.recordings import (
    REPLAY_FIXTURE,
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
from growshell_validators.testfile import extend_file, pytest_file

_ENOUGH_TESTS = 4
_RERUNS_OF_RANDOM_CODE = 20


def kept_suite(attempt: Attempt, bench: Bench, before: Suite) -> Suite:
    """`before`, with the tests that the winner survived and the replies that they need."""
    source, spec = attempt.candidates[attempt.verdict.ranking[0]], attempt.spec
    tests = _steady(attempt, bench, [attempt.tests[j] for j in attempt.verdict.surviving])
    public = [test for test in tests if test.sample != FROM_REQUEST and not test.given]
    if len(public) < _ENOUGH_TESTS or killed_share(bench.run, source, public) == 0:
        public += _steady(attempt, bench, _agreed(attempt)[:_ENOUGH_TESTS])
    private = [test for test in tests if test.sample == FROM_REQUEST and not test.given]

    def file(existing: str, chosen: Sequence[Test], preamble: str = "") -> str:
        functions, clock = functions_in(source), attempt.clock if reads_clock(source) else None
        if existing and chosen:
            return extend_file(existing, spec.name, functions, chosen, clock=clock, preamble=preamble)
        return pytest_file(spec.name, functions, chosen, clock=clock, preamble=preamble) if chosen else existing

    recordings = bench.recorder.recordings
    asked = _urls_asked_for(attempt, bench, public) if recordings else set()
    shareable = [recording for recording in recordings if recording.url in asked and not recording.used_secret]
    others = [recording for recording in recordings if recording not in shareable]
    return Suite(
        file(before.tests, public, REPLAY_FIXTURE if recordings else ""),
        dump_recordings([*_loaded(before.recordings), *shareable]).decode() if shareable else before.recordings,
        PrivateTests(
            file(before.private.tests, private),
            dump_recordings([*_loaded(before.private.recordings), *others]).decode()
            if others
            else before.private.recordings,
        ),
    )


def _loaded(recordings: str) -> Sequence[Recording]:
    return load_recordings(recordings.encode()) if recordings else []


def _agreed(attempt: Attempt) -> list[Test]:
    """Synthetic inputs on which most candidates give the winner's result, as assertions of that result."""
    if attempt.spec.result_kind in (ResultKind.RANDOM, ResultKind.OPEN):
        return []
    row = attempt.cells[attempt.verdict.ranking[0]]
    support = {
        j: sum(same_behaviour(row[j], other[j]) for other in attempt.cells)
        for j, test in enumerate(attempt.tests)
        if test.sample != FROM_REQUEST
        and j not in attempt.verdict.surviving
        and any(value is not None for value in row[j].returned)
    }
    best_first = sorted(support, key=lambda j: (attempt.tests[j].origin is Origin.DERIVED, -support[j]))
    return [test for j in best_first if support[j] > 1 and (test := pinned(attempt.tests[j], row[j]))]


def _steady(attempt: Attempt, bench: Bench, tests: Sequence[Test]) -> list[Test]:
    """Those that the winner passes again, and, if it is random, every time."""
    times = _RERUNS_OF_RANDOM_CODE if attempt.spec.result_kind is ResultKind.RANDOM else 1
    rows = bench.run([attempt.candidates[attempt.verdict.ranking[0]]] * times, tests) if tests else []
    return [test for j, test in enumerate(tests) if all(row[j].passed for row in rows)]


class _Tap:
    def __init__(self, web: Web) -> None:
        self._web = web
        self.urls: set[str] = set()

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        self.urls.add(essence(request).url)
        return self._web.send(request)


def _urls_asked_for(attempt: Attempt, bench: Bench, tests: Sequence[Test]) -> set[str]:
    tap = _Tap(bench.recorder)
    with bench.trials(attempt.order.program, tap) as run:
        run([attempt.candidates[attempt.verdict.ranking[0]]], tests)
    return tap.urls
