"""The search for a rewrite that behaves as the original does, and its proposal."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.header import with_header_of, with_needs
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.data_manager.state.tasks import QueuedTask
from growshell.errors import Declined
from growshell.evolution.build import code_for
from growshell.evolution.next_version import present_version
from growshell.evolution.redevelop.measures import Timing, paired, size_of
from growshell.evolution.redevelop.oracle import Case, Oracle
from growshell.evolution.redevelop.original import Original, original_for
from growshell.gate.proposal import Proposal, Version
from growshell.gate.submit import submit
from growshell.generator.search import Failure, Judge, Search, Standing
from growshell.generator.spec import Spec
from growshell.models.interface import Prompt
from growshell.outcome import Outcome
from growshell.prompts import FENCE, render
from growshell.runner.packages import modules_in
from growshell.runner.stored_tests import failures, run_tests, stored_suite
from growshell.shell import Shell
from growshell_validators.assertions import pinned
from growshell_validators.likeness import lesser_difference, outcome_in_words, same_outcome
from growshell_validators.mending import code_in, tidy_candidate
from growshell_validators.static import check_module
from growshell_validators.testfile import pytest_file
from growshell_validators.trees import module_tree

_TIMED_INPUTS = 3
_MOST_PINNED = 12
_DIFFERENCES_SHOWN = 3


class _Measured(NamedTuple):
    source: str
    figures: str
    merit: float
    """Above zero if it meets the goal."""
    differences: Sequence[str]


def redevelop(shell: Shell, task: QueuedTask) -> Outcome:
    name, goal = task.name, task.inputs["goal"]
    current = None if "script" in task.inputs else present_version(shell, shell.entry(name))
    original = original_for(shell, name, task.inputs)
    suite = stored_suite(shell, shell.entry(name)) if current else Suite()
    with Oracle(shell, original) as oracle:
        oracle.gather(suite.tests)
        judge = _SameAsTheOriginal(shell, original, oracle, suite, goal)
        search = Search(shell, _Proposer(original, goal), [judge.static_problems], judge)
        search.run()
        if judge.best is None:
            nearest = search.standing.failure or search.nearest_refusal()
            why = f" The nearest: {' '.join(nearest.reasons)[:600]}" if nearest else ""
            raise Declined(f"No rewrite behaves as {name} does and is {goal or 'simpler or faster'}.{why}")
    findings = _findings(original, oracle, judge.best)
    evidence = Evidence("", "redeveloped", model=shell.model.name)
    if current:
        version = replace(
            current, source=judge.best.source, evidence=evidence._replace(result_kind=current.evidence.result_kind)
        )
    else:
        tests = _pinned_tests(name, original, oracle, judge.best.source)
        grant = Grant(packages=original.subject.grant.packages, pins=original.subject.grant.pins)
        version = Version(name, "general", judge.best.source, tests, evidence, "", grant=grant)
    summary = f"Redevelop {name}" if current else f"Add {name}, redeveloped from a script"
    submit(shell, Proposal((version,), summary, source="redevelop", expectation=findings[0], cautions=findings))
    return Outcome("revised" if current else "built", name, notes=findings)


def _findings(original: Original, oracle: Oracle, best: _Measured) -> tuple[str, ...]:
    hidden, errors = sum(case.is_hidden for case in oracle.cases), sum(case.cell.crashed for case in oracle.cases)
    findings = [
        best.figures,
        f"It does the same on {len(oracle.cases)} inputs, {errors} of them errors. Its writer never saw {hidden}.",
        *best.differences,
    ]
    if oracle.unreached:
        lines = ", ".join(map(str, sorted(oracle.unreached)[:20]))
        findings.append(f"No input reached these lines of the original, so they are not compared: {lines}.")
    if too_slow := oracle.too_slow.get(best.source):
        findings.append(f"The original is too slow to compare at the rewrite's own constants, as in: {too_slow[:200]}")
    if not original.traced_file:
        findings.append(f"Which branches the inputs reach cannot be seen in {original.language}.")
    return tuple(findings)


def _pinned_tests(name: str, original: Original, oracle: Oracle, source: str) -> str:
    """What the original gave, so that later changes are held to it too."""
    tests = [
        pinned(case.test, case.cell)
        for case in oracle.cases
        if not (case.test.given or "tmp_path" in repr(case.cell.returned))
    ]
    kept = [test for test in tests if test][:_MOST_PINNED]
    return pytest_file(name, [signature.name for signature in original.functions], kept) if kept else ""


class _Proposer:
    def __init__(self, original: Original, goal: str | None) -> None:
        self._original, self._goal = original, goal

    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        messages = render("rewrite", original=self._original, goal=self._goal, failure=failure)
        tokens = 1500 + len(self._original.text) // 2
        return [Prompt("rewrite", messages, tokens, 0.7, count, 100 * round, opening=FENCE, stop=("\n```",))]

    def source_in(self, reply: str) -> str:
        original = self._original
        about = "" if original.usage else ast.get_docstring(module_tree(original.text)) or ""
        source = tidy_candidate(code_in(reply), original.functions, about)
        if original.usage:
            return with_needs(source, Needs(packages=original.subject.grant.packages))
        return with_header_of(original.text, source)


class _SameAsTheOriginal(Judge):
    def __init__(self, shell: Shell, original: Original, oracle: Oracle, suite: Suite, goal: str | None) -> None:
        super().__init__()
        self._shell, self._original, self._oracle, self._suite, self._goal = shell, original, oracle, suite, goal
        self._judged: set[str] = set()
        self._failure: Failure | None = None
        self.best: _Measured | None = None

    def static_problems(self, source: str) -> list[str]:
        shell, (code, grant) = self._shell, self._original.subject
        packages = modules_in(shell.home, grant.pins, shell.front.cancel) if grant.pins else ()
        return check_module(
            source,
            expected=list(self._original.functions),
            allowed={*code.modules, *packages},
            max_complexity=shell.settings.max_complexity,
            generated=True,
            may_run=bool(code.needs.programs and not self._original.usage),
            may_ask=not self._original.usage,
        )

    def standing(self, rounds: int) -> Standing:
        for source in [each for each in dict.fromkeys(self.candidates) if each not in self._judged]:
            self._judged.add(source)
            self._shell.status("Comparing a rewrite with the original")
            if reasons := self._differences(source):
                self._failure = Failure(source, reasons)
            elif (measured := self._measured(source)).merit <= 0:
                self._failure = Failure(source, [f"It behaves the same, but gains too little. {measured.figures}"])
            elif self.best is None or measured.merit > self.best.merit:
                self.best = measured
        return Standing(self.best is not None, self.best is not None, self._failure)

    def _differences(self, source: str) -> list[str]:
        """Its own constants become inputs too, in case it has a branch that the original has not."""
        differing = self._differing(source, self._oracle.cases)
        if not differing:
            known = len(self._oracle.cases)
            self._oracle.probe_new_constants(source)
            differing = self._differing(source, self._oracle.cases[known:])
        shown = [told for case, told in differing if not case.is_hidden][:_DIFFERENCES_SHOWN]
        if differing:
            return shown or ["It differs from the original on an input that is kept from its writer."]
        if not self._suite.tests:
            return []
        code, grant = self._original.subject
        spec = Spec(code.name, "", (), needs=code.modules[code.name].entry.needs)
        public = self._suite._replace(private=self._suite.private._replace(tests=""))
        return failures(run_tests(self._shell, code_for(self._shell, spec, source), grant, public))[:_DIFFERENCES_SHOWN]

    def _differing(self, source: str, cases: Sequence[Case]) -> list[tuple[Case, str]]:
        (row,) = self._oracle.run([source], [case.test for case in cases])
        any_error = bool(self._original.usage)  # a script has only its exit status
        return [
            (
                case,
                f"{case.test.source[:500]}\nThe original {outcome_in_words(case.cell)}. It {outcome_in_words(cell)}.",
            )
            for case, cell in zip(cases, row, strict=True)
            if not same_outcome(case.cell, cell, any_error)
        ]

    def _measured(self, source: str) -> _Measured:
        original, cases = self._original, self._oracle.cases
        timing = self._timing(source)
        figures, is_simpler, shrinkage = f"Paired runs: {timing}.", False, 0.0
        if original.language == "python":
            before, after = size_of(original.text), size_of(source)
            figures += f" By radon: {before} before, and {after} after."
            is_simpler, shrinkage = after.is_simpler_than(before), sum(before) / sum(after)
        speed_up = timing.before / max(timing.after, 1e-7)
        gains = {"faster": speed_up if timing.is_faster else 0, "simpler": shrinkage if is_simpler else 0}
        (row,) = self._oracle.run([source], [case.test for case in cases])
        lesser = [each for case, cell in zip(cases, row, strict=True) if (each := lesser_difference(case.cell, cell))]
        differences = [f"On {lesser.count(each)} inputs, {each}." for each in dict.fromkeys(lesser)]
        return _Measured(source, figures, gains[self._goal] if self._goal else max(gains.values()), differences)

    def _timing(self, source: str) -> Timing:
        """On the inputs that take the original longest."""
        working = [case for case in self._oracle.cases if not case.cell.crashed]
        slowest = sorted(working, key=lambda case: -case.cell.seconds)[:_TIMED_INPUTS]
        with self._oracle.trials(self._shell.settings.timeout_seconds, lanes=1) as run:
            return paired(run, self._original.subject.source, source, [case.test for case in slowest])
