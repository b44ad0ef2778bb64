"""A request's answer, from the outcomes of its steps. Results are shown as they were computed, never retyped."""

from growshell.errors import Declined, Waiting
from growshell.leader.actions.arguments import references_in
from growshell.leader.actions.say import OWN_WORDS
from growshell.leader.actions.shape import source_step
from growshell.leader.progress import Ending, Json, Progress, Step
from growshell.outcome import Outcome, Route

_ROUTES: tuple[Route, ...] = ("built", "revised", "computed", "reused", "done", "answered")
"""Of several, the first that a step took is the request's."""


class Stuck(Declined):
    kind = "stuck"


def answer(progress: Progress, last: Outcome | None = None, title: str = "", action: Json | None = None) -> Outcome:
    """`last` is the outcome of the final step, which is not among those of `progress`, and `action` its action."""
    earlier = [(step, step.outcome.restored()) for step in progress.steps if step.outcome]
    if last and not earlier:
        stopped_early = last.error and progress.queue and any(each["action"] != "run" for each in progress.queue)
        return last._replace(notes=(*last.notes, *_not_done(progress, last, title))) if stopped_early else last
    notes = []
    for number, (step, outcome) in enumerate(earlier, 1):
        notes += [f"Step {number} is done: {step.title}", *outcome.notes]
    if last and last.error:
        notes += [*last.notes, *_not_done(progress, last, title)]
        return last._replace(notes=tuple(notes), calls=_calls([outcome for _, outcome in earlier]))
    if last:
        notes += [f"Step {len(earlier) + 1} is done: {title}", *last.notes]
    outcomes = [outcome for _, outcome in earlier] + ([last] if last else [])
    taken = _taken_by_others(progress.steps, action or {})
    final = [outcome for step, outcome in earlier if step not in taken] + ([last] if last else [])
    return _combined(outcomes, final, notes)


def stuck(progress: Progress, why: str) -> Stuck:
    tried = "; ".join(_in_words(step) for step in progress.steps if step.told)
    return Stuck(f"The model {why}, so the request was stopped. It tried: {tried or 'nothing'}")


def _taken_by_others(steps: list[Step], last_action: Json) -> list[Step]:
    """The steps whose results were passed on, as an argument or to be shaped."""
    actions = [*(step.action for step in steps), last_action]
    passed_on = references_in([each.get("arguments") for each in actions])
    passed_on += [name for each in actions for name in each.get("results", ())]
    taken = [step for step in steps if step.action.get("id") in passed_on]
    for place, action in enumerate(actions):
        was_done = place == len(steps) or steps[place].outcome
        if action.get("action") == "shape" and was_done:
            source = source_step(action.get("of", ""), steps[:place])
            taken += [] if source is None else [steps[source]]
    return taken


def _combined(outcomes: list[Outcome], final: list[Outcome], notes: list[str]) -> Outcome:
    """The results that no other step took are the answer. Words beside a computed result are only a note."""
    words = [each for each in final if each.function is None and isinstance(each.result, str)]
    computed = [each for each in final if each not in words and each.result is not None]
    result: object = "\n".join(str(each.result) for each in words) or None
    if computed:
        result = [each.result for each in computed] if len(computed) > 1 else computed[0].result
        notes = [note for note in notes if note != OWN_WORDS]
        notes += [f"The model adds: {each.result}" if OWN_WORDS in each.notes else str(each.result) for each in words]
    routes = {outcome.route for outcome in outcomes}
    confidences = [outcome.confidence for outcome in outcomes if outcome.confidence is not None]
    return (computed or final)[-1]._replace(
        route=next((route for route in _ROUTES if route in routes), None),
        result=result,
        confidence=min(confidences, default=None),
        printed="".join(outcome.printed for outcome in outcomes),
        notes=tuple(notes),
        calls=_calls(outcomes),
        was_live=len(outcomes) == 1 and outcomes[0].was_live,
        parts=tuple(computed) if len(computed) > 1 else (),
        chart=computed[0].chart if len(computed) == 1 else "",
        program="\n\n".join(outcome.program for outcome in outcomes if outcome.program),
    )


def _calls(outcomes: list[Outcome]) -> tuple[str, ...]:
    calls: list[str] = []
    for outcome in outcomes:
        calls += [outcome.function] if outcome.function else outcome.calls
    return tuple(calls)


def _not_done(progress: Progress, last: Outcome, title: str) -> list[str]:
    number = sum(bool(step.outcome) for step in progress.steps) + 1
    if isinstance(last.error, Waiting):
        return [f"Step {number} waits: {title}. The request goes on once you have accepted it."]
    return [f"Step {number} failed: {title}. No later step was run."] if title else []


def _in_words(step: Step) -> str:
    if step.ending is not Ending.FAILED:
        return step.title
    reason = step.told.partition("\n")[0].partition(": ")[2]
    return f"{step.title} ({reason[:200].rstrip('.')})"
