"""One build as it is being watched: what has arrived so far, and how that is drawn."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from growshell.events import CandidateArrived, CellFilled, Judged, Specified, TestArrived
from growshell.rendering.text import counted, inert
from growshell.rendering.values import render_code
from growshell.tui.conversation.matrix import Cell, MatrixView, Row, gauge

GLIMPSE_LINES = 6
BuildEvent = CandidateArrived | TestArrived | CellFilled | Judged


class Growth:
    def __init__(self, spec: Specified) -> None:
        self._spec = spec
        self._candidates: dict[int, CandidateArrived] = {}
        self._tests: dict[int, TestArrived] = {}
        self._cells: dict[tuple[int, int], bool] = {}
        self._judged: Judged | None = None

    def take(self, event: BuildEvent) -> None:
        match event:
            case CandidateArrived():
                self._candidates[event.candidate] = event
            case TestArrived():
                self._tests[event.test] = event
            case CellFilled():
                self._cells[event.candidate, event.test] = event.passed
            case Judged():
                self._judged = event

    def line(self) -> Text:
        """The whole build, folded."""
        parts = [f"{counted(len(self._candidates), 'candidate')} × {counted(len(self._tests), 'test')}"]
        judged = self._judged
        if judged and judged.thrown_out:
            parts.append(f"{len(judged.thrown_out)} thrown out")
        return Text(f"▸ {inert(self._spec.name)}: {', '.join(parts)} · ctrl+o to watch", "dim")

    def view(self, *, live: bool) -> RenderableType:
        """While it is live, code is only glimpsed, so that the matrix stays in sight."""
        return Group(*self._parts(live))

    def _parts(self, live: bool) -> Iterator[RenderableType]:
        spec, judged = self._spec, self._judged
        yield render_code(spec.signature, "python")
        yield Text.assemble(inert(spec.description), (f"  {inert(spec.result_kind)} result", "dim"))
        if not self._candidates:
            return
        leader = judged.winner if judged else None
        shown = self._candidates.get(-1 if leader is None else leader) or [*self._candidates.values()][-1]
        source = shown.source.strip()
        if live:
            code = source[max(source.find("def "), 0) :]
            source = "\n".join([line for line in code.split("\n") if line.strip()][:GLIMPSE_LINES])
        if source:
            yield Text(f"\ncandidate {shown.candidate + 1}", "dim")
            yield Padding(_code(source, wrap=not live), (0, 0, 0, 2))
        yield Text()
        winner = leader if judged and judged.accepted else None
        yield MatrixView(list(self._rows()), winner, judged.thrown_out if judged else ())
        if judged:
            yield gauge(judged.confidence, accepted=judged.accepted)
        if judged and judged.thrown_out and not live:
            table = Table.grid(Column(width=13, style="dim"), Column(ratio=1), expand=True)
            for number in sorted(self._tests.keys() & set(judged.thrown_out)):
                table.add_row(f"test {number + 1}", _code(self._tests[number].source, wrap=True))
            yield from (Text("\nthrown out", "dim"), table)

    def _rows(self) -> Iterator[Row]:
        tests = range(max(self._tests, default=-1) + 1)
        for number, candidate in sorted(self._candidates.items()):
            yield Row(number, [self._cell(number, test) for test in tests], candidate.problem)

    def _cell(self, candidate: int, test: int) -> Cell:
        passed = self._cells.get((candidate, test))
        if passed is None or test not in self._tests:
            return "waiting"
        if self._tests[test].asserts:
            return "passed" if passed else "failed"
        return "ran" if passed else "crashed"


def _code(source: str, *, wrap: bool) -> Text:
    text = render_code(source, "python")
    text.no_wrap, text.overflow = not wrap, "fold" if wrap else "ellipsis"
    return text
