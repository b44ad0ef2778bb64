"""The Leader's entry points. A known phrasing is served before the graph, or any model, is loaded."""

import time
from collections.abc import Callable
from contextlib import suppress

from growshell.data_manager.state.computations import computation_for
from growshell.data_manager.state.conversations import COMMAND_LINE, COMMAND_LINE_SECONDS, Conversations, Turn
from growshell.data_manager.state.facts import facts
from growshell.disclosure import end_leave_for_conversation
from growshell.errors import BadInput, Declined, ModelUnavailable
from growshell.leader.calling import make_call
from growshell.leader.commands import Commands
from growshell.leader.request import Request
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import Piped, missing
from growshell.runner.call import Call, Crashed
from growshell.runner.record import LONGEST_REQUEST, recorded, with_whole_result
from growshell.shell import Shell

_MOST_TURNS = 8


def ask(shell: Shell, text: str, piped: bytes = b"", commands: Commands | None = None) -> Outcome:
    """Serve one request of the shell's conversation, whatever it takes."""

    def work() -> Outcome:
        request = _request(shell, text.strip(), piped)
        outcome = serve_again_if_misrouted(shell, lambda: serve(shell, request, commands), piped)
        if isinstance(outcome.error, Crashed):
            from growshell.evolution.crashes import with_fix

            return with_fix(shell, outcome)
        return outcome

    return recorded(shell, text, work)


def serve(
    shell: Shell, request: Request, commands: Commands | None = None, perform: Callable[[Call], Outcome] | None = None
) -> Outcome:
    """`perform` makes each call, where the caller has checks of its own."""
    if call := known_call(shell, request) or _sentence_call(shell, request):
        return perform(call) if perform else make_call(shell, call, request.words)
    computation = None if perform or request.piped else computation_for(shell.home, request.text)
    if computation and computation.inputs and not computation.objection:
        from growshell.leader.one_off import run_again

        if outcome := run_again(shell, computation):
            return outcome
    shell.status("Thinking")
    from growshell.models.choice import wake_model

    wake_model(shell.home, shell.settings)
    from growshell.leader.graph import lead

    request = request.with_turns([with_whole_result(shell.home, turn) for turn in request.turns])
    return lead(shell, request, commands, perform)


def serve_again_if_misrouted(shell: Shell, work: Callable[[], Outcome], piped: bytes) -> Outcome:
    """If `work` finds that the last request reached the wrong function, that request is served without it."""
    try:
        return work()
    except Declined as stop:
        from growshell.evolution.correct import Misrouted

        if not isinstance(stop, Misrouted):
            raise
        told, call, text = Outcome("answered", result=str(stop)), stop.last.call, stop.last.request
    if "-" in call.arguments.values() and not piped:
        return told
    request = Request(text, piped, facts=tuple(facts(shell.home)), excluded=f"{call.capability}.{call.function}")
    try:
        return serve(shell, request)
    except ModelUnavailable:
        return told


def known_call(shell: Shell, request: Request) -> Call | None:
    """The call of a remembered phrasing, if its function is still there and still takes those arguments."""
    recalled = shell.phrasings.recall(request.text)
    if recalled is None or ("-" in recalled.arguments.values()) != bool(request.piped):
        return None
    with suppress(BadInput):
        entry = shell.index.get(recalled.capability)
        for function in entry.public if entry else ():
            signature = function.signature
            fits = recalled.arguments.keys() <= {parameter.name for parameter in signature.inputs}
            if signature.name == recalled.function and fits and not missing(signature, recalled.arguments):
                piped = Piped(request.piped)
                given = {name: piped if value == "-" else value for name, value in recalled.arguments.items()}
                return Call(recalled.capability, recalled.function, given)
    return None


def _sentence_call(shell: Shell, request: Request) -> Call | None:
    from growshell.leader.sentences import sentence_call

    return sentence_call(shell, request)


def _request(shell: Shell, text: str, piped: bytes) -> Request:
    if not text:
        raise BadInput("The request is empty. Say what you want done.")
    if len(text) > LONGEST_REQUEST:
        raise BadInput(
            f"A request has at most {LONGEST_REQUEST:,} characters. Put long input in a file, or pipe it in."
        )
    if shell.starts_afresh:
        end_leave_for_conversation(shell)
    return Request(text, piped, tuple(_earlier_turns(shell)), tuple(facts(shell.home)))


def _earlier_turns(shell: Shell) -> list[Turn]:
    if shell.starts_afresh or not shell.conversation:
        return []
    turns = Conversations(shell.home).turns(shell.conversation)[-_MOST_TURNS:]
    if shell.conversation == COMMAND_LINE:
        turns = [turn for turn in turns if time.time() - turn.time < COMMAND_LINE_SECONDS]
    first = max((place for place, turn in enumerate(turns) if turn.starts_afresh), default=0)
    return turns[first:]
