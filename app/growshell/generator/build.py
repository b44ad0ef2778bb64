"""A build: the search for a module that meets a spec, and at last one question to the user."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from growshell.events import Specified
from growshell.front import Choice, Question, Unanswered
from growshell.generator.attempt import Attempt
from growshell.generator.cross_validation import CrossValidation
from growshell.generator.matrix import Matrix
from growshell.generator.proposer import SpecProposer
from growshell.generator.roles import add_credits, credits_in
from growshell.generator.search import Search
from growshell.generator.task import PRIVATE, Task
from growshell.generator.witnesses import FEWEST_WITNESSES
from growshell.resources.catalog import WORKFLOW
from growshell.runner.packages import modules_in
from growshell.shell import Shell
from growshell_validators.assertions import call_in, pinned
from growshell_validators.matrix import Cell, Origin
from growshell_validators.question import best_question
from growshell_validators.signature import Signature
from growshell_validators.static import check_module

JudgeMaker = Callable[[Shell, Task, Matrix, SpecProposer], CrossValidation]


class Build:
    """Its sandboxes last as long as its `with` block."""

    def __init__(self, shell: Shell, task: Task, make_judge: JudgeMaker = CrossValidation) -> None:
        self._shell, self.task, self._make_judge = shell, task, make_judge
        self._importable = {name.partition(".")[0] for name in task.program.sources if name != task.spec.name}
        if task.grant.pins:
            self._importable |= set(modules_in(shell.home, task.grant.pins, shell.front.cancel))

    def __enter__(self) -> Self:
        shell, task, spec = self._shell, self.task, self.task.spec
        signatures = "; ".join(map(str, spec.signatures))
        shell.front.emit(Specified(spec.name, signatures, spec.description or spec.main.description, spec.result_kind))
        self.matrix = Matrix(shell, task)
        try:
            proposer = SpecProposer(shell, task, self.matrix)
            self.judge = self._make_judge(shell, task, self.matrix, proposer)
        except BaseException:
            self.matrix.__exit__()
            raise
        self.search = Search(shell, proposer, (self._static_problems, *task.constraints), self.judge)
        return self

    def __exit__(self, *_: object) -> None:
        self.matrix.__exit__()

    def draft(self, count: int) -> None:
        """A few candidates and the witnesses, with no tests: enough to recognise a stored function."""
        self.search.draft(count, self.judge.witnesses.prompts(FEWEST_WITNESSES))

    def try_few(self) -> None:
        """Begin the first round of a small function with a few samples, and end it there if they leave no doubt."""
        task, spec, settings = self.task, self.task.spec, self._shell.tuned_settings
        count = 2 if task.has_strong_model else 3
        is_small = len(spec.functions) == 1 and not (task.current or spec.takes_paths or spec.uses_model)
        may_stop = settings.stop_early and WORKFLOW not in self._shell.resources.overrides  # it plans whole rounds
        if may_stop and is_small and self.judge.witnesses.can_check and count < settings.candidates:
            self._shell.status(f"Round 1: writing {count} candidates")
            self.search.draft(count, self.judge.first_prompts())
            if self.judge.is_unanimous():
                self.search.end_round()

    def finish(self) -> Attempt:
        self.search.run()
        attempt = self.judge.attempt
        if not (attempt.accepted or attempt.vote.is_against):
            attempt = self._after_a_question(attempt)
        if attempt.verdict.winner is not None and any(role for role, _ in self.search.written):
            earned = credits_in(self.matrix, attempt.verdict.winner, self.search.written, self.judge.test_sets)
            add_credits(self._shell, earned)
        return attempt

    def _static_problems(self, source: str) -> list[str]:
        """A module within the user's package need not become any tidier than it is."""
        is_excused = "." in self.task.spec.name and self.task.current.strip()
        excused = self._problems_of(self.task.current, ()) if is_excused else []
        return [problem for problem in self._problems_of(source, self.task.spec.signatures) if problem not in excused]

    def _problems_of(self, source: str, expected: Sequence[Signature]) -> list[str]:
        return check_module(
            source,
            expected=expected,
            allowed=self._importable,
            max_complexity=self._shell.settings.max_complexity,
            generated=True,
            may_run=bool(self.task.spec.needs.programs),
            may_ask=self.task.asks,
            in_package="." in self.task.spec.name or self.task.spec.name in self.task.program.folders,
        )

    def _after_a_question(self, attempt: Attempt) -> Attempt:
        """Ask about the input that best splits the candidates, if an answer could settle the build."""
        if not (attempt.spec.is_exact and attempt.candidates) or attempt.task.asks or attempt.spec.is_stream:
            return attempt
        split = best_question(attempt.tests, attempt.cells, attempt.verdict, needed=attempt.threshold)
        if split is None:
            return attempt
        test = attempt.tests[split.test]
        choices = [Choice(str(number), repr(output)) for number, output in enumerate(split.outputs, 1)]
        text = f"The candidates disagree. What should {call_in(test)} give?"
        try:
            answer = self._shell.ask(Question(text, (Choice("n", "none of these"), *choices), approvable=False))
        except Unanswered:
            return attempt
        chosen = pinned(test, Cell(True, (split.outputs[int(answer) - 1],))) if answer.isdigit() else None
        if chosen is None:
            return attempt
        example = replace(chosen, origin=Origin.USER, sample=PRIVATE)
        self.judge.task = replace(self.judge.task, examples=(*self.task.examples, example))
        self.matrix.add_tests([example])
        return self.judge.weigh()
