"""The Leader's loop.

    decide ---> act ---> the answer
      ^         | ^ |
      '---------' | '--> wait ---.
                  '--------------'

The model decides on actions, and `act` carries them out in turn. After a look, a question or a mistake the model
decides again. If something needs the user and nobody is there, the loop is interrupted in `wait`, and its checkpoint
stays in the database until `resume`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypedDict

import langsmith
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from growshell.data_manager.state.inbox import Held, hold
from growshell.errors import GrowshellError, ModelUnavailable, Waiting
from growshell.events import Planned
from growshell.front import Question, Unanswered
from growshell.generator.profiles.profile import Profile, profile_of
from growshell.leader.acting import Acted, act, may_replan, note_step, without_repeats
from growshell.leader.answer import answer, stuck
from growshell.leader.checkpoints import Paused, ReplyLog, checkpointer, keep_paused, new_thread
from growshell.leader.commands import Commands
from growshell.leader.context import Context, Mistake
from growshell.leader.decide import action_of, decide, list_functions
from growshell.leader.progress import Ending, Progress
from growshell.leader.request import Request
from growshell.outcome import Outcome
from growshell.runner.call import Call
from growshell.runner.record import failure
from growshell.shell import Shell

Next = Command[Literal["decide", "act", "wait", "__end__"]]


class State(TypedDict, total=False):
    """What a checkpoint holds. It is JSON text, so that it does not depend on where a class lives."""

    progress: str
    waiting: str
    """The action that waits; empty if it is the model's turn that does."""


@dataclass
class Live:
    """What lasts only as long as this process works on the request."""

    context: Context
    outcome: Outcome | None = None
    """The answer, or why there is none yet."""
    settled: Outcome | None = None
    """On resuming, what came of the inbox's item, unless that was only a question."""
    resumed: bool = False
    """If so it has left the inbox, and must go back there when the model is unavailable."""
    setback: Outcome | None = None
    """The failure that the model was given a chance to get round."""


def lead(
    shell: Shell,
    request: Request,
    commands: Commands | None = None,
    perform: Callable[[Call], Outcome] | None = None,
    profile: Profile | None = None,
) -> Outcome:
    live = Live(Context(shell, request, profile or profile_of(shell), commands, perform))
    return _run(live, State(progress=Progress().model_dump_json()), new_thread(), {})


def resume(shell: Shell, paused: Paused, commands: Commands | None, settled: Outcome | None) -> Outcome:
    """Go on where the request stopped. The shell has the answer to its question, or `settled` says what came of it."""
    live = Live(Context(shell, paused.request, profile_of(shell), commands), settled=settled, resumed=True)
    return _run(live, Command(resume=True), paused.thread, paused.replies)


def _decide(state: State, runtime: Runtime[Live]) -> Next:
    live, context = runtime.context, _context(state, runtime)
    progress = context.progress
    if progress.turn >= context.profile.turns:
        return _give_up(live, "used all its turns")
    list_functions(context)
    try:
        asked = decide(context)
    except GrowshellError as error:
        live.outcome = answer(progress, failure(error))
        return _go("wait", context) if _waits_for_the_model(live, error) else _finish(live, live.outcome)
    progress.turn += 1
    progress.queue = without_repeats(context, asked)
    if not progress.queue:
        return _give_up(live, "repeated itself")
    if live.setback and all(fields["action"] in ("say", "decline") for fields in progress.queue):
        return _finish(live, live.setback)
    if len(progress.queue) > 1:
        context.shell.front.emit(Planned(tuple(action_of(fields).title for fields in progress.queue)))
    return _go("act", context)


def _act(state: State, runtime: Runtime[Live]) -> Next:
    context = _context(state, runtime)
    *others, last = act(context)
    for acted in others:
        note_step(context, acted)
    return _after(runtime.context, last)


def _wait(state: State, runtime: Runtime[Live]) -> Next:
    """It runs again from its start when the request is resumed, so it does nothing before the interrupt."""
    interrupt("waiting for the user")
    live, context = runtime.context, _context(state, runtime)
    if not state["waiting"]:
        return _go("decide", context)
    fields = json.loads(state["waiting"])
    list_functions(context)
    if live.settled is None:
        context.progress.queue.insert(0, fields)
        return _go("act", context)
    queue = context.progress.queue
    is_built = fields["action"] in ("build", "app") and queue and queue[0]["action"] == "run" and not live.settled.error
    return _after(live, Acted(fields, None if is_built else live.settled))


def _after(live: Live, acted: Acted) -> Next:
    """Where an action's ending leads."""
    context, ending = live.context, acted.ending
    progress, title = context.progress, action_of(acted.fields).title
    if isinstance(ending, Outcome) and ending.error:
        stopped = answer(progress, ending, title)
        holds_up_the_rest = isinstance(ending.error, Waiting) and progress.queue
        if isinstance(ending.error, Unanswered) or holds_up_the_rest or _waits_for_the_model(live, ending.error):
            live.outcome = stopped
            return _go("wait", context, waiting=json.dumps(acted.fields))
        if not may_replan(context, ending.error):
            return _finish(live, stopped)
        progress.replanned, live.setback = True, stopped
    if isinstance(ending, Mistake) and ending.otherwise:
        live.setback = answer(progress, failure(ending.otherwise), title)
    wants_a_turn = any(step.turn == progress.turn and step.ending is Ending.SEEN for step in progress.steps)
    if isinstance(ending, Outcome) and not (ending.error or progress.queue or wants_a_turn):
        return _finish(live, answer(progress, ending, title, acted.fields))
    note_step(context, acted)
    if progress.steps[-1].ending in (Ending.FAILED, Ending.PUT_OFF):
        progress.queue.clear()
    return _go("act" if progress.queue else "decide", context)


def _waits_for_the_model(live: Live, error: GrowshellError) -> bool:
    return live.resumed and isinstance(error, ModelUnavailable)


def _give_up(live: Live, why: str) -> Next:
    progress = live.context.progress
    has_result = any(step.outcome for step in progress.steps)
    if has_result and progress.steps[-1].ending is not Ending.FAILED and not live.setback:
        return _finish(live, answer(progress))
    return _finish(live, live.setback or answer(progress, failure(stuck(progress, why))))


def _context(state: State, runtime: Runtime[Live]) -> Context:
    context = runtime.context.context
    context.progress = Progress.model_validate_json(state["progress"])
    return context


def _go(node: Literal["decide", "act", "wait"], context: Context, waiting: str = "") -> Next:
    return Command(goto=node, update=State(progress=context.progress.model_dump_json(), waiting=waiting))


def _finish(live: Live, outcome: Outcome) -> Next:
    live.outcome = outcome._replace(saw_content=live.context.progress.saw_content)
    return Command(goto="__end__", update=State(progress="", waiting=""))


@cache
def _graph() -> StateGraph[State, Live]:
    langsmith.configure(enabled=False)  # or it uploads the state whenever the user's environment has tracing on
    graph = StateGraph(State, context_schema=Live)
    graph.add_node("decide", _decide)
    graph.add_node("act", _act)
    graph.add_node("wait", _wait)
    graph.add_edge(START, "decide")
    return graph


def _run(live: Live, start: State | Command[Any], thread: str, replies: dict[str, Any]) -> Outcome:
    shell, model = live.context.shell, live.context.shell.model
    shell.model = log = ReplyLog(model, replies)
    with checkpointer(shell.home) as saver:
        try:
            config: Any = {"configurable": {"thread_id": thread}, "recursion_limit": 1000}
            state = _graph().compile(saver).invoke(start, config, context=live, durability="exit")
        except BaseException:
            saver.delete_thread(thread)
            raise
        finally:
            shell.model = model
        assert live.outcome
        if "__interrupt__" not in state:
            saver.delete_thread(thread)
            return live.outcome
    return _pause(shell, live.outcome, Paused(thread, live.context.request, log.replies_by_prompt, dict(shell.answers)))


def _pause(shell: Shell, outcome: Outcome, paused: Paused) -> Outcome:
    """Tie the checkpoint to the item that waits in the inbox. A bare question becomes such an item."""
    stop = outcome.error
    if not isinstance(stop, Waiting):
        question = Question(f"The model was unavailable. Go on with this? {paused.request.text}")
        retry = hold(shell.home, "request", question, {"text": paused.request.text})
        keep_paused(shell.home, retry.id, paused)
        return outcome._replace(notes=(*outcome.notes, f"To go on later: growshell proposals accept {retry.id}"))
    if isinstance(stop, Unanswered):
        held: Held = hold(shell.home, "request", stop.question, {"text": paused.request.text})
        stop = held.stop()
    keep_paused(shell.home, stop.pending.id, paused)
    return outcome._replace(error=stop)
