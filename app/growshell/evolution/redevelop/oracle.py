"""The inputs on which a rewrite is compared with the original, and what the original does on each."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, Self

from growshell.errors import Declined
from growshell.evolution.redevelop.original import Original
from growshell.generator.task import PRIVATE
from growshell.models.interface import Prompt
from growshell.prompts import FENCE, render
from growshell.runner.access import program_of
from growshell.runner.data import read_data
from growshell.runner.replay import hidden_call, recent_calls
from growshell.runner.sandbox.trials import Trials
from growshell.shell import Shell
from growshell_validators.assertions import call_test, inputs_of
from growshell_validators.branches import boundary_inputs, scenarios_in, statement_lines
from growshell_validators.inputs import derive_inputs
from growshell_validators.likeness import same_outcome
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.mending import code_in

FEWEST_CASES = 8
_PAST_CALLS = 10
_DERIVED, _AT_BOUNDARIES = 30, 90
_ROUNDS = 3
_BATCH = 10
_SECONDS_FOR_MADE_UP_INPUTS = 30
_SECONDS_AT_A_NEW_CONSTANT = 5


class Case(NamedTuple):
    test: Test
    cell: Cell
    """What the original did."""

    @property
    def is_hidden(self) -> bool:
        """Whether the writer never sees it, nor what went wrong on it."""
        return self.test.sample == PRIVATE or hashlib.sha256(self.test.source.encode()).digest()[0] % 2 == 0


class Oracle:
    """Its sandboxes last as long as its `with` block."""

    def __init__(self, shell: Shell, original: Original) -> None:
        self._shell, self._original = shell, original
        self._program = program_of(shell, *original.subject)
        self._clock = datetime.now().replace(microsecond=0)
        self._tried: set[str] = set()
        self._unsteady = 0
        self.cases: list[Case] = []
        self.too_slow: dict[str, str] = {}
        """By rewrite, a call at one of its own constants that could not be compared."""
        self.unreached = statement_lines(original.text) if original.traced_file else set()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.run = stack.enter_context(self.trials(self._shell.settings.timeout_seconds))
            self._quickly = stack.enter_context(self.trials(1, self._original.traced_file))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def trials(self, seconds: float, traced: str = "", lanes: int = 2) -> Trials:
        shell, settings = self._shell, replace(self._shell.settings, test_timeout_seconds=seconds)
        return Trials(
            shell.home, settings, self._program, shell.front.cancel, clock=self._clock, lanes=lanes, traced=traced
        )

    def gather(self, stored_tests: str) -> None:
        shell, name = self._shell, self._program.name
        data = read_data(shell.home, name)
        for signature in self._original.functions:
            past = [hidden_call(signature, each, data) for each in recent_calls(shell, name, signature, _PAST_CALLS)]
            tested = [call_test(signature, each, Origin.GENERATED) for each in inputs_of(stored_tests, signature)]
            self._add([*(replace(test, sample=PRIVATE) for test in past), *tested], is_made_up=False)
        for round in range(_ROUNDS):
            shell.status("Writing inputs that reach its branches")
            before = set(self.unreached)
            self._add(self._written_inputs(round), is_made_up=False)
            if not round:
                self._derive()
                self._add(self._at_boundaries(self._original.text), is_made_up=True)
            if len(self.cases) >= FEWEST_CASES and (not self.unreached or (round and self.unreached == before)):
                break
        if self._unsteady > len(self.cases) // 10:
            raise Declined(f"{name} gives other results from one run to the next, so no rewrite can be held to it.")
        if sum(not case.cell.crashed for case in self.cases) < FEWEST_CASES // 2 or len(self.cases) < FEWEST_CASES:
            errors = [case.cell.error.partition("\n")[0] for case in self.cases if case.cell.crashed]
            raise Declined(f"Too few inputs were found on which {name} works. {errors[0] if errors else ''}".strip())

    def probe_new_constants(self, rewrite: str) -> None:
        """A constant that only the rewrite has may be a limit, so the original gets more time on these inputs."""
        tests = self._at_boundaries(rewrite, known=self._original.text)
        with self.trials(_SECONDS_AT_A_NEW_CONSTANT) as patiently:
            if too_slow := self._add(tests, is_made_up=True, first_try=patiently):
                self.too_slow[rewrite] = too_slow[0].source

    def _at_boundaries(self, source: str, known: str = "") -> list[Test]:
        """Inputs made from the constants in some code, since a rare branch often turns on one."""
        tests = []
        for signature in self._original.functions:
            seen = inputs_of([case.test for case in self._by_speed() if not case.cell.crashed], signature)
            made = boundary_inputs(source, seen, _AT_BOUNDARIES // len(self._original.functions), known)
            tests += [call_test(signature, each, Origin.DERIVED) for each in made]
        return tests

    def _derive(self) -> None:
        for signature in self._original.functions:
            made = derive_inputs(signature, inputs_of([case.test for case in self._by_speed()], signature), _DERIVED)
            self._add([call_test(signature, each, Origin.DERIVED) for each in made], is_made_up=True)

    def _by_speed(self) -> list[Case]:
        """The quick ones that were written, and hold nothing of the user's."""
        return [case for case in self.cases if case.test.origin is Origin.GENERATED and case.cell.seconds < 0.1]

    def _written_inputs(self, round: int) -> list[Test]:
        original, lines = self._original, self._original.text.split("\n")
        unreached = (
            [f"{number}: {lines[number - 1].strip()}" for number in sorted(self.unreached)[:20]] if round else []
        )
        messages = render("inputs", original=original, unreached=unreached)
        prompt = Prompt("inputs", messages, 2500, 0.7, 2, 100 * round, opening=f"{FENCE}def case_1(", stop=("\n```",))
        names = [signature.name for signature in original.functions]
        return [
            test for reply in self._shell.model.replies([prompt]) for test in scenarios_in(code_in(reply.text), names)
        ]

    def _add(self, tests: Sequence[Test], is_made_up: bool, first_try: Trials | None = None) -> list[Test]:
        """An input on which the original differs from itself decides nothing. Gives those on which it is too slow."""
        fresh = [test for test in tests if test.given or test.source not in self._tried]
        fresh = fresh if any(test.given for test in fresh) else list({test.source: test for test in fresh}.values())
        self._tried.update(test.source for test in fresh)
        source, deadline = self._program.source, time.monotonic() + _SECONDS_FOR_MADE_UP_INPUTS
        too_slow: list[Test] = []
        for start in range(0, len(fresh), _BATCH):
            if is_made_up and time.monotonic() > deadline:
                return [*too_slow, *fresh[start:]]
            batch = fresh[start : start + _BATCH]
            (traced,) = (first_try or self._quickly)([source], batch)
            too_slow += [test for test, cell in zip(batch, traced, strict=True) if cell.is_cut_short]
            pairs = [
                (test, cell) for test, cell in zip(batch, traced, strict=True) if not (is_made_up and cell.is_cut_short)
            ]
            (cells,) = self.run([source], [test for test, _ in pairs])
            for (test, first), cell in zip(pairs, cells, strict=True):
                if cell.is_cut_short or not (cell.crashed or cell.returned):
                    continue
                if not (first.is_cut_short or same_outcome(first, cell)):
                    self._unsteady += 1
                    continue
                self.cases.append(Case(test, cell))
                self.unreached -= first.lines
        return too_slow
