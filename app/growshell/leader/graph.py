"""The Leader: every way that a request can go.

shortlist -> route -- a clear match ------------------------------------> reuse
               '--> understand -- a job for code -> weigh -- confirmed --^
                        |                             '--> build (which may yet prove a reuse)
                        '--> say | decline | remember | steps | schedule | change

"That's wrong, it should be 42" goes straight to change.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from growshell.data_manager.state.facts import remember_fact
from growshell.errors import Declined
from growshell.leader import building, changing, routing, schedules, steps, understanding
from growshell.leader.changing import is_plain_correction
from growshell.leader.clarity import is_clear, may_be_clear, reads_as_follow_up
from growshell.leader.placing import records_in_words
from growshell.leader.proof import Rival, is_provable, rivals_for
from growshell.leader.request import Request
from growshell.leader.reusing import may_do, reuse, settles_doubt
from growshell.leader.routing import Pick, Stored
from growshell.leader.understanding import Need
from growshell.outcome import Outcome
from growshell.shell import Shell

Update = dict[str, Any]


@dataclass
class State:
    shell: Shell
    request: Request
    offered: list[Stored] = field(default_factory=list)
    shown: list[Stored] = field(default_factory=list)
    """Those that the router saw."""
    rivals: list[Rival] = field(default_factory=list)
    pick: Pick | None = None
    settled: bool = False
    """Whether the pick may be run."""
    need: Need = field(default_factory=lambda: Need(""))
    outcome: Outcome = field(default_factory=Outcome)


@cache
def _graph() -> CompiledStateGraph[State, None, State, State]:
    langsmith.configure(enabled=False)  # or it uploads the state whenever the user's environment has tracing on
    graph = StateGraph(State)
    endings = (_reuse, _build, _say, _decline, _remember, _steps, _schedule, _change)
    for node in (_shortlist, _route, _understand, _weigh, *endings):
        graph.add_node(node.__name__.lstrip("_"), node)
    graph.add_conditional_edges(START, lambda state: "change" if is_plain_correction(state.request) else "shortlist")
    graph.add_conditional_edges("shortlist", lambda state: "route" if state.offered else "understand")
    graph.add_conditional_edges("route", lambda state: "reuse" if state.settled else "understand")
    graph.add_conditional_edges("understand", lambda state: "weigh" if state.need.job else state.need.action)
    graph.add_conditional_edges("weigh", lambda state: "reuse" if state.settled else "build")
    for node in endings:
        graph.add_edge(node.__name__.lstrip("_"), END)
    return graph.compile()


def lead(shell: Shell, request: Request) -> Outcome:
    outcome: Outcome = _graph().invoke(State(shell, request))["outcome"]
    return outcome


def _shortlist(state: State) -> Update:
    request = state.request._replace(follows_up=bool(state.request.turns) and reads_as_follow_up(state.request.text))
    return {"request": request, "offered": routing.shortlist(state.shell, request)}


def _route(state: State) -> Update:
    shell, request = state.shell, state.request
    named = [
        each
        for each in state.offered
        if not request.follows_up and may_be_clear(request.text, each.function, shell.phrasings.of(each.entry.name))
    ]
    request, pick = routing.route(shell, request, named or state.offered, named=bool(named))
    settled = pick is not None and _is_clear(shell, request, pick)
    return {"request": request, "shown": named or state.offered, "pick": pick, "settled": settled}


def _is_clear(shell: Shell, request: Request, pick: Pick) -> bool:
    return is_clear(request, pick.arguments, pick.stored.function, shell.phrasings.of(pick.stored.entry.name))


def _understand(state: State) -> Update:
    state.shell.status("Working out what is needed")
    records = records_in_words(state.shell, (stored.entry.name for stored in state.offered if stored.keeps_data))
    return {"need": understanding.understand(state.shell, state.request, records=records)}


def _weigh(state: State) -> Update:
    shell, request, pick, job = state.shell, state.request, state.pick, state.need.job
    assert job
    alike = routing.shortlist_for_spec(shell, job.spec)
    missed = [each for each in alike if each not in state.shown and may_do(each, job) and not is_provable(shell, each)]
    if missed:
        pick = routing.route(shell, request, missed)[1] or pick
    if pick and not is_provable(shell, pick.stored) and settles_doubt(shell, request, pick, job):
        return {"pick": pick, "settled": True}
    rivals = rivals_for(shell, job, pick, [*alike, *state.offered])
    # The router may have overlooked a function that both the spec and the request's own words describe.
    picks = (rival.pick(job.arguments) for rival in rivals if may_do(rival.stored, job) and not job.examples)
    clear = next((each for each in picks if _is_clear(shell, request, each)), None)
    return {"rivals": rivals, "pick": clear, "settled": clear is not None}


def _reuse(state: State) -> Update:
    assert state.pick
    return {"outcome": reuse(state.shell, state.request, state.pick)}


def _build(state: State) -> Update:
    assert state.need.job
    return {"outcome": building.build(state.shell, state.request, state.need.job, state.rivals, state.offered)}


def _say(state: State) -> Update:
    note = "These are the model's own words. No code checked them."
    return {"outcome": Outcome("answered", result=state.need.text, notes=(note,))}


def _decline(state: State) -> Update:
    raise Declined(f"This is not a job that growshell can do. The model says: {state.need.text}")


def _remember(state: State) -> Update:
    remember_fact(state.shell.home, state.need.text)
    return {"outcome": Outcome("answered", result=f"I will remember: {state.need.text}")}


def _steps(state: State) -> Update:
    return {"outcome": steps.follow(state.shell, state.request, state.need.steps)}


def _schedule(state: State) -> Update:
    return {"outcome": schedules.schedule_request(state.shell, state.request, state.need.cron, state.need.text)}


def _change(state: State) -> Update:
    return {"outcome": changing.change(state.shell, state.request, state.offered)}
