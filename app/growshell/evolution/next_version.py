"""The next version of a stored capability, from a build. Revisions, corrections and repairs all come this way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.evidence import Evidence, read_evidence
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.errors import BadInput, Declined, Rejected
from growshell.evolution.build import code_for, order_for, proposal_for
from growshell.evolution.contenders import differs, reasons_to_leave
from growshell.evolution.hand_edits import carried_over, handwritten, lost
from growshell.evolution.migrate import with_migration
from growshell.gate.checks import examine_importers
from growshell.gate.merge import merged_tests
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.generator.attempt import Attempt
from growshell.generator.bench import Bench
from growshell.generator.building import FROM_REQUEST, Build
from growshell.generator.content import columns_in_words
from growshell.generator.spec import Order, Spec
from growshell.models.interface import Reply
from growshell.runner.access import code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.data import read_data, rows_of
from growshell.runner.stored_tests import failed, halves, run_tests, stored_suite
from growshell.shell import Shell
from growshell_validators.matrix import Cell, ResultKind, Test
from growshell_validators.signature import Signature
from growshell_validators.testfile import test_sources, without_tests


class Unsure(Declined):
    """No candidate for a change was convincing."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(f"Not sure enough, so {attempt.spec.name} is unchanged. {attempt.tried}")
        self.attempt = attempt


class Task(NamedTuple):
    """One function to write again."""

    order: Order
    probes: tuple[Test, ...] = ()
    """Further inputs on which candidates are compared."""
    private_values: Collection[str] = ()
    """A generated test that holds one of these stays out of git."""


class Reworked(NamedTuple):
    version: Version
    cautions: tuple[str, ...]
    shown: bool
    """Whether any test or input showed that it behaves differently."""
    overturned: int
    """How many stored public tests it fails."""


def changeable(shell: Shell, name: str) -> Entry:
    entry = shell.entry(name)
    refuse_if_frozen(shell.home, entry.name)
    if entry.problem or not entry.public:
        problem = entry.problem or "it has no public function"
        raise BadInput(f"{entry.name} cannot be read: {problem}. Mend {shell.library.root / entry.path} first.")
    return entry


def order_to_change(
    shell: Shell,
    entry: Entry,
    signature: Signature,
    description: str,
    told: Sequence[str],
    *,
    request: str = "",
    given: Mapping[str, Any] = {},
    arguments: Mapping[str, object] | None = None,
    needs: Needs | None = None,
) -> Order:
    """Every prompt is `told` what is to change, so that may hold nothing private that is not guarded."""
    evidence = read_evidence(shell.library, entry)
    kind = next((each for each in ResultKind if evidence and each == evidence.result_kind), ResultKind.EXACT)
    spec = Spec(entry.name, entry.topic, signature, description, kind, needs or Needs())
    order = order_for(shell, spec, request or description, given, arguments)
    rows = rows_of(read_data(shell.home, entry.name)) if spec.keeps_data else []
    fields = [{field: value for field, value in row.items() if field not in ("_id", "_table")} for row in rows]
    stored = [f"Its stored records have the fields {columns_in_words(fields)}."] if rows else []
    takes_rows = any(parse_type(parameter.annotation).is_rows for parameter in signature.inputs)
    cells = ["In a table, a blank cell is None."] * takes_rows
    return replace(order, background=(*order.background, *stored, *cells, *told))


def rework(shell: Shell, entry: Entry, tasks: Sequence[Task]) -> Reworked:
    """Build the tasks in turn, each on the source that the one before it left. Raises Unsure if one fails."""
    base, stored, by_hand = base_of(shell, entry.name), stored_suite(shell, entry), handwritten(shell, entry)
    if tasks[0].order.current != shell.source(entry):
        raise Rejected(f"{entry.name} changed just now. Try again.")
    version: Version | None = None
    shown = False
    for task in tasks:
        order = replace(task.order, current=version.source) if version else task.order
        if own := [line for line in by_hand if not line.startswith(("#", '"""'))][:10]:
            order = replace(order, background=(*order.background, f"Keep the user's own lines: {' ; '.join(own)}"))
        if task is tasks[-1]:
            order = _held_to_importers(shell, order, base)
        with Bench(shell, order) as bench:
            build = _Rework(shell, task._replace(order=order), bench, stored, by_hand)
            attempt = build.finish(build.next_round())
            if not attempt.accepted:
                raise Unsure(attempt)
            (made,) = proposal_for(shell, attempt, bench, base).versions
        shown |= build.shows_a_change(attempt)
        version = _after(version, replace(made, source=build.finished(made.source)), stored)
    assert version
    return _concluded(shell, entry, version, stored, by_hand, shown)


class _Rework(Build):
    """A build whose candidates are also measured against the module as it is."""

    def __init__(self, shell: Shell, task: Task, bench: Bench, stored: Suite, by_hand: Sequence[str]) -> None:
        super().__init__(shell, task.order, bench)
        self._task, self._stored, self._by_hand = task, stored, by_hand
        self._broken: dict[str, set[str]] = {}
        self._current_row: list[Cell] = []
        self._is_exact = task.order.spec.result_kind in (ResultKind.EXACT, ResultKind.CLOCK)
        bench.add_tests([replace(probe, sample=FROM_REQUEST) for probe in task.probes])

    def finished(self, source: str) -> str:
        return carried_over(self.order.current, source, self.order.spec.signature.name, self._by_hand)

    def shows_a_change(self, attempt: Attempt) -> bool:
        best = attempt.verdict.ranking[:1]
        return any(differs(self._current_row, attempt.cells[i], self._is_exact) for i in best)

    def _settled(self, attempt: Attempt) -> bool:
        """A winner that nothing tells from the stored code gets a second round to be beaten in."""
        may_stop = self.shows_a_change(attempt) or self.rounds >= min(2, self.shell.settings.rounds)
        return may_stop and super()._settled(attempt)

    def _take_tests(self, reply: Reply) -> None:
        super()._take_tests(reply)
        self.bench.tests[:] = [
            replace(test, sample=FROM_REQUEST) if held_in(test.source, self._task.private_values) else test
            for test in self.bench.tests
        ]

    def _failure(self, test: Test, cell: Cell) -> str:
        """What went wrong on the user's content may quote that content."""
        if test.given and self.shell.model.remote:
            kind = cell.error.partition(":")[0][:40] if cell.crashed else "a wrong result"
            return f"On the real input it fails with {kind}"
        return super()._failure(test, cell)

    def _judged(self) -> Attempt:
        bench = self.bench
        bench.fill()
        self._current_row += bench.run([self.order.current], bench.tests[len(self._current_row) :])[0]
        self.shell.status("Running the stored tests on the candidates")
        broken = [self._broken_by(source) for source in bench.candidates]
        reasons = reasons_to_leave(bench.tests, self._current_row, bench.cells, broken, self._is_exact)
        for i in reversed([i for i, reason in enumerate(reasons) if reason]):
            del bench.candidates[i], bench.cells[i], bench.numbers[i]
            bench.refused.append(reasons[i])
        return super()._judged()

    def _broken_by(self, source: str) -> set[str]:
        if source not in self._broken:
            public, private = _failing(self.shell, self.order.spec, self.order.grant, source, self._stored)
            lines = [f"your line `{line}`" for line in lost(self._by_hand, self.finished(source))]
            self._broken[source] = {*public, *(f"your {name}" for name in private), *lines}
        return self._broken[source]


def held_in(text: str, values: Collection[str]) -> list[str]:
    return [value for value in values if value.casefold() in text.casefold()]


def _failing(shell: Shell, spec: Spec, grant: Grant, source: str, suite: Suite) -> list[dict[str, str]]:
    """The public tests that `source` fails, and the private ones."""
    return [failed(run_tests(shell, code_for(shell, spec, source), grant, half)) for half in halves(suite)]


def _held_to_importers(shell: Shell, order: Order, base: str) -> Order:
    spec = order.spec
    if not shell.index.importers(spec.name):
        return order

    def objection(source: str) -> str:
        version = Version(spec.name, spec.topic, source, "", Evidence("", ""), base)
        try:
            examine_importers(shell, Proposal((version,), ""))
        except Rejected as error:
            return " ".join(str(error).split())[:400]
        return order.objection(source)

    return replace(order, objection=objection)


def _after(earlier: Version | None, version: Version, stored: Suite) -> Version:
    """`version`, with the tests and the doubts of the task before it."""
    if earlier is None:
        return version
    private = merged_tests(stored.private.tests, earlier.private.tests, version.private.tests)
    return replace(
        version,
        tests=merged_tests(stored.tests, earlier.tests, version.tests),
        private=version.private._replace(tests=private),
        evidence=min(earlier.evidence, version.evidence, key=lambda evidence: evidence.confidence or 0),
    )


def _concluded(
    shell: Shell, entry: Entry, version: Version, stored: Suite, by_hand: Sequence[str], shown: bool
) -> Reworked:
    """The public tests that it fails are taken out here. The gate finds the stored ones among them again, and asks."""
    code = code_of(shell, version.module.entry, {entry.name: version.module})
    suite = halves(Suite(version.tests, version.recordings, version.private))[0]
    failing = failed(run_tests(shell, code, version.grant, suite))
    version, cautions = with_migration(shell, entry, replace(version, tests=without_tests(version.tests, failing)))
    if lines := lost(by_hand, version.source):
        cautions += (f"It changes what you wrote by hand: {' ; '.join(lines)[:300]}",)
    return Reworked(version, cautions, shown, len(failing.keys() & test_sources(stored.tests).keys()))
