"""The judge of a build: every candidate runs on every test, and the winner's answer is put to the witnesses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from growshell.data_manager.index.outline import outline
from growshell.events import Judged
from growshell.generator.attempt import Attempt
from growshell.generator.inputs import content_of, failure_in_words
from growshell.generator.matrix import Matrix
from growshell.generator.proposer import SpecProposer
from growshell.generator.replies import observed_kind, pages_in
from growshell.generator.search import Failure, Judge, Standing
from growshell.generator.task import PRIVATE, Task
from growshell.generator.witnesses import FEWEST_WITNESSES, FIRST_WITNESSES, FURTHER_WITNESSES, Witnesses
from growshell.models.interface import Prompt, Reply
from growshell.shell import Shell
from growshell_validators.answers import Vote, with_vote
from growshell_validators.assertions import call_test, inputs_of, tests_in
from growshell_validators.conforming import conformed
from growshell_validators.evidence import fault_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Origin
from growshell_validators.mending import code_in
from growshell_validators.sequences import random_sequences
from growshell_validators.signature import Signature
from growshell_validators.syntax import functions_in
from growshell_validators.verdict import Verdict, clear, is_unanimous, judge

_DERIVED_FROM_TESTS = 8
_DERIVED_FROM_REQUEST = 4
_SEQUENCES = 6
_MOST_TESTS_IN_A_SET = 12
_TESTS_THAT_TELL = 3
_FAILURES_SHOWN = 3


class CrossValidation(Judge):
    def __init__(self, shell: Shell, task: Task, matrix: Matrix, proposer: SpecProposer) -> None:
        super().__init__()
        self.shell, self.task, self.matrix, self._proposer = shell, task, matrix, proposer
        self.witnesses = Witnesses(task, matrix, proposer.look)
        self.test_sets: list[tuple[str, set[str]]] = []
        """The role in which each was written, and the sources of its tests."""
        self._sets_asked = 0
        self._has_derived = False
        real = task.real_test()
        if real and task.call:
            matrix.add_tests([real])
            if not content_of(task):  # a big table is input enough
                self._derive(task.spec.main.signature, [task.call.arguments], _DERIVED_FROM_REQUEST, PRIVATE)
        matrix.add_tests([replace(example, sample=PRIVATE) for example in task.examples])

    def first_prompts(self) -> list[Prompt]:
        """The least evidence that can settle a build. The first round counts it among its own."""
        self._sets_asked = 1
        return [*self._proposer.tests(1, 0), *self.witnesses.prompts(FEWEST_WITNESSES)]

    def is_unanimous(self) -> bool:
        """Whether the samples so far leave nothing for more of them to settle."""
        matrix = self.matrix
        if matrix.refused or not is_unanimous(matrix.tests, matrix.cells):
            return False
        if self.witnesses.vote(matrix.real_cell(matrix.cells[0])) != Vote(agreed=FEWEST_WITNESSES):
            return False
        self._derive_from_tests()
        matrix.fill()
        return clear(self._verdict()[0])

    def prompts(self, round: int) -> Sequence[Prompt]:
        sets = self.shell.tuned_settings.test_sets
        if round == 0:
            witnesses = self.witnesses.prompts(FIRST_WITNESSES - self.witnesses.sampled)
            return [*self._proposer.tests(sets - self._sets_asked, round, self._sets_asked), *witnesses]
        return self._proposer.tests((sets + 1) // 2, round) if self._wants_tests() else []

    def take_evidence(self, reply: Reply) -> None:
        if reply.prompt.purpose == "witness":
            self.witnesses.take(reply)
        elif not reply.problem:
            self._take_tests(reply)

    def take_candidate(self, source: str) -> None:
        self.matrix.add_candidate(source)
        self.matrix.fill()

    def take_refusal(self, refusal: Failure) -> None:
        self.matrix.refuse(refusal.source, " ".join(refusal.reasons))

    def standing(self, rounds: int) -> Standing:
        if not self._has_derived:
            self._derive_from_tests()
        self.attempt = self.weigh()
        # A pass that is not clear gets one more round, in which it must hold up.
        holds = self.attempt.accepted and (clear(self.attempt.verdict) or rounds > 1)
        # More candidates for a spec that answers another question would be no better.
        settled = holds or self.attempt.vote.is_against
        return Standing(self.attempt.accepted, settled, self._failure())

    def weigh(self) -> Attempt:
        """Judge the matrix as it stands."""
        matrix = self.matrix
        matrix.fill()
        self.narrow()
        if matrix.candidates and not self.task.current:
            kind = observed_kind(self.task.spec, matrix.candidates)
            self.task = replace(self.task, spec=replace(self.task.spec, result_kind=kind))
        verdict, vote = self._witnessed_verdict()
        attempt = Attempt(
            self.task,
            tuple(matrix.candidates),
            tuple(matrix.tests),
            tuple(map(tuple, matrix.cells)),
            verdict,
            vote,
            matrix.clock,
            self.shell.settings.confidence_threshold,
            tuple(matrix.refused),
        )
        winner = None if verdict.winner is None else matrix.numbers[verdict.winner]
        self.shell.front.emit(Judged(winner, verdict.thrown_out, verdict.confidence, attempt.accepted))
        return attempt

    def narrow(self) -> None:
        """A subclass takes candidates out of the running here."""

    def _witnessed_verdict(self) -> tuple[Verdict, Vote]:
        verdict, vote = self._verdict()
        if vote.opposed >= max(vote.agreed, 1) and self.witnesses.sampled == FIRST_WITNESSES:
            self.shell.status("Checking the answer against the request")
            for reply in self.shell.model.replies(self.witnesses.prompts(FURTHER_WITNESSES)):
                self.witnesses.take(reply)
            verdict, vote = self._verdict()
        if vote.is_against:
            votes = [self.witnesses.vote(self.matrix.real_cell(row)) for row in self.matrix.cells]
            if any(each.is_for for each in votes):
                reason = "Programs written from the request alone agree on another answer."
                self.matrix.drop_candidates([reason if each.is_against else "" for each in votes])
                verdict, vote = self._verdict()
        return with_vote(verdict, vote), vote

    def _verdict(self) -> tuple[Verdict, Vote]:
        matrix, spec = self.matrix, self.task.spec
        verdict = judge(matrix.candidates, matrix.tests, matrix.cells, spec.result_kind)
        if verdict.winner is None or not spec.is_exact:
            return verdict, Vote()
        return verdict, self.witnesses.vote(matrix.real_cell(matrix.cells[verdict.winner]))

    def _take_tests(self, reply: Reply) -> None:
        spec, code, number = self.task.spec, code_in(reply.text), len(self.test_sets) + 1
        for signature in spec.signatures:
            code = conformed(code, signature)
        code, pages = pages_in(code, number)
        for url, text in pages.items():
            self.matrix.recorder.add_page(url, text)
        names = [function.name for function in spec.functions]
        sample = PRIVATE if self._proposer.shows_test_writers else number
        tests = tests_in(code, [*names, *functions_in(self.task.current)], sample)
        relevant = [test for test in tests if any(f"{name}(" in test.source for name in names)]
        if self.task.uses_web and not (pages or spec.main.returns):
            relevant = [replace(test, guessed=True) for test in relevant]
        self.test_sets.append((reply.prompt.role, {test.source for test in relevant}))
        self.matrix.add_tests(relevant[: _MOST_TESTS_IN_A_SET * len(names)])
        self.matrix.fill()

    def _derive_from_tests(self) -> None:
        self._has_derived = True
        signatures = self.task.spec.signatures
        public = [test for test in self.matrix.tests if test.sample != PRIVATE]
        for signature in signatures:
            count = max(_DERIVED_FROM_TESTS // len(signatures), 2)
            self._derive(signature, inputs_of(public, signature), count, 0)
        if self.task.spec.keeps_data and not (self.task.uses_web or self.task.spec.needs.model):
            present = [function.signature for function in outline("", "", self.task.current).public]
            whole = list({signature.name: signature for signature in (*present, *signatures)}.values())
            self.matrix.add_tests(random_sequences(whole, public, self.matrix.clock.date(), _SEQUENCES))

    def _derive(self, signature: Signature, seen: Sequence[Mapping[str, object]], count: int, sample: int) -> None:
        if self.task.uses_web or self.task.spec.needs.model:  # a made-up input would become a real request
            return
        tests = [call_test(signature, each, Origin.DERIVED) for each in derive_inputs(signature, seen, count)]
        self.matrix.add_tests([replace(test, sample=sample) for test in tests])

    def _wants_tests(self) -> bool:
        """Whether too few generated tests are passed by some candidate to tell candidates apart."""
        matrix = self.matrix
        if self.task.examples and all(fault_of(matrix.tests, row) for row in matrix.cells):
            return False  # while all fail the user's example, the fault is not the tests'
        generated = [column for column, test in enumerate(matrix.tests) if test.origin is Origin.GENERATED]
        passed = [column for column in generated if any(row[column].passed for row in matrix.cells)]
        return len(passed) < _TESTS_THAT_TELL

    def _failure(self) -> Failure | None:
        """The best candidate that is known to be wrong. Failing a generated test proves nothing."""
        matrix, disclosed = self.matrix, bool(self._proposer.look)
        for place in self.attempt.verdict.ranking:
            reasons = []
            for test, cell in zip(matrix.tests, matrix.cells[place], strict=True):
                crashed = cell.crashed and test.origin is not Origin.DERIVED
                if crashed or (test.origin is Origin.USER and not cell.passed):
                    reasons.append(failure_in_words(self.shell, self.task, test, cell, disclosed))
            if reasons:
                return Failure(matrix.candidates[place], reasons[:_FAILURES_SHOWN])
        return None
