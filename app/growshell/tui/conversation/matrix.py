"""The candidates-by-tests matrix, drawn to fit its width."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rich.console import Console, ConsoleOptions
from rich.text import Text

from growshell.rendering.text import inert, percent

Cell = Literal["waiting", "passed", "failed", "ran", "crashed"]
_MARKS: dict[Cell, tuple[str, str]] = {
    "waiting": ("·", "dim"),
    "passed": ("✓", "green"),
    "failed": ("✗", "red"),
    "ran": ("•", "cyan"),
    "crashed": ("!", "yellow"),
}
_LABEL_WIDTH = 13
_TAIL_WIDTH = 14


class Row(NamedTuple):
    candidate: int
    cells: Sequence[Cell]
    problem: str = ""


@dataclass(frozen=True)
class MatrixView:
    rows: Sequence[Row]
    winner: int | None
    thrown_out: Collection[int] = ()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        tests = max((len(row.cells) for row in self.rows), default=0)
        room = max(options.max_width - _LABEL_WIDTH - _TAIL_WIDTH, 4)
        gap = " " if tests * 2 <= room else ""
        shown = min(tests, room)
        if tests:
            numbers = "".join("-" + gap if t in self.thrown_out else f"{(t + 1) % 10}{gap}" for t in range(shown))
            more = f" +{tests - shown} more" if tests > shown else ""
            yield Text(f"{'tests':<{_LABEL_WIDTH}}{numbers}{more}", "dim", no_wrap=True)
        for row in self.rows:
            yield self._line(row, shown, gap)
        if tests:
            yield self._legend()

    def _line(self, row: Row, shown: int, gap: str) -> Text:
        won = row.candidate == self.winner
        line = Text(no_wrap=True, overflow="ellipsis")
        line.append(f"candidate {row.candidate + 1}".ljust(_LABEL_WIDTH), "bold" if won else "")
        if row.problem:
            return line.append(" ".join(inert(row.problem).split()), "dim italic")
        for test, cell in enumerate(row.cells[:shown]):
            mark, style = _MARKS[cell]
            line.append(mark + gap, "dim" if test in self.thrown_out else style)
        kept = [cell for test, cell in enumerate(row.cells) if test not in self.thrown_out]
        if any(cell != "waiting" for cell in kept):
            line.append(f" {kept.count('passed') + kept.count('ran'):>2}/{len(kept)}", "" if won else "dim")
        return line.append(" winner" if won else "", "bold green")

    def _legend(self) -> Text:
        seen = {cell for row in self.rows for cell in row.cells} - {"waiting"}
        parts = [f"{mark} {cell}" for cell, (mark, _) in _MARKS.items() if cell in seen]
        return Text("  ".join([*parts, *["- thrown out"] * bool(self.thrown_out)]), "dim")


def gauge(confidence: float, *, accepted: bool = True) -> Text:
    full = round(confidence * 20)
    colour = "green" if accepted else "yellow"
    label = "confidence".ljust(_LABEL_WIDTH)
    return Text.assemble(label, ("━" * full, colour), ("─" * (20 - full), "dim"), (f" {percent(confidence)}", "bold"))
