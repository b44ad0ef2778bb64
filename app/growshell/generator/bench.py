"""The matrix of one build: its candidates, its tests, and the sandbox that fills in the cells."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from types import TracebackType
from typing import Self

from growshell.events import CandidateArrived, CellFilled, TestArrived
from growshell.generator.spec import Order
from growshell.runner.access import broker_for
from growshell.runner.sandbox.jobs import Program, Web
from growshell.runner.sandbox.trials import Trials
from growshell.runner.services.web.hosts import hosts_in
from growshell.runner.services.web.recordings import Recorder
from growshell.shell import Shell
from growshell_validators.matrix import Cell, Test


class Bench:
    def __init__(self, shell: Shell, order: Order) -> None:
        self._shell = shell
        self.clock = datetime.now().replace(microsecond=0)
        self.recorder = Recorder(broker_for(shell, order.grant, hosts_in(order.given)))
        self.candidates: list[str] = []
        self.tests: list[Test] = []
        self.cells: list[list[Cell]] = []
        self.refused: list[str] = []
        self.numbers: list[int] = []
        """Each candidate's number in the events, which also count those that were refused."""
        self._stack = ExitStack()
        self.run = self._stack.enter_context(self.trials(order.program))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stack.__exit__(kind, error, trace)

    def trials(self, program: Program, web: Web | None = None) -> Trials:
        """A sandbox with this build's clock and web replies."""
        shell = self._shell
        return Trials(
            shell.home, shell.settings, program, shell.front.cancel, clock=self.clock, web=lambda: web or self.recorder
        )

    def refuse(self, source: str, problem: str) -> None:
        self._shell.front.emit(CandidateArrived(len(self.candidates) + len(self.refused), source, problem))
        self.refused.append(problem)

    def add_candidate(self, source: str) -> None:
        self.numbers.append(len(self.candidates) + len(self.refused))
        self._shell.front.emit(CandidateArrived(self.numbers[-1], source, ""))
        self.candidates.append(source)
        self.cells.append([])

    def add_tests(self, tests: Sequence[Test]) -> None:
        for test in tests:
            if all((test.source, test.origin) != (known.source, known.origin) for known in self.tests):
                self._shell.front.emit(TestArrived(len(self.tests), test.source, test.origin, test.asserts))
                self.tests.append(test)

    def fill(self) -> None:
        """Run every cell that is still empty."""
        for done in sorted({len(row) for row in self.cells} - {len(self.tests)}):
            rows = [i for i, row in enumerate(self.cells) if len(row) == done]
            for i, cells in zip(rows, self.run([self.candidates[i] for i in rows], self.tests[done:]), strict=True):
                self.cells[i] += cells
                for j, cell in enumerate(cells, done):
                    self._shell.front.emit(CellFilled(self.numbers[i], j, cell.passed, cell.error))
