"""The task of building a package, or of changing one, and its way to the gate."""

from collections.abc import Sequence
from typing import Any

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.names import name_problem, safe_topic
from growshell.data_manager.library.packages import TESTS, as_files
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.data_manager.state.tasks import QueuedTask, update_task
from growshell.errors import BadInput, BudgetSpent, Declined, Rejected
from growshell.gate.merge import merged
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.generator.delegation.develop import Delegation
from growshell.generator.delegation.manager import Room
from growshell.generator.delegation.project import PARTS, Project
from growshell.generator.delegation.testing import failures_of, run_all
from growshell.generator.profiles.profile import profile_of
from growshell.outcome import Outcome
from growshell.runner.access import code_of
from growshell.runner.sandbox.suites import TestOutcome
from growshell.runner.stored_tests import tally
from growshell.shell import Shell
from growshell_validators.bundle import is_bundle, modules_of, unpacked
from growshell_validators.syntax import parse

LONGEST_BRIEF = 40_000


class Unfinished(Declined):
    kind = "unfinished"


class DeadEnd(Declined):
    """There is nothing to resume."""


class Overtaken(Rejected):
    """The package has changed in the library, in the places that the task changes."""


def branch_of(task: QueuedTask) -> str:
    return f"tasks/{task.name}-{task.id}"


def inputs_for(shell: Shell, name: str, brief: str, tests: str = "", topic: str | None = None) -> dict[str, Any]:
    """If the name is a package's, the brief is a wish for it, and the tests join its own."""
    if not 0 < len(brief.strip()) <= LONGEST_BRIEF:
        raise BadInput(f"A brief has 1 to {LONGEST_BRIEF:,} characters. Build the rest by later wishes.")
    current = shell.index.get(name)
    if problem := name_problem(name) or (current and current.problem):
        raise BadInput(f"{name} cannot be built: {problem}.")
    if current and not current.is_package:
        raise BadInput(f"{name} is a module of the library. Choose another name, or use: growshell revise {name} WISH")
    refuse_if_frozen(shell.home, name)
    for module, source in modules_of("tests", tests).items():
        try:
            parse(source)
        except SyntaxError as error:
            raise BadInput(f"Your {module} is not valid Python: {error.msg} (line {error.lineno}).") from None
    topic = current.topic if current else safe_topic(topic or "general")
    return {"brief": brief, "tests": tests, "topic": topic, "before": _texts(shell, name)}


def _texts(shell: Shell, name: str) -> list[str]:
    """The package and its tests, as the library has them."""
    entry = shell.index.get(name)
    return [shell.source(entry), shell.text(entry.tests_path)] if entry else ["", ""]


def build_package(shell: Shell, task: QueuedTask) -> Outcome:
    name, brief, before = task.name, task.inputs["brief"], task.inputs["before"][0]
    project = Project(shell.library, name, branch_of(task))
    if not project.files:
        _begin(project, task)
    grant = _develop(shell, project, task)
    if before and not task.inputs["tests"] and modules_of(name, project.source()) == modules_of(name, before):
        raise DeadEnd(f"The model found nothing to change, so {name} is as it was. Say it in other words.")
    outcomes = run_all(shell, project, grant)
    cautions = _about_skipped_tests(outcomes)
    source, tests = _joined_with_later_changes(shell, project, task)
    current = shell.index.get(name)
    version = Version(
        name,
        task.inputs["topic"],
        source,
        tests,
        Evidence("", "revised" if current else "built", model=shell.model.name),
        base_of(shell, name),
        recordings=shell.text(current.recordings_path) if current else "",
        private=read_private_tests(shell.home, name) if current else PrivateTests(),
        grant=grant._replace(sends_to=(), changes_in=()),
    )
    submit(shell, Proposal((version,), f"{'Revise' if current else 'Add'} {name}", brief[:2_000], cautions=cautions))
    note = f"{version.module.entry.location} has {len(project.modules())} modules. Its tests: {tally(outcomes)}."
    return Outcome("revised" if current else "built", name, notes=(note, *cautions))


def _develop(shell: Shell, project: Project, task: QueuedTask) -> Grant:
    """Until no test fails. Gives the grant that the package has by then."""
    current, profile = shell.index.get(task.name), profile_of(shell)
    held = shell.grants.valid(task.name, code_of(shell, current).digests) if current else Grant()
    is_wish = bool(task.inputs["before"][0])
    delegation = Delegation(shell, project, task.id, Room(profile.characters, profile.detailed), held, is_wish)
    try:
        top = delegation.run(task.inputs["brief"])
    except BudgetSpent:
        _note_failing_tests(shell, task, project, delegation.grant)
        raise
    if top.state != "accepted":
        _note_failing_tests(shell, task, project, delegation.grant)
        raise Unfinished(f"{task.name} is not finished after {top.attempt} attempts. {top.problems[0]}")
    return delegation.grant


def _about_skipped_tests(outcomes: Sequence[TestOutcome]) -> tuple[str, ...]:
    """A test that did not run vouches for nothing."""
    users = [outcome for outcome in outcomes if f"/{PARTS}/" not in outcome.name]
    skipped = [outcome for outcome in users if outcome.status == "skipped"]
    if not skipped:
        return ()
    example = f"{skipped[0].name}: {skipped[0].message[:200]}"
    if len(skipped) == len(users):
        raise DeadEnd(f"All of your tests were skipped, so the library is unchanged. For example, {example}")
    return (f"Of your tests, {len(skipped)} did not run. For example, {example}",)


def _joined_with_later_changes(shell: Shell, project: Project, task: QueuedTask) -> list[str]:
    """The package and its tests, with what has happened to them in the library since the task began."""
    ours, before, now = [project.source(), project.tests()], task.inputs["before"], _texts(shell, task.name)
    joined = ours if now == before else list(map(merged, before, now, ours))
    if None in joined or bool(now[0]) != bool(before[0]):
        raise Overtaken(
            f"{task.name} has changed in the library, in the same places as in this task. For a copy of the task's "
            f"version: growshell tasks show {task.id} --to DIR. To end it: growshell tasks cancel {task.id}"
        )
    return [text or "" for text in joined]


def _begin(project: Project, task: QueuedTask) -> None:
    """From the package as it is, if there is one."""
    name, tests, (source, stored_tests) = task.name, task.inputs["tests"], task.inputs["before"]
    files: dict[str, bytes | None] = {}
    if source:
        files |= as_files(f"{name}.py", source.encode()) | as_files(f"test_{name}.py", stored_tests.encode())
    given = unpacked(tests).files if is_bundle(tests) else {f"test_{task.id}.py": tests.encode()} if tests else {}
    for path, content in given.items():
        place = f"{name}{TESTS}/{'your_' if path.startswith(f'{PARTS}/') else ''}{path}"
        files[place] = content
    project.accept(
        {path: content for path, content in files.items() if content is not None} | _context(project, files, task),
        "Begin",
    )


def _context(project: Project, files: dict[str, bytes | None], task: QueuedTask) -> dict[str, bytes]:
    path = project.context_of(task.name)
    before = files.get(path) or f"# {task.name}\n".encode()
    return {path: before + f"\n{task.inputs['brief'].strip()}\n".encode()}


def _note_failing_tests(shell: Shell, task: QueuedTask, project: Project, grant: Grant) -> None:
    update_task(shell.home, task.id, failing=list(failures_of(run_all(shell, project, grant)))[:1_000])
