"""A worker writes or edits one module, by the cross-validation of any build. It can change no other file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from growshell.data_manager.index.outline import outline
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.data_manager.state.tasks import Node
from growshell.generator.attempt import Attempt
from growshell.generator.build import Build
from growshell.generator.cross_validation import CrossValidation
from growshell.generator.delegation.manager import Room, interface_of
from growshell.generator.delegation.project import Project
from growshell.generator.delegation.testing import Failures, failures_of, in_words, program_for, run_all
from growshell.generator.matrix import Matrix
from growshell.generator.proposer import SpecProposer
from growshell.generator.search import Failure, Standing
from growshell.generator.spec import FunctionForm, FunctionSpec, Spec, one_line
from growshell.generator.suite import kept_suite
from growshell.generator.task import Task
from growshell.runner.looking.description import within
from growshell.shell import Shell
from growshell_validators.bounds import reaching_out, strays_in
from growshell_validators.testfile import without_tests


class Written(NamedTuple):
    changes: dict[str, str]
    """Empty if no candidate will do."""
    is_sure: bool
    problems: Sequence[str]


def write_module(shell: Shell, project: Project, node: Node, grant: Grant, room: Room, is_wish: bool) -> Written:
    """Once the package has a top, every candidate also meets all of its tests."""
    file, tests_file = project.file_of(node.module), project.tests_of(node.module)
    task = _task_for(shell, project, node, grant, room)
    top = project.text(project.file_of(project.name))
    is_whole = not node.depth or "__all__" in top or bool(outline("", "", top).public)

    @cache
    def failing(source: str) -> Failures:
        return failures_of(run_all(shell, project, grant, {file: source})) if is_whole else {}

    # Before it exists, nothing passes that it could break.
    before = failing(task.current) if node.depth or outline("", "", task.current).public else None
    own = f"/{tests_file.rpartition('/')[2]}::"
    judge = partial(_AmongTheOthers, failing=failing, before=before, own=own, is_wish=is_wish)
    with Build(shell, task, judge) as build:
        build.search.run()
        attempt = build.judge.attempt
        if attempt.verdict.winner is None or attempt.best is None:
            return Written({}, False, [f"{node.module}: {attempt.tried}"])
        overturned = [name.partition("::")[2] for name in failing(attempt.best) if own in name]
        stored = without_tests(project.text(tests_file), overturned) if overturned else project.text(tests_file)
        tests = kept_suite(attempt, build.matrix, Suite(stored)).tests
    changes = {file: attempt.best} | ({tests_file: tests} if tests else {})
    problems = [] if attempt.accepted else [f"{node.module}: {attempt.tried}", *_failed_by_all(attempt)]
    return Written(changes, attempt.accepted, problems)


def _task_for(shell: Shell, project: Project, node: Node, grant: Grant, room: Room) -> Task:
    modules, file = project.modules(), project.file_of(node.module)
    current = modules.get(node.module, "")
    functions = [_self_explaining(FunctionForm.model_validate(each).parsed()) for each in node.functions]
    present = [FunctionSpec(each.signature, one_line(each.description)) for each in outline("", "", current).public]
    parts = [module for module in modules if module.rpartition(".")[0] == node.module]
    usable = [line for module in (*parts, *node.uses) for line in interface_of(module, modules.get(module, ""))]
    shown = [*node.shown, *([] if node.depth else [path for path in project.users_tests if path.endswith(".py")][:2])]
    notes = [
        f"It is the module {node.module}, in the file {file}. No other file can be changed.",
        *project.contexts(node.module, room.characters),
        *project.excerpts(shown, room.characters),
        *(["You may call:", *within(usable, room.characters)] if usable else []),
        *([f"What is to change: {node.objective[: room.characters]}"] if present else []),
    ]
    spec = Spec(node.module, "", tuple(functions or present), "" if current else one_line(node.objective)[:200])
    program = program_for(shell, project, grant)
    others = {name: source for name, source in program.sources.items() if name != node.module}
    above = {node.module.rsplit(".", up)[0]: "" for up in range(1, node.depth + 1)}
    folders = program.all_folders | ({node.module} if project.is_folder(node.module) else set())
    program = replace(program, name=node.module, source="", imports=above | others, folders=folders)
    constraints = (partial(reaching_out, before=current),)
    return Task(
        spec,
        "",
        program,
        grant,
        notes=tuple(notes),
        current=current,
        constraints=constraints,
        on_reply=partial(strays_in, file),
    )


def _self_explaining(function: FunctionSpec) -> FunctionSpec:
    """The description becomes the docstring, which is all that its callers' workers see."""
    returns = f" Returns: {function.returns}" if function.returns else ""
    return replace(function, description=function.description + returns, returns="")


def _failed_by_all(attempt: Attempt) -> list[str]:
    """Where no candidate passes a test, the fault may be a part's."""
    best = attempt.cells[attempt.verdict.ranking[0]]
    columns = [each for each in attempt.verdict.thrown_out if not any(row[each].passed for row in attempt.cells)]
    return [
        f"No candidate passes: {attempt.tests[each].source[:400]}\n{best[each].error[:400]}" for each in columns[:3]
    ]


class _AmongTheOthers(CrossValidation):
    """A candidate may break no test of the user's or of another module, and those that mend the most stay."""

    def __init__(
        self,
        shell: Shell,
        task: Task,
        matrix: Matrix,
        proposer: SpecProposer,
        *,
        failing: Callable[[str], Failures],
        before: Failures | None,
        own: str,
        is_wish: bool,
    ) -> None:
        super().__init__(shell, task, matrix, proposer)
        self._failing, self._before, self._own, self._is_wish = failing, before, own, is_wish
        self._rejected: Failure | None = None

    def narrow(self) -> None:
        matrix = self.matrix
        broken = [self._broken_by(source) for source in matrix.candidates]
        for source, failures in zip(matrix.candidates, broken, strict=True):
            if failures:
                self._rejected = Failure(source, ["It breaks tests that passed:", *in_words(failures)])
        matrix.drop_candidates([f"It breaks {min(each)}, which passed." if each else "" for each in broken])
        scores = [self._score(self._failing(source)) for source in matrix.candidates]
        matrix.drop_candidates(
            ["Another candidate passes more tests." if each > min(scores) else "" for each in scores]
        )

    def standing(self, rounds: int) -> Standing:
        standing = super().standing(rounds)
        best = self.attempt.best if self.attempt.verdict.winner is not None else None
        if best is None:
            return standing._replace(failure=standing.failure or self._rejected)
        return standing._replace(settled=standing.settled or self._mends(best))

    def _score(self, failures: Failures) -> tuple[int, int]:
        return sum(self._own not in name for name in failures), len(failures)

    def _mends(self, source: str) -> bool:
        return self._before is not None and self._score(self._failing(source))[0] < self._score(self._before)[0]

    def _broken_by(self, source: str) -> Failures:
        """Its own generated tests give way to a wish, or to another's test that it now passes."""
        if self._before is None:
            return {}
        new = {name: why for name, why in self._failing(source).items() if name not in self._before}
        may_overturn = self._is_wish or self._mends(source)
        return {name: why for name, why in new.items() if not (may_overturn and self._own in name)}
