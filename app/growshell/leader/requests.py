"""The core's entry points. A run and a known phrasing are served before the graph, or any model, is loaded."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from growshell.data_manager.state.conversations import COMMAND_LINE, Conversations, Turn
from growshell.data_manager.state.facts import facts
from growshell.data_manager.state.inbox import hold
from growshell.data_manager.state.ledger import Use
from growshell.errors import BadInput, Cancelled, Declined, GrowshellError, storage_failure
from growshell.front import Unanswered
from growshell.leader.request import LAST_RESULT, LONGEST, Request
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import Piped, missing, parse_options
from growshell.runner.call import Call, Crashed, find_function
from growshell.runner.pending import perform_or_hold
from growshell.runner.values import plain
from growshell.shell import Shell

_TURNS_SHOWN = 2
_FACTS_SHOWN = 12
_COMMAND_LINE_MEMORY_SECONDS = 15 * 60
_LONGEST_SAVED_RESULT = 20_000
_POINTS_BACK = re.compile(r"\b(that|it|those|them|the (result|answer))\b|它|[这那]个|结果", re.IGNORECASE)


def ask(shell: Shell, text: str, conversation: str | None = None, piped: bytes = b"") -> Outcome:
    """Serve one request, whatever it takes."""

    def work() -> Outcome:
        outcome = serve(shell, _request(shell, text.strip(), conversation, piped))
        if isinstance(outcome.error, Crashed):
            from growshell.leader.crashes import with_fix

            return with_fix(shell, outcome)
        return outcome

    return recorded(shell, text, conversation, work)


def run(
    shell: Shell, target: str, words: Sequence[str], conversation: str | None = None, stdin: Callable[[], bytes] = bytes
) -> Outcome:
    """Run NAME or NAME.FUNCTION with options, and no model."""

    def work() -> Outcome:
        entry, function = find_function(shell, target)
        return perform_or_hold(
            shell, Call(entry.name, function.signature.name, parse_options(function.signature, words, stdin))
        )

    return recorded(shell, " ".join([f"/{target}", *words]), conversation, work)


def run_values(shell: Shell, target: str, given: Mapping[str, object], conversation: str | None = None) -> Outcome:
    """Run NAME or NAME.FUNCTION with values from a form or a client, and no model."""

    def work() -> Outcome:
        entry, function = find_function(shell, target)
        return perform_or_hold(shell, Call(entry.name, function.signature.name, given))

    return recorded(shell, f"/{target}", conversation, work)


def serve(shell: Shell, request: Request) -> Outcome:
    """Serve a request or a step of one. If it meets a question that nobody answers, it is kept to be served again."""
    if call := known_call(shell, request):
        return perform_or_hold(shell, call, request.words)
    shell.status("Thinking")
    from growshell.data_manager.library.identity import read_identity
    from growshell.leader.graph import lead

    try:
        return lead(shell, request._replace(mission=read_identity(shell.library).mission))
    except Unanswered as stop:
        work = {"request": request.to_record(), "answers": dict(shell.answers)}
        raise hold(shell.home, "request", stop.question, work).stop() from None


def recorded(shell: Shell, text: str, conversation: str | None, work: Callable[[], Outcome]) -> Outcome:
    """The outcome of `work`, with its errors, usage and time, entered in the ledger and the conversation."""
    started = time.monotonic()
    try:
        outcome = work()
    except Declined as error:
        outcome = Outcome("declined", error=error)
    except GrowshellError as error:
        outcome = Outcome(error=error)
    except KeyboardInterrupt:
        outcome = Outcome(error=Cancelled())
    except OSError as error:
        outcome = Outcome(error=storage_failure(error))
    outcome = outcome._replace(usage=shell.usage, seconds=time.monotonic() - started)
    try:
        _record(shell, text[:LONGEST], conversation, outcome)
    except (OSError, GrowshellError) as error:
        # The work is done, and its result matters more than the record of it.
        return outcome._replace(notes=(*outcome.notes, f"This was not entered in the history: {error}"))
    return outcome


def _record(shell: Shell, text: str, conversation: str | None, outcome: Outcome) -> None:
    now, usage, error = time.time(), outcome.usage, outcome.error
    called = outcome.route, outcome.capability, outcome.function
    arguments = _bounded(dict(outcome.arguments), {})
    problem = f"{error.kind}: {error}" if error else None
    shell.ledger.record(
        Use(
            now,
            text,
            *called,
            arguments,
            problem,
            outcome.seconds,
            usage.calls,
            usage.prompt_tokens,
            usage.completion_tokens,
        )
    )
    if conversation:
        result = _bounded(outcome.result, None)
        turn = Turn(
            now, text, *called, arguments, result, outcome.confidence, str(error or ""), outcome.seconds, usage.tokens
        )
        Conversations(shell.home).append(conversation, turn)


def _bounded(value: object, instead: Any) -> Any:
    too_long = isinstance(value, list | dict | str) and len(value) > _LONGEST_SAVED_RESULT
    return instead if too_long or len(ascii(value)) > _LONGEST_SAVED_RESULT else plain(value)


def _request(shell: Shell, text: str, conversation: str | None, piped: bytes) -> Request:
    if not text:
        raise BadInput("The request is empty. Say what you want done.")
    if len(text) > LONGEST:
        raise BadInput(f"A request has at most {LONGEST:,} characters. Put long input in a file, or pipe it in.")
    turns = Conversations(shell.home).turns(conversation)[-_TURNS_SHOWN:] if conversation else []
    if conversation == COMMAND_LINE:
        turns = [turn for turn in turns if time.time() - turn.time < _COMMAND_LINE_MEMORY_SECONDS]
    has_result = turns and turns[-1].function and turns[-1].result is not None
    values = {LAST_RESULT: turns[-1].result} if has_result and _POINTS_BACK.search(text) else {}
    return Request(text, piped, tuple(turns), tuple(facts(shell.home)[-_FACTS_SHOWN:]), values)


def known_call(shell: Shell, request: Request) -> Call | None:
    """The call of a remembered phrasing, if its function is still there and still takes those arguments."""
    recalled = None if request.whole else shell.phrasings.recall(request.text)
    if recalled is None or ("-" in recalled.arguments.values()) != bool(request.piped):
        return None
    with suppress(BadInput):
        entry = shell.index.get(recalled.capability)
        for function in entry.public if entry else ():
            signature = function.signature
            fits = recalled.arguments.keys() <= {parameter.name for parameter in signature.inputs}
            if signature.name == recalled.function and fits and not missing(signature, recalled.arguments):
                given = {
                    name: Piped(request.piped) if value == "-" else value for name, value in recalled.arguments.items()
                }
                return Call(recalled.capability, recalled.function, given)
    return None
