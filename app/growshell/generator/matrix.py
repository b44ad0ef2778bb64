"""The matrix of one build: its candidates, its tests, and the sandbox that fills in the cells."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Self

from growshell.events import CandidateArrived, CellFilled, TestArrived
from growshell.generator.outage import OutageWatch
from growshell.generator.task import Task
from growshell.runner.access import broker_for
from growshell.runner.blame import fault_in, is_deliberate
from growshell.runner.sandbox.cells import failing_if_it_loses_files
from growshell.runner.sandbox.jobs import Program, Web
from growshell.runner.sandbox.trials import LANES, Trials
from growshell.runner.services.judgement import Judgement
from growshell.runner.services.web.recordings import Recorder
from growshell.shell import Shell
from growshell_validators.matrix import REFUSAL, Cell, Origin, Test

_LANES_THAT_WAIT = 6
"""Tests that call the model spend their time waiting for it."""


class Matrix:
    def __init__(self, shell: Shell, task: Task) -> None:
        self._shell, self._spec = shell, task.spec
        self._may_leave_files = bool(task.current or task.spec.needs.programs)
        """Code that is in use, and other programs, may have always left temporary files behind."""
        self.clock = datetime.now().replace(microsecond=0)
        judgement = Judgement(shell, task.spec.name) if task.grant.model else None
        if judgement:  # now, since the calls come from the sandboxes' threads
            judgement.get_leave("texts that its candidates make from their tests and your input")
        self.recorder = Recorder(broker_for(shell, task.grant, task.given_hosts), judgement)
        self._web = OutageWatch(self.recorder)
        self.candidates: list[str] = []
        self.tests: list[Test] = []
        self.cells: list[list[Cell]] = []
        self.refused: list[str] = []
        """Why each candidate that takes no part was refused."""
        self.numbers: list[int] = []
        """Each candidate's number in the events, which also count those that were refused."""
        self._stack = ExitStack()
        self.run = self._stack.enter_context(self.trials(task.program))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def trials(self, program: Program, web: Web | None = None) -> Trials:
        """A sandbox with this build's clock and web replies."""
        shell = self._shell
        lanes = _LANES_THAT_WAIT if self._spec.needs.model else LANES
        return Trials(
            shell.home,
            shell.settings,
            program,
            shell.front.cancel,
            clock=self.clock,
            web=lambda: web or self._web,
            lanes=lanes,
        )

    def refuse(self, source: str, problem: str) -> None:
        self._shell.front.emit(CandidateArrived(len(self.candidates) + len(self.refused), source, problem))
        self.refused.append(problem)

    def add_candidate(self, source: str) -> None:
        self.numbers.append(len(self.candidates) + len(self.refused))
        self._shell.front.emit(CandidateArrived(self.numbers[-1], source, ""))
        self.candidates.append(source)
        self.cells.append([])

    def drop_candidates(self, reasons: Sequence[str]) -> None:
        """Take out each candidate whose reason is not empty."""
        for place in reversed(range(len(reasons))):
            if reasons[place]:
                del self.candidates[place], self.cells[place], self.numbers[place]
                self.refused.append(reasons[place])

    def add_tests(self, tests: Sequence[Test]) -> None:
        for test in tests:
            if all((test.source, test.origin) != (known.source, known.origin) for known in self.tests):
                self._shell.front.emit(TestArrived(len(self.tests), test.source, test.origin, test.asserts))
                self.tests.append(test)

    def real_cell(self, row: Sequence[Cell]) -> Cell | None:
        """What a program did on the request's own call."""
        return next((cell for test, cell in zip(self.tests, row, strict=False) if test.origin is Origin.REQUEST), None)

    def fill(self) -> None:
        """Run every cell that is still empty."""
        for done in sorted({len(row) for row in self.cells} - {len(self.tests)}):
            places = [place for place, row in enumerate(self.cells) if len(row) == done]
            rows = self.run([self.candidates[place] for place in places], self.tests[done:])
            self._web.raise_if_down()
            for place, row in zip(places, rows, strict=True):
                for column, cell in enumerate(row, done):
                    self._set(place, column, cell)

    def _set(self, place: int, column: int, cell: Cell) -> None:
        if self.tests[column].origin is Origin.REQUEST:
            if self._refuses_on_purpose(cell):
                cell = Cell(passed=True, returned=(REFUSAL,))
            elif not self._may_leave_files:
                cell = failing_if_it_loses_files(cell)
        self.cells[place].append(cell)
        self._shell.front.emit(CellFilled(self.numbers[place], column, cell.passed, cell.error))

    def _refuses_on_purpose(self, cell: Cell) -> bool:
        """The error is the answer where the spec foresees one, or where a record that was asked for is not there."""
        main = self._spec.main
        foreseen = bool(main.raises) or main.signature.keeps_data
        return foreseen and cell.crashed and is_deliberate(fault_in(cell))
