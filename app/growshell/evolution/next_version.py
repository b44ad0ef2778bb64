"""The next version of a stored capability, from a build. Revisions, corrections and repairs all come this way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.evidence import Evidence, read_evidence
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.data_manager.state.private_tests import Suite
from growshell.errors import BadInput, Declined, Rejected
from growshell.evolution.build import code_for, task_for, version_for
from growshell.evolution.contenders import differs, reasons_to_leave
from growshell.evolution.hand_edits import carried_over, handwritten, lost
from growshell.evolution.migrate import with_migration
from growshell.gate.checks import examine_importers
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.generator.attempt import Attempt
from growshell.generator.build import Build
from growshell.generator.cross_validation import CrossValidation
from growshell.generator.matrix import Matrix
from growshell.generator.proposer import SpecProposer
from growshell.generator.search import Standing
from growshell.generator.spec import FunctionSpec, Spec
from growshell.generator.task import PRIVATE, RealCall, Task
from growshell.runner.access import code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.stored_tests import failed, halves, run_tests, stored_suite
from growshell.shell import Shell
from growshell_validators.matrix import Cell, ResultKind, Test
from growshell_validators.testfile import test_sources, without_tests

_MOST_OWN_LINES_SHOWN = 10


class Unchanged(Declined):
    """No candidate for a change was convincing."""

    def __init__(self, tried: Attempt) -> None:
        super().__init__(f"Not sure enough, so {tried.spec.name} is unchanged. {tried.tried}")
        self.tried = tried


class NextVersion(NamedTuple):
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
        raise BadInput(f"{entry.name} cannot be read: {problem}. Mend {shell.library.root / entry.location} first.")
    return entry


def present_version(shell: Shell, entry: Entry) -> Version:
    """The capability as it is, for a change that needs no build."""
    evidence = read_evidence(shell.library, entry)
    if evidence is None or evidence.digest != entry.digest:
        evidence = Evidence("", "edited")
    tests, recordings, private = stored_suite(shell, entry)
    grant = shell.grants.valid(entry.name, code_of(shell, entry).digests)._replace(sends_to=(), changes_in=())
    base = base_of(shell, entry.name)
    return Version(entry.name, entry.topic, shell.source(entry), tests, evidence, base, recordings, private, grant)


def task_to_change(
    shell: Shell,
    entry: Entry,
    functions: Sequence[FunctionSpec],
    told: Sequence[str],
    *,
    request: str = "",
    call: RealCall | None = None,
    needs: Needs | None = None,
) -> Task:
    """Every prompt is `told` what is to change, so that may hold none of the user's content."""
    if entry.is_package:
        raise BadInput(f"{entry.name} is a package. Say what should change: growshell revise {entry.name} WISH")
    evidence = read_evidence(shell.library, entry)
    kind = next((each for each in ResultKind if evidence and each == evidence.result_kind), ResultKind.EXACT)
    spec = Spec(entry.name, entry.topic, tuple(functions), result_kind=kind, needs=needs or Needs())
    task = task_for(shell, spec, request or spec.main.description, call)
    notes = [*task.notes, *told]
    if any(parse_type(each.annotation).is_rows for signature in spec.signatures for each in signature.inputs):
        notes.append("In a table, a blank cell is None.")
    return replace(task, notes=tuple(notes))


def next_version(shell: Shell, entry: Entry, task: Task, probes: Sequence[Test] = ()) -> NextVersion:
    """`probes` are further inputs on which candidates are compared. Raises Unchanged if no candidate will do."""
    base, stored, by_hand = base_of(shell, entry.name), stored_suite(shell, entry), handwritten(shell, entry)
    if task.current != shell.source(entry):
        raise Rejected(f"{entry.name} changed just now. Try again.")
    own_lines = [line for line in by_hand if not line.startswith(("#", '"""'))][:_MOST_OWN_LINES_SHOWN]
    if own_lines:
        task = replace(task, notes=(*task.notes, f"Keep the user's own lines: {' ; '.join(own_lines)}"))
    if shell.index.importers(entry.name):
        task = replace(task, constraints=(*task.constraints, partial(_importers_broken, shell, task.spec, base)))
    with Build(shell, task, partial(_AgainstCurrent, stored=stored, by_hand=by_hand)) as build:
        judge = build.judge
        assert isinstance(judge, _AgainstCurrent)
        build.matrix.add_tests([replace(probe, sample=PRIVATE) for probe in probes])
        attempt = build.finish()
        if not attempt.accepted:
            raise Unchanged(attempt)
        version = version_for(shell, attempt, build.matrix, base)
    version = replace(version, source=judge.with_hand_edits(version.source))

    # The public tests that it fails are taken out here. The gate finds the stored ones among them again, and asks.
    code = code_of(shell, version.module.entry, {entry.name: version.module})
    public, _ = halves(Suite(version.tests, version.recordings, version.private))
    failing = failed(run_tests(shell, code, version.grant, public))
    version, cautions = with_migration(shell, entry, replace(version, tests=without_tests(version.tests, failing)))
    if lines := lost(by_hand, version.source):
        cautions += (f"It changes what you wrote by hand: {' ; '.join(lines)[:300]}",)
    overturned = failing.keys() & test_sources(stored.tests).keys()
    return NextVersion(version, cautions, judge.shows_a_change(attempt), len(overturned))


class _AgainstCurrent(CrossValidation):
    """Candidates are also measured against the module as it is: they must change it, and break as little as can be."""

    def __init__(
        self, shell: Shell, task: Task, matrix: Matrix, proposer: SpecProposer, *, stored: Suite, by_hand: Sequence[str]
    ) -> None:
        super().__init__(shell, task, matrix, proposer)
        self._stored, self._by_hand = stored, by_hand
        self._broken: dict[str, set[str]] = {}
        self._current_row: list[Cell] = []

    def with_hand_edits(self, source: str) -> str:
        for function in self.task.spec.functions:
            source = carried_over(self.task.current, source, function.name, self._by_hand)
        return source

    def shows_a_change(self, attempt: Attempt) -> bool:
        best = attempt.verdict.ranking[:1]
        return any(differs(self._current_row, attempt.cells[place], attempt.spec.is_exact) for place in best)

    def standing(self, rounds: int) -> Standing:
        """A winner that nothing tells from the stored code gets a second round to be beaten in."""
        standing = super().standing(rounds)
        return standing._replace(settled=standing.settled and (rounds > 1 or self.shows_a_change(self.attempt)))

    def narrow(self) -> None:
        matrix = self.matrix
        self._current_row += matrix.run([self.task.current], matrix.tests[len(self._current_row) :])[0]
        self.shell.status("Running the stored tests on the candidates")
        broken = [self._broken_by(source) for source in matrix.candidates]
        exact = self.task.spec.is_exact
        matrix.drop_candidates(reasons_to_leave(matrix.tests, self._current_row, matrix.cells, broken, exact))

    def _broken_by(self, source: str) -> set[str]:
        if source not in self._broken:
            code, grant = code_for(self.shell, self.task.spec, source), self.task.grant
            public, private = [failed(run_tests(self.shell, code, grant, half)) for half in halves(self._stored)]
            lines = [f"your line `{line}`" for line in lost(self._by_hand, self.with_hand_edits(source))]
            self._broken[source] = {*public, *(f"your {name}" for name in private), *lines}
        return self._broken[source]


def _importers_broken(shell: Shell, spec: Spec, base: str, source: str) -> list[str]:
    version = Version(spec.name, spec.topic, source, "", Evidence("", ""), base)
    try:
        examine_importers(shell, Proposal((version,), ""))
    except Rejected as error:
        return [" ".join(str(error).split())[:400]]
    return []
