"""A build: rounds of sampling and cross-validation, repair, and at last one question."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from growshell.errors import BudgetSpent
from growshell.events import Judged, Specified
from growshell.front import Choice, Question, Unanswered
from growshell.generator import content
from growshell.generator.attempt import Attempt
from growshell.generator.bench import Bench
from growshell.generator.privacy import leaks
from growshell.generator.reading import (
    candidate_in,
    pages_in,
    static_problem,
    with_observed_kind,
)
from growshell.generator.sampling import Briefing
from growshell.generator.spec import Order
from growshell.models.interface import Prompt, Reply
from growshell.runner.packages import modules_in
from growshell.shell import Shell
from growshell_validators.assertions import call_in, call_test, inputs_of, pinned, tests_in
from growshell_validators.conforming import conformed
from growshell_validators.evidence import fault_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.mending import code_in
from growshell_validators.question import best_question
from growshell_validators.syntax import functions_in
from growshell_validators.verdict import clear, judge

FROM_REQUEST = -1
"""The `sample` of a test that echoes the user's values, and so stays private."""
_DERIVED_FROM_TESTS = 8
_DERIVED_FROM_REQUEST = 4
_MOST_TESTS_IN_A_SET = 12


class Build:
    def __init__(self, shell: Shell, order: Order, bench: Bench) -> None:
        self.shell, self.order, self.bench = shell, order, bench
        self.rounds = 0
        self._test_sets = 0
        self._public = f"{order.spec} {order.current} {order.background}"
        """Text that was written without sight of the user's values."""
        self._sample = content.sample(shell, order) if order.needs_sample else ""
        self._packages = modules_in(shell.home, order.grant.pins, shell.front.cancel) if order.grant.pins else set()
        spec = order.spec
        shell.front.emit(Specified(spec.name, str(spec.signature), spec.description, spec.result_kind))
        if order.arguments is not None:
            bench.add_tests([replace(call_test(spec.signature, order.arguments, Origin.REQUEST), sample=FROM_REQUEST)])
            self._derive([order.arguments], _DERIVED_FROM_REQUEST, FROM_REQUEST)
        bench.add_tests([replace(example, sample=FROM_REQUEST) for example in order.examples])

    def draft(self, count: int) -> None:
        """A few candidates ahead of the first round, which counts them among its own."""
        self._gather([self._briefing().candidates(count, blind=False)], [])

    def next_round(self) -> Attempt:
        settings, briefing = self.shell.settings, self._briefing()
        wanted = settings.candidates - (0 if self.rounds else len(self.bench.candidates))
        blind = min(wanted, settings.candidates * 2 // 5)
        repairs = self._repairs(briefing, (wanted - blind + 1) // 2) if self.rounds else []
        seeing = wanted - blind - sum(prompt.samples for prompt in repairs)
        sets = settings.test_sets if not self.rounds else (settings.test_sets + 1) // 2 * self._wants_tests()
        self.shell.status(
            f"Round {self.rounds + 1}: writing {wanted} candidates" + f" and {sets} test sets" * bool(sets)
        )
        self._gather(
            [briefing.candidates(seeing, blind=False), *repairs],
            [briefing.candidates(blind, blind=True), briefing.tests(sets)],
        )
        if not self.rounds:
            seen = inputs_of(
                [test for test in self.bench.tests if test.sample != FROM_REQUEST], self.order.spec.signature
            )
            self._derive(seen, _DERIVED_FROM_TESTS, 0)
        self.rounds += 1
        return self._judged()

    def finish(self, attempt: Attempt) -> Attempt:
        """Go on from the first round until the evidence is clear or the rounds or tokens are spent."""
        while not self._settled(attempt):
            if self.rounds == 1 and not attempt.accepted and not self.order.needs_sample:
                self._sample = content.sample(self.shell, self.order)
            try:
                attempt = self.next_round()
            except BudgetSpent:
                if not attempt.accepted:
                    raise
                break
        return attempt if attempt.accepted else self._after_a_question(attempt)

    def _settled(self, attempt: Attempt) -> bool:
        """A pass that is not clear gets one more round, in which it must hold up."""
        enough = attempt.accepted and (clear(attempt.verdict) or self.rounds > 1)
        return enough or self.rounds >= self.shell.settings.rounds

    def _briefing(self) -> Briefing:
        replies = self.bench.recorder.shapes("\n".join(self.bench.candidates))
        return Briefing(self.order, self.bench.clock, self.rounds, self._sample, replies)

    def _gather(self, seeing: Sequence[Prompt], blind: Sequence[Prompt]) -> None:
        """Take in replies as they arrive. One that holds a value of the request waits to see if a blind one does."""
        doubtful = []
        for reply in self.shell.model.replies([prompt for prompt in (*seeing, *blind) if prompt.samples > 0]):
            if reply.prompt in blind and not self._sample:
                self._public += reply.text
            if reply.prompt.purpose == "tests":
                self._take_tests(reply)
            elif (source := self._checked(reply)) and self._leaks(source):
                doubtful.append(source)
            elif source:
                self.bench.add_candidate(source)
            self.bench.fill()
        for source in doubtful:
            if self._leaks(source):
                self.bench.refuse(source, "It holds a value of the request instead of taking it as an argument.")
            else:
                self.bench.add_candidate(source)
        self.bench.fill()

    def _checked(self, reply: Reply) -> str | None:
        if reply.problem:
            self.bench.refuse(reply.text, reply.problem)
            return None
        source = candidate_in(reply.text, self.order)
        importable = {*self.order.program.imports, *self._packages}
        if problem := static_problem(
            source, self.order, importable, self.shell.settings.max_complexity
        ) or self.order.objection(source):
            self.bench.refuse(source, problem)
            return None
        return source

    def _leaks(self, source: str) -> bool:
        return leaks(source, self.order.request, self.order.written, self._public, self._sample)

    def _take_tests(self, reply: Reply) -> None:
        self._test_sets += 1
        if reply.problem:
            return
        code, pages = pages_in(conformed(code_in(reply.text), self.order.spec.signature), self._test_sets)
        for url, text in pages.items():
            self.bench.recorder.add_page(url, text)
        name = self.order.spec.signature.name
        tests = tests_in(
            code, [name, *functions_in(self.order.current)], FROM_REQUEST if self._sample else self._test_sets
        )
        self.bench.add_tests([test for test in tests if f"{name}(" in test.source][:_MOST_TESTS_IN_A_SET])

    def _derive(self, seen: Sequence[Mapping[str, object]], count: int, sample: int) -> None:
        spec = self.order.spec
        # A made-up input would become a real request to somebody's server, and a big table is input enough.
        if (
            spec.needs.hosts
            or self._briefing().takes_urls
            or (sample == FROM_REQUEST and content.holds_content(self.order))
        ):
            return
        inputs = derive_inputs(spec.signature, seen, count)
        self.bench.add_tests(
            [replace(call_test(spec.signature, each, Origin.DERIVED), sample=sample) for each in inputs]
        )

    def _wants_tests(self) -> bool:
        """Whether too few generated tests are passed by some candidate to tell candidates apart."""
        bench = self.bench
        if self.order.examples and all(fault_of(bench.tests, row) for row in bench.cells):
            return False  # while all fail the user's example, the fault is not the tests'
        generated = [j for j, test in enumerate(bench.tests) if test.origin is Origin.GENERATED]
        return sum(any(row[j].passed for row in bench.cells) for j in generated) < 3

    def _judged(self) -> Attempt:
        bench, threshold = self.bench, self.shell.settings.confidence_threshold
        bench.fill()
        self.order = with_observed_kind(self.order, bench.candidates)
        verdict = judge(bench.candidates, bench.tests, bench.cells, self.order.spec.result_kind)
        cells = tuple(map(tuple, bench.cells))
        attempt = Attempt(
            self.order,
            tuple(bench.candidates),
            tuple(bench.tests),
            cells,
            verdict,
            bench.clock,
            threshold,
            tuple(bench.refused),
        )
        winner = None if verdict.winner is None else bench.numbers[verdict.winner]
        self.shell.front.emit(Judged(winner, verdict.thrown_out, verdict.confidence, attempt.accepted))
        return attempt

    def _repairs(self, briefing: Briefing, count: int) -> list[Prompt]:
        """A prompt to mend the best candidate that is known to be wrong. A generated test alone proves nothing."""
        bench = self.bench
        for i in judge(bench.candidates, bench.tests, bench.cells, self.order.spec.result_kind).ranking:
            pairs = zip(bench.tests, bench.cells[i], strict=True)
            failures = [
                self._failure(test, cell)
                for test, cell in pairs
                if (cell.crashed and test.origin is not Origin.DERIVED)
                or (test.origin is Origin.USER and not cell.passed)
            ]
            if failures:
                return [briefing.repairs(count, bench.candidates[i], failures[:3])]
        return []

    def _failure(self, test: Test, cell: Cell) -> str:
        """An error on the user's content may quote it, so a remote model hears only the kind of error."""
        if (
            self.shell.model.remote
            and test.sample == FROM_REQUEST
            and test.origin is not Origin.USER
            and (content.holds_content(self.order) or self._briefing().takes_urls or self.order.spec.needs.hosts)
        ):
            return f"On the real input it fails with {cell.error.partition(':')[0][:40]}"
        return f"{test.source[:400]}\nfails: {cell.error[:300]}"

    def _after_a_question(self, attempt: Attempt) -> Attempt:
        bench = self.bench
        exact = self.order.spec.result_kind in (ResultKind.EXACT, ResultKind.CLOCK)
        split = (
            best_question(bench.tests, bench.cells, attempt.verdict, needed=attempt.threshold)
            if exact and bench.candidates
            else None
        )
        if split is None:
            return attempt
        test = bench.tests[split.test]
        choices = [Choice(str(number), repr(output)) for number, output in enumerate(split.outputs, 1)]
        question = Question(
            f"The candidates disagree. What should {call_in(test)} give?",
            (Choice("n", "none of these"), *choices),
            approvable=False,
        )
        try:
            answer = self.shell.ask(question)
        except Unanswered:
            return attempt
        chosen = answer.isdigit() and pinned(test, Cell(True, (split.outputs[int(answer) - 1],)))
        if not chosen:
            return attempt
        example = replace(chosen, origin=Origin.USER, sample=FROM_REQUEST)
        self.order = replace(self.order, examples=(*self.order.examples, example))
        bench.add_tests([example])
        return self._judged()
