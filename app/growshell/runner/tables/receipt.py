"""The record of one read: the rows read, the lines left out, the columns converted and the doubts that remain."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from growshell.runner.tables.doubts import Answers, Doubt, Unsettled, no_answers
from growshell.runner.tables.grid import shown

MOST_LISTED = 8


class Choice(NamedTuple):
    """A column that was read in one of two ways on the user's word."""

    topic: str
    problem: str
    readings: Mapping[str, str]
    advice: str
    way: str
    other_values: list[object]


@dataclass
class Receipt:
    source: str
    answers: Answers = no_answers
    unit: str = "line"
    layout: tuple[str, ...] = ()
    """The column names as the file has them."""
    columns: tuple[str, ...] = ()
    """The column names as the rows have them."""
    size: int = 0
    header: int | None = None
    left_out: dict[str, list[int]] = field(default_factory=dict)
    """Line numbers, by the reason."""
    converted: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    proven: dict[str, str] = field(default_factory=dict)
    """The columns that can be read in one way only, such as with "the day first"."""
    chosen: dict[str, Choice] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def leave_out(self, reason: str, lines: Iterable[int]) -> None:
        for line in lines:
            self.left_out.setdefault(reason, []).append(line)

    def choose(self, topic: str, problem: str, readings: Mapping[str, str], advice: str, column: str = "") -> str:
        """The reading that the user chose. Raises Unsettled if they have chosen none."""
        doubt = Doubt(self.source, self.layout, topic, problem, readings, advice, column)
        answer = self.answers(doubt) if readings else None
        if answer is None:
            raise Unsettled(doubt)
        self.note_answer(doubt, answer)
        return answer

    def note_answer(self, doubt: Doubt, answer: str) -> None:
        undo = f"growshell tables forget {doubt.key[:6]}"
        self.remarks.append(f"Your answer about {doubt.about}: {answer} (to take it back: {undo})")

    def __str__(self) -> str:
        rows = "1 row" if self.size == 1 else f"{self.size:,} rows"
        below = f" below the names in {self.unit} {self.header}" if self.header and self.header > 1 else ""
        sentences = [f"{self.source}: read {rows}{below}"]
        if self.left_out:
            reasons = [f"{spans(self.unit, lines)} ({reason})" for reason, lines in self.left_out.items()]
            sentences.append(f"Left out {listed(reasons)}")
        if self.converted:
            sentences.append(f"Read {self._conversions()}")
        sentences += self.remarks
        if self.doubts:
            sentences.append(f"In doubt, and not read: {listed([shown(doubt.column) for doubt in self.doubts])}")
        return ". ".join(sentences) + "."

    def _conversions(self) -> str:
        by_kind: dict[str, list[str]] = {}
        for name, kind in self.converted.items():
            by_kind.setdefault(kind, []).append(shown(name))
        return "; ".join(f"{listed(names)} as {kind}" for kind, names in by_kind.items())


def notes_for(receipts: Sequence[Receipt]) -> list[str]:
    """Where there are many tables, those of which there is the same to say share one note."""
    if len(receipts) <= MOST_LISTED:
        return list(map(str, receipts))
    alike: dict[str, list[Receipt]] = {}
    for receipt in receipts:
        alike.setdefault(str(replace(receipt, source="", size=0)), []).append(receipt)
    notes = []
    for group in alike.values():
        sources, size = listed([receipt.source for receipt in group]), sum(receipt.size for receipt in group)
        notes.append(str(replace(group[0], source=sources, size=size)))
    return notes


def listed(items: Sequence[str]) -> str:
    text = ", ".join(items[:MOST_LISTED])
    return text if len(items) <= MOST_LISTED else f"{text} and {len(items) - MOST_LISTED:,} more"


def spans(unit: str, lines: Sequence[int]) -> str:
    """Such as `lines 1-3, 7`."""
    runs: list[list[int]] = []
    for line in sorted(lines):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    numbers = listed([str(first) if first == last else f"{first}-{last}" for first, last in runs])
    return f"{unit} {numbers}" if len(lines) == 1 else f"{unit}s {numbers}"
