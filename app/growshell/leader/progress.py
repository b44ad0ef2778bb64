"""How far a request has come. It is plain data, so that a checkpoint can hold it while the request waits."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from growshell.outcome import ChartKind, Outcome, Route
from growshell.runner.values import decode, encode

Json = dict[str, Any]


class SavedOutcome(BaseModel):
    route: Route | None
    capability: str | None
    function: str | None
    values: str
    """Its arguments and its result, in the encoding that keeps their types."""
    confidence: float | None
    printed: str
    notes: tuple[str, ...]
    calls: tuple[str, ...] = ()
    chart: ChartKind = ""
    program: str = ""

    @classmethod
    def of(cls, outcome: Outcome) -> "SavedOutcome":
        return cls(
            route=outcome.route,
            capability=outcome.capability,
            function=outcome.function,
            values=encode([dict(outcome.arguments), outcome.result]).decode(),
            confidence=outcome.confidence,
            printed=as_unicode(outcome.printed),
            notes=tuple(map(as_unicode, outcome.notes)),
            calls=outcome.calls,
            chart=outcome.chart,
            program=outcome.program,
        )

    def restored(self) -> Outcome:
        arguments, result = decode(self.values.encode())
        return Outcome(arguments=arguments, result=result, **self.model_dump(exclude={"values"}))


class Ending(StrEnum):
    DONE = "done"
    SEEN = "seen"
    """It showed the model something."""
    FAILED = "failed"
    PUT_OFF = "put off"
    """The model was told something first, and may ask for the same again."""


class Step(BaseModel):
    """An action that was carried out."""

    action: Json
    title: str
    turn: int
    ending: Ending
    told: str = ""
    """What the model hears of it."""
    outcome: SavedOutcome | None = None


class Pick(BaseModel):
    function: str
    arguments: Json


class Progress(BaseModel):
    queue: list[Json] = Field(default_factory=list)
    """The actions that are yet to be carried out."""
    steps: list[Step] = Field(default_factory=list)
    turn: int = 0
    """How many times the model has decided."""
    answers: list[str] = Field(default_factory=list)
    """What the user typed when asked."""
    found: list[str] = Field(default_factory=list)
    """Capabilities that are listed besides the shortlist."""
    built: list[str] = Field(default_factory=list)
    doubted: Pick | None = None
    """A pick that was not trusted."""
    blind: bool = False
    """Whether the job is to be stated without sight of the functions that could do it, which a small model copies."""
    alone: bool = False
    """Whether the conversation is hidden too, since witnesses have read the request without it."""
    saw_content: bool = False
    """Whether the model has been shown what a file, a page or a program says."""
    replanned: bool = False

    def end_doubt(self) -> None:
        self.doubted, self.blind, self.alone = None, False, False


def as_unicode(text: str) -> str:
    """A file's name may hold bytes that are no text, and JSON cannot."""
    return text.encode(errors="replace").decode()
