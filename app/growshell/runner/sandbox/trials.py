"""Candidates on tests: every cell is a fresh guest, forked from a warden that is already warm."""

import json
import math
import os
import pickle
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, Self

from growshell.cancel import Cancel
from growshell.errors import CapabilityFailed
from growshell.home import Home
from growshell.runner.looking.parser import Parser
from growshell.runner.sandbox.cells import Witness, cell_of, files_left, normalised
from growshell.runner.sandbox.exchange import MB, Limits, code_of, confinement, for_tests, run_job
from growshell.runner.sandbox.jobs import Fault, Program, Web
from growshell.runner.sandbox.preload import GUEST, imported_by
from growshell.runner.sandbox.process import Sandbox
from growshell.runner.sandbox.protocol import CellTask, Job, Order
from growshell.runner.sandbox.selftest import proven_sandbox
from growshell.runner.staging.stage import stage
from growshell.runner.tables.rows import Rows, doubts_in
from growshell.runner.tables.watch import IN_DOUBT, sees_past_tripwires
from growshell.settings import Settings
from growshell_validators.matrix import Cell, Origin, Test

LANES = min(4, os.cpu_count() or 1)
TIMEOUTS_BORNE = 2
GIVEN_BYTES_A_SECOND = 2 * MB
"""A test gets more time for a big input."""
IMPORT_SECONDS = 10
"""And for importing packages, which no warden loads ahead."""
_PRIORITY = (Origin.USER, Origin.REQUEST, Origin.GENERATED, Origin.DERIVED)
"""Tests run in this order, so that slowness on made-up inputs does not cost a candidate those that matter."""


_numbers = count()


class _Kept(NamedTuple):
    value: object
    """Held so that no other value gets its id."""
    number: int
    """By which the wardens know it."""


class Trials:
    """The validators' Executor. Each candidate's source takes the place of the program's."""

    def __init__(
        self,
        home: Home,
        settings: Settings,
        program: Program,
        cancel: Cancel,
        *,
        clock: datetime | None = None,
        web: Callable[[], Web] | None = None,
        on_cell: Callable[[int, int, Cell], None] | None = None,
        lanes: int = LANES,
        traced: str = "",
    ) -> None:
        self._home, self._settings, self._program, self._cancel = home, for_tests(settings), program, cancel
        self._clock = clock.timestamp() if clock else None
        self._traced = traced
        self._web, self._on_cell, self._count = web, on_cell, lanes
        self._kept: dict[int, _Kept] = {}
        self._pickled: dict[int, bytes] = {}
        self._doubts: set[str] = set()
        """The keys of the doubts that cells have met."""
        self._idle: SimpleQueue[Sandbox] = SimpleQueue()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._lanes = [stack.enter_context(proven_sandbox(self._home, self._cancel)) for _ in range(self._count)]
            self._parser = stack.enter_context(Parser(self._home, self._settings, self._cancel, math.inf))
            self._pool = stack.enter_context(ThreadPoolExecutor(self._count))
            self._stack = stack.pop_all()
        for lane in self._lanes:
            self._idle.put(lane)
        return self

    def __exit__(self, *_: object) -> None:
        self._abandon()
        self._stack.close()

    def __call__(self, candidates: Sequence[str], tests: Sequence[Test]) -> list[list[Cell]]:
        """If a candidate uses a column in doubt, the user is asked where that can be done, and all run again."""
        while True:
            self._doubts.clear()
            cells = self._run_all(candidates, tests)
            if not self._settle_a_doubt(candidates, tests):
                return cells

    def _settle_a_doubt(self, candidates: Sequence[str], tests: Sequence[Test]) -> bool:
        tables = [value for test in tests for value in test.given.values() if isinstance(value, Rows)]
        for rows in tables:
            for doubt in doubts_in({"": rows}):
                if rows.settle and (doubt.key in self._doubts or sees_past_tripwires(candidates)):
                    rows.settle(doubt)
                    del self._kept[id(rows)]
                    return True
        return False

    def _run_all(self, candidates: Sequence[str], tests: Sequence[Test]) -> list[list[Cell]]:
        self._cancel.check()
        tasks = [self._task(test) for test in tests]
        preload = self._preload(candidates, tasks)
        timeouts: Counter[int] = Counter()

        def run(row: int, column: int) -> Cell:
            if timeouts[row] >= TIMEOUTS_BORNE:
                return Cell(
                    False,
                    error="It was not run, having hit the time limit on other tests.",
                    crashed=True,
                    is_cut_short=True,
                )
            lane = self._idle.get()
            try:
                cell, fault = self._run(lane, candidates[row], tasks[column], preload)
            finally:
                self._idle.put(lane)
            if fault and fault.kind == "timeout":
                timeouts[row] += 1
            return cell

        columns = sorted(range(len(tests)), key=lambda column: _PRIORITY.index(tests[column].origin))
        cells: dict[tuple[int, int], Cell] = {}
        try:
            places = {self._pool.submit(run, i, j): (i, j) for j in columns for i in range(len(candidates))}
            for future in as_completed(places):
                cell = cells[places[future]] = future.result()
                if self._on_cell:
                    self._on_cell(*places[future], cell)
        except BaseException:
            self._abandon()
            raise
        return [[cells[row, column] for column in range(len(tests))] for row in range(len(candidates))]

    def _abandon(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for lane in self._lanes:
            lane.kill()

    def _task(self, test: Test) -> CellTask:
        """Paths are staged for each cell. Every other given value goes to each warden once."""
        paths = {name: value for name, value in test.given.items() if _paths_in(value)}
        kept = {name: self._keep(value) for name, value in test.given.items() if name not in paths}
        return CellTask(
            test.source,
            paths,
            kept,
            self._clock,
            with_data=bool(re.search(r"\bdb\b", test.source)),
            traced=self._traced,
        )

    def _keep(self, value: object) -> int:
        if id(value) not in self._kept:
            kept = self._kept[id(value)] = _Kept(value, next(_numbers))
            self._pickled[kept.number] = pickle.dumps(value)
        return self._kept[id(value)].number

    def _preload(self, candidates: Sequence[str], tasks: Sequence[CellTask]) -> tuple[str, ...]:
        sources = (*candidates, *self._program.imports.values(), *(task.source for task in tasks))
        may_sleep = any("sleep" in source for source in sources)
        needed = {
            f"{GUEST}.cell": True,
            f"{GUEST}.database": any(task.with_data for task in tasks),
            "pytest": any("pytest" in task.source for task in tasks),
            "time_machine": self._clock is not None or may_sleep,
            f"{GUEST}.clock": may_sleep,
            f"{GUEST}.scripts": any(f"{GUEST}.scripts" in source for source in candidates),
        }
        return (*filter(needed.get, needed), *imported_by(sources))

    def _run(self, lane: Sandbox, source: str, task: CellTask, preload: tuple[str, ...]) -> tuple[Cell, Fault | None]:
        given = {number: self._pickled[number] for number in task.kept.values()}
        order = Order(preload, {number: value for number, value in given.items() if number not in lane.kept})
        seconds = self._settings.test_timeout_seconds + sum(map(len, given.values())) // GIVEN_BYTES_A_SECOND
        if self._program.packages:
            seconds += IMPORT_SECONDS
        limits = Limits(seconds, self._settings.output_mb * MB, testing=True)
        web = Witness(self._web()) if self._web else None
        with ExitStack() as stack:
            folder = stack.enter_context(lane.folder())
            paths = [path for value in task.given.values() for path in _paths_in(value)]
            staged = stage(paths, stack.enter_context(lane.folder()), self._home) if paths else None
            program = replace(self._program, source=source)
            if staged:
                task = task._replace(given=staged.arguments_for(program, task.given))
            job = Job(
                confinement(self._home, self._settings, folder, staged),
                code_of(program),
                task,
                str(staged.root) if staged else None,
            )
            transcript = run_job(lane, order, job, limits, web, self._cancel, _normalising(folder))
            files = files_left(folder, self._parser, with_hidden=not program.programs)
            if staged:
                try:
                    files = staged.outside(files) | staged.effects(self._parser)
                except CapabilityFailed as error:
                    transcript = transcript._replace(fault=transcript.fault or Fault("exception", str(error)))
        if doubts := [str(message[1]) for message in transcript.messages if message[:1] == ["doubt"] and message[1:]]:
            self._doubts.update(doubts)
            transcript = transcript._replace(messages=[], fault=Fault("exception", IN_DOUBT))
        cell = cell_of(transcript, files, web.sent if web else [])
        if staged:
            returned, effects, message = staged.outside((cell.returned, cell.effects, cell.error))
            cell = replace(cell, returned=returned, effects=effects, error=message)
        return cell, transcript.fault


def _paths_in(value: object) -> list[Path]:
    """A parameter takes a path or a flat collection of them, so rows are not searched."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list | tuple | set | frozenset):
        return [item for item in items if isinstance(item, Path)]
    return [value] if isinstance(value, Path) else []


def _normalising(folder: Path) -> Callable[[bytes], bytes]:
    spelled = json.dumps(str(folder))[1:-1]

    def rewrite(message: bytes) -> bytes:
        if re.match(rb'\["ask", ?\d+, ?"program"', message):  # a program needs the true paths
            return message
        return normalised(message.decode("latin-1"), spelled).encode("latin-1")

    return rewrite
