"""Running the workflow. A library's own runs in the sandbox, where the model is all that it can reach."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from growshell.models.interface import Message, Prompt
from growshell.resources.catalog import WORKFLOW
from growshell.resources.workflow import plan_round
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import HttpFailure, HttpReply, Program
from growshell.shell import Shell

MOST_CALLS = 8
MOST_SAMPLES = 32
LONGEST_TEXT = 40_000


class Round(NamedTuple):
    """What a workflow is told."""

    job: str
    candidates: int
    number: int
    failed: str
    reasons: list[str]


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: Literal["candidate", "repair"] = "candidate"
    samples: int = Field(ge=0)
    temperature: float = Field(0.6, ge=0.3, le=1.5)
    """Colder samples would be copies of each other, whose agreement proves nothing."""
    advice: str = Field("", max_length=8_000)


_STEPS = TypeAdapter(list[Step])


class _Unfit(Exception):
    pass


def steps_for(shell: Shell, round: Round) -> list[Step]:
    arguments: dict[str, Any] = dict(zip(("job", "count", "round", "failed", "reasons"), round, strict=True))
    if source := shell.resources.overrides.get(WORKFLOW):
        try:
            return _checked(_run_confined(shell, source, arguments), round)
        except _Unfit as problem:
            shell.resources.set_aside(WORKFLOW, str(problem))
    return _checked(plan_round(**arguments, model=partial(_reply, shell, round.number)), round)


def _run_confined(shell: Shell, source: str, arguments: dict[str, Any]) -> object:
    returned = call(
        shell.home,
        shell.settings,
        Program(WORKFLOW, source),
        plan_round.__name__,
        arguments,
        audience=_ModelService(partial(_reply, shell, arguments["round"])),
        with_model=True,
        seconds=shell.settings.timeout_seconds,
        cancel=shell.front.cancel,
    )
    if returned.denials:
        raise _Unfit(f"the sandbox refused it {returned.denials[0]}")
    if returned.fault:
        raise _Unfit(f"it failed: {returned.fault.exception or returned.fault.kind}: {returned.fault.message[:200]}")
    return returned.value


def _checked(planned: object, round: Round) -> list[Step]:
    try:
        steps = [step for step in _STEPS.validate_python(planned) if step.samples]
    except ValidationError as error:
        first = error.errors()[0]
        raise _Unfit(f"a step is wrong: {'.'.join(map(str, first['loc']))[:80]}: {first['msg']}") from None
    if not 0 < sum(step.samples for step in steps) <= MOST_SAMPLES:
        raise _Unfit(f"a round must ask for 1 to {MOST_SAMPLES} samples")
    if not round.failed and any(step.prompt == "repair" for step in steps):
        raise _Unfit("it asks for a repair where nothing has failed")
    return steps


def _reply(shell: Shell, seed: int, text: str) -> str:
    (reply,) = shell.model.replies([Prompt(WORKFLOW, (Message("user", text),), 1500, 0.3, seed=seed)])
    return reply.text


class _ModelService:
    """The audience of a workflow, which has no user."""

    def __init__(self, reply: Callable[[str], str]) -> None:
        self._reply, self._calls = reply, count(1)
        self.waits: Callable[[], None] = lambda: None

    def consult(self, text: str) -> Callable[[], HttpReply | HttpFailure]:
        if next(self._calls) > MOST_CALLS or len(text) > LONGEST_TEXT:
            limit = f"A workflow has {MOST_CALLS} calls in a round, of up to {LONGEST_TEXT:,} characters."
            return partial(HttpFailure, "stopped", limit)
        asked = text.encode(errors="replace").decode()
        return lambda: HttpReply(200, "OK", (), self._reply(asked).encode(errors="replace"))

    def answer(self, prompt: str) -> None:
        pass

    def yielded(self, values: list[object]) -> None:
        pass

    def printed(self, text: str) -> None:
        pass

    def sleeps(self) -> None:
        pass

    def tick(self) -> None:
        pass
