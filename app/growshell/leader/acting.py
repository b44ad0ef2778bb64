"""Carrying out the actions at the head of the queue, and what each ending means for the request."""

from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from typing import NamedTuple

from growshell.data_manager.state.inbox import find
from growshell.errors import BadInput, CapabilityFailed, Declined, GrowshellError, Waiting
from growshell.evolution.correct import Misrouted
from growshell.front import Unanswered
from growshell.generator.attempt import Unsure
from growshell.leader.actions.action import Action, PutOff, Seen
from growshell.leader.context import Context, Mistake
from growshell.leader.decide import action_of
from growshell.leader.looking import outline_of_error, shape_of_value
from growshell.leader.progress import Ending, Json, SavedOutcome, Step, as_unicode
from growshell.outcome import Outcome
from growshell.runner.record import failure
from growshell.runner.rejection import drop

_BOOKKEEPING = ("id", "standalone", "facts")


class Acted(NamedTuple):
    fields: Json
    """The action, as it stood in the queue."""
    ending: Outcome | Seen | PutOff | Mistake | None

    @property
    def error(self) -> GrowshellError | None:
        return self.ending.error if isinstance(self.ending, Outcome) else None


def act(context: Context) -> list[Acted]:
    """Take the next action from the queue and carry it out, together with those after it that may overlap with it."""
    queue = context.progress.queue
    batch = list(takewhile(lambda fields: action_of(fields).may_overlap(context), queue))
    if len(batch) < 2:
        fields = queue.pop(0)
        return [Acted(fields, _carry_out(context, action_of(fields)))]
    with ThreadPoolExecutor() as pool:
        try:
            endings = list(pool.map(lambda fields: _carry_out(context, action_of(fields)), batch))
        except KeyboardInterrupt:
            context.shell.front.cancel.set()
            raise
    del queue[: len(batch)]
    acted = list(map(Acted, batch, endings))
    # A request waits for one thing at a time. The others have done nothing yet, and are started again after it.
    for extra in [each for each in acted if isinstance(each.error, Waiting)][1:]:
        assert isinstance(extra.error, Waiting)
        if extra.error.pending.id:
            drop(context.shell, find(context.shell.home, extra.error.pending.id))
        acted.remove(extra)
        queue.insert(0, extra.fields)
    return sorted(acted, key=lambda each: each.error is not None)


def _carry_out(context: Context, action: Action) -> Outcome | Seen | PutOff | Mistake | None:
    try:
        return action.carry_out(context)
    except Mistake as mistake:
        return mistake
    except Misrouted:
        raise
    except GrowshellError as error:
        return failure(error)


def note_step(context: Context, acted: Acted) -> None:
    """Enter an ending, with what the model is to hear of it."""
    progress, ending, saved = context.progress, acted.ending, None
    match ending:
        case None:
            kind, told = Ending.DONE, "Done."
        case Seen(text):
            kind, told = Ending.SEEN, text
        case PutOff(text):
            kind, told = Ending.PUT_OFF, text
        case Mistake():
            kind, told = Ending.FAILED, f"That is wrong: {ending.reason}."
        case Outcome(error=None):
            kind, told = Ending.DONE, f"Done. It gave {shape_of_value(ending.result)}, which the user will be shown."
            saved = SavedOutcome.of(ending)
        case Outcome():
            kind, told = Ending.FAILED, f"It failed: {_reason(context, ending)}\nGive other actions for what is left."
    title = action_of(acted.fields).title
    step = Step(action=acted.fields, title=title, turn=progress.turn, ending=kind, told=as_unicode(told), outcome=saved)
    progress.steps.append(step)


def may_replan(context: Context, error: GrowshellError) -> bool:
    """A request of several steps gets one more plan after a failure. One of a single step ends with it."""
    progress = context.progress
    has_steps = progress.queue or any(step.outcome for step in progress.steps)
    return bool(has_steps) and not progress.replanned and isinstance(error, CapabilityFailed | BadInput | Unsure)


def without_repeats(context: Context, actions: list[Json]) -> list[Json]:
    """An action is carried out once, unless one turn asks for it under several ids."""
    earlier = [_essence(step.action) for step in context.progress.steps if step.ending is not Ending.PUT_OFF]
    fresh: list[Json] = []
    for fields in actions:
        twins = [each for each in fresh if _essence(each) == _essence(fields) and each.get("id") == fields.get("id")]
        if not twins and _essence(fields) not in earlier:
            fresh.append(fields)
    return fresh


def _essence(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in _BOOKKEEPING}


def _reason(context: Context, outcome: Outcome) -> str:
    message = str(outcome.error)
    if isinstance(outcome.error, Declined):
        return message.partition("\n")[0]
    try:
        return context.disclosed("an error", message, outline_of_error(message))
    except Unanswered:
        return outline_of_error(message)
