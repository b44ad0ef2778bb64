"""The task of building a package, or of changing one, and its way to the gate."""

from typing import Any

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.names import name_problem, safe_topic
from growshell.data_manager.library.packages import TESTS, as_files
from growshell.data_manager.state.frozen import refuse_if_frozen
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.data_manager.state.tasks import QueuedTask, update_task
from growshell.errors import BadInput, BudgetSpent, Declined, Rejected
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.generator.delegation.develop import Delegation
from growshell.generator.delegation.manager import Room
from growshell.generator.delegation.project import PARTS, Project
from growshell.generator.delegation.testing import failures_of, run_all
from growshell.generator.profiles.profile import profile_of
from growshell.outcome import Outcome
from growshell.runner.access import code_of
from growshell.runner.stored_tests import tally
from growshell.shell import Shell
from growshell_validators.bundle import is_bundle, modules_of, unpacked

LONGEST_BRIEF = 40_000


class Unfinished(Declined):
    kind = "unfinished"


class NothingChanged(Declined):
    """There is nothing to resume."""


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
    topic = current.topic if current else safe_topic(topic or "general")
    return {"brief": brief, "tests": tests, "topic": topic, "base": base_of(shell, name)}


def build_package(shell: Shell, task: QueuedTask) -> Outcome:
    name, base, brief = task.name, task.inputs["base"], task.inputs["brief"]
    if base_of(shell, name) != base:
        raise Rejected(f"{name} has changed in the library since this task began. Cancel the task, and ask again.")
    project, current = Project(shell.library, name, branch_of(task)), shell.index.get(name)
    if not project.files:
        _begin(shell, project, task)
    profile = profile_of(shell)
    held = shell.grants.valid(name, code_of(shell, current).digests) if current else Grant()
    delegation = Delegation(shell, project, task.id, Room(profile.characters, profile.detailed), held, bool(base))
    try:
        top = delegation.run(brief)
    except BudgetSpent:
        _note_failing_tests(shell, task, project, delegation.grant)
        raise
    if top.state != "accepted":
        _note_failing_tests(shell, task, project, delegation.grant)
        raise Unfinished(f"{name} is not finished after {top.attempt} attempts. {top.problems[0]}")
    if (
        current
        and not task.inputs["tests"]
        and modules_of(name, project.source()) == modules_of(name, shell.source(current))
    ):
        raise NothingChanged(f"The model found nothing to change, so {name} is as it was. Say it in other words.")
    evidence = Evidence("", "revised" if current else "built", model=shell.model.name)
    version = Version(
        name,
        task.inputs["topic"],
        project.source(),
        project.tests(),
        evidence,
        base,
        recordings=shell.text(current.recordings_path) if current else "",
        private=read_private_tests(shell.home, name) if current else PrivateTests(),
        grant=delegation.grant._replace(sends_to=(), changes_in=()),
    )
    submit(shell, Proposal((version,), f"{'Revise' if current else 'Add'} {name}", brief[:2_000]))
    tests = tally(run_all(shell, project, delegation.grant))
    note = f"{version.module.entry.location} has {len(project.modules())} modules. Its tests: {tests}."
    return Outcome("revised" if current else "built", name, notes=(note,))


def _begin(shell: Shell, project: Project, task: QueuedTask) -> None:
    """From the package as it is, if there is one."""
    name, tests, current = task.name, task.inputs["tests"], shell.index.get(task.name)
    files: dict[str, bytes | None] = {}
    if current:
        files |= as_files(f"{name}.py", shell.library.read(current.path))
        files |= as_files(f"test_{name}.py", shell.library.read(current.tests_path))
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
