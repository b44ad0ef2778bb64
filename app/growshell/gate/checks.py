"""The gate's checks: static ones, the tests, the stored tests, the real data and the importers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.names import name_problem, topic_problem
from growshell.data_manager.state.private_tests import Suite
from growshell.errors import BadInput, Rejected
from growshell.gate.columns import columns_read
from growshell.gate.data_check import rows_written, try_on_data
from growshell.gate.history import as_text, committed
from growshell.gate.proposal import Proposal, Version
from growshell.gate.rows import only_adds, rows_in
from growshell.gate.screen_check import screen_problems
from growshell.gate.snapshots import move_for
from growshell.runner.access import Module, broker_for, code_of, program_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.data import read_data
from growshell.runner.packages import modules_in
from growshell.runner.replay import Subject
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.suites import TestOutcome
from growshell.runner.services.judgement import Judgement
from growshell.runner.services.web.recordings import Recorder, dump_recordings
from growshell.runner.stored_tests import failed, failures, halves, run_tests, stored_suite, tally
from growshell.shell import Shell
from growshell_validators.static import check_capability
from growshell_validators.testfile import test_sources, without_tests

_MOST_LISTED = 8


class Overturned(NamedTuple):
    """A stored test that the new version fails."""

    name: str
    source: str
    message: str


class Examined(NamedTuple):
    version: Version
    """With its evidence completed, and without the private tests that it overturns."""
    results: str
    overturned: tuple[Overturned, ...]
    cautions: tuple[str, ...]


def reject(name: str, what: str, problems: Sequence[str]) -> None:
    if problems:
        listed = "".join(f"\n- {problem}" for problem in problems[:_MOST_LISTED])
        raise Rejected(f"{name} {what}, so the library is unchanged:{listed}")


def examine(shell: Shell, version: Version, subject: Subject, proposal: Proposal) -> Examined:
    """Raises Rejected for whatever no approval could make right."""
    reject(version.name, "is not acceptable", _static_problems(shell, version, subject))
    shell.status(f"Testing {version.name}")
    current = shell.index.get(version.name)
    stored = stored_suite(shell, current) if current and not (version.back_to or proposal.renames) else Suite()
    is_live = proposal.live_tests and (subject.grant.hosts or subject.grant.model) and version.tests
    judgement = Judgement(shell, version.name) if subject.grant.model else None
    recorder = Recorder(broker_for(shell, subject.grant), judgement) if is_live else None
    public, private = (
        run_tests(shell, *subject, half, recorder)
        for half in halves(Suite(version.tests, version.recordings, version.private))
    )
    # The user cannot edit a private test, so one that is already stored is theirs to overturn.
    old, own = test_sources(stored.private.tests), test_sources(version.private.tests)
    new = [outcome for outcome in private if own.get(outcome.name) != old.get(outcome.name) or not old]
    reject(version.name, "fails its tests", failures([*public, *new]))
    outcomes = [outcome for outcome in (*public, *private) if outcome.status != "failed"]
    reject(version.name, "cannot be imported", _import_problems(shell, subject, outcomes))
    reject(version.name, "does not fit its screen or its sentences", screen_problems(shell, subject, version.tests))
    overturned = tuple(_overturned(shell, subject, version, stored, private))
    kept = without_tests(version.private.tests, failed(private)) if failed(private).keys() <= own.keys() else ""
    recordings = dump_recordings(recorder.recordings).decode() if recorder else version.private.recordings
    version = replace(version, private=version.private._replace(tests=kept, recordings=recordings))
    cautions = _tried_on_data(shell, version, subject, current)
    version = replace(version, evidence=version.evidence._replace(columns=columns_read(shell, version, subject)))
    return Examined(_with_results(version, outcomes), tally(outcomes), overturned, cautions)


def examine_importers(shell: Shell, proposal: Proposal) -> list[Entry]:
    """The capabilities that import what would change, directly or not. All of them must still pass their tests."""
    proposed = {version.name: version.module for version in proposal.versions}
    for gone in proposal.retired:
        staying = [entry for entry in shell.index.importers(gone.name) if entry.name not in proposal.bases]
        staying += [module.entry for module in proposed.values() if gone.name in module.entry.dependencies]
        reject(gone.name, "is still imported", [f"by {entry.name}: retire or revise that first" for entry in staying])
    found: dict[str, Entry] = {}
    changed = [version.name for version in proposal.versions if version.base]
    while changed:
        for entry in shell.index.importers(changed.pop()):
            if entry.name not in proposal.bases and entry.name not in found:
                found[entry.name] = entry
                changed.append(entry.name)
                problems = _importer_problems(shell, entry, proposed)
                # What an importer fails already, after a hand edit say, is not this change's doing.
                known = _importer_problems(shell, entry, {}) if problems else []
                fresh = [problem for problem in problems if problem not in known]
                reject(entry.name, "imports what would change, and would fail its tests", fresh)
    return list(found.values())


def replaced_subject(shell: Shell, version: Version, current: Entry | None) -> Subject | None:
    """The code that the version takes over from. For a hand edit that is being taken in, it is the committed code."""
    if current is None:
        return None
    module = Module(current, shell.source(current))
    if current.problem or module.source == version.source:
        source = as_text(committed(shell.library, current.path))
        module = Module(outline(current.name, current.topic, source), source)
    code = code_of(shell, current, {current.name: module})
    return Subject(code, shell.grants.stored(current.name)) if module.entry.public else None


def _static_problems(shell: Shell, version: Version, subject: Subject) -> list[str]:
    entry, pins = version.module.entry, subject.grant.pins
    allowed = {*subject.code.modules, *(modules_in(shell.home, pins, shell.front.cancel) if pins else ())}
    most, may_run = shell.settings.max_complexity, bool(entry.needs.programs)
    problems = check_capability(version.name, version.source, allowed, most, may_run)
    if entry.is_package and not (entry.public or entry.problem):
        problems.append("Its __init__.py has no public function.")
    if entry.is_package and (shell.library.root / entry.location).is_dir() and not shell.index.get(version.name):
        problems.append(f"The library has a folder {entry.location} already. Choose another name or topic.")
    for parameter in (parameter for function in entry.public for parameter in function.signature.inputs):
        try:
            parse_type(parameter.annotation)
        except BadInput as error:
            problems.append(f"{parameter.name}: {error}")
    if any(function.signature.uses_model for function in entry.public) and not entry.needs.model:
        problems.append("It takes a `model`, so its header needs `model = true` under [tool.growshell].")
    names = [name_problem(version.name), version.topic and topic_problem(version.topic)]
    return [problem for problem in (*names, *(problems or [entry.problem])) if problem]


def _import_problems(shell: Shell, subject: Subject, outcomes: Sequence[TestOutcome]) -> list[str]:
    """Where no test has run, `__dir__` is called: every module has it, and it does nothing."""
    if outcomes:
        return []
    program, seconds = program_of(shell, *subject), shell.settings.timeout_seconds
    fault = call(shell.home, shell.settings, program, "__dir__", {}, seconds=seconds, cancel=shell.front.cancel).fault
    return [fault.message] if fault else []


def _importer_problems(shell: Shell, entry: Entry, proposed: dict[str, Module]) -> list[str]:
    subject = Subject(code_of(shell, entry, proposed), shell.grants.stored(entry.name))
    outcomes = run_tests(shell, *subject, stored_suite(shell, entry))
    return failures(outcomes) or _import_problems(shell, subject, outcomes)


def _overturned(
    shell: Shell, subject: Subject, version: Version, stored: Suite, private: Sequence[TestOutcome]
) -> Iterator[Overturned]:
    public_half, private_half = halves(stored)
    public = run_tests(shell, *subject, public_half) if stored.tests != version.tests else []
    if stored.private.tests != version.private.tests:
        private = run_tests(shell, *subject, private_half)
    for label, tests, outcomes in (("", stored.tests, public), ("the private ", stored.private.tests, private)):
        for name, message in failed(outcomes).items():
            yield Overturned(label + name, test_sources(tests).get(name, tests), message)


def _with_results(version: Version, outcomes: Sequence[TestOutcome]) -> Version:
    """Skipped tests vouch for nothing: code from another library stays unverified until all of its tests have run."""
    evidence, passed = version.evidence, sum(outcome.status == "passed" for outcome in outcomes)
    verified = evidence.verified and not (evidence.origin and passed < len(outcomes))
    return replace(version, evidence=evidence._replace(tests=passed, verified=verified))


def _tried_on_data(shell: Shell, version: Version, subject: Subject, current: Entry | None) -> tuple[str, ...]:
    before = read_data(shell.home, version.name)
    move, strays = move_for(shell, version)
    old = replaced_subject(shell, version, current) if rows_in(before) else None
    if not rows_in(before) or (version.back_to and not old and not move):
        return ()
    shell.status(f"Trying {version.name} on a copy of its data")
    findings = try_on_data(shell, old, subject, before, move.after if move else before, version.tests)
    way_on = f"Give the rows the shape that it needs: growshell add {version.name}.py --migration FILE"
    if version.back_to:
        way_on = f"No row was dropped. Convert them with: growshell rollback {version.name} --migration FILE"
    # A version that failed on these very rows before may still be what the user wants back.
    if findings.crashes and (move or not version.back_to):
        reject(version.name, "fails on a copy of its stored data", [*findings.crashes, way_on])
    cautions = [*(f"On the stored rows it fails in {crash}." for crash in findings.crashes), *findings.doubts]
    if strays:
        cautions.append(f"Rows stored since then ({strays}) are kept, but in a shape that it may misread.")
    if old and not move and not version.back_to:
        pairs = rows_written(shell, old, subject, shell.text(version.module.entry.tests_path))
        if not all(only_adds(*pair) for pair in pairs):
            cautions.append(
                f"{version.name} would store its rows in another form, and the stored rows stay as they are."
            )
    return tuple(cautions)
