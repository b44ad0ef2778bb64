"""Entering a request or a run in the ledger and in its conversation."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from growshell.data_manager.state.conversations import MOST_LARGE_RESULTS, Conversations, Turn
from growshell.data_manager.state.ledger import Use
from growshell.errors import Cancelled, Declined, GrowshellError, StorageFailed, Waiting, storage_failure
from growshell.front import Scheduled
from growshell.home import Home
from growshell.outcome import Outcome
from growshell.runner.values import decode, encode, plain
from growshell.shell import Shell

LONGEST_REQUEST = 4_000
_LONGEST_SAVED_RESULT = 20_000
_LARGEST_RESULT_MB = 32
NOT_KEPT = (
    f"That result is not kept: only the last {MOST_LARGE_RESULTS} long ones are, of up to {_LARGEST_RESULT_MB} MB each."
    " Ask for it again, and say in the same request what to do with it."
)


def recorded(shell: Shell, text: str, work: Callable[[], Outcome]) -> Outcome:
    """The outcome of `work`, with its errors, usage and time."""
    started = time.monotonic()
    try:
        outcome = work()
    except GrowshellError as error:
        outcome = failure(error)
    except KeyboardInterrupt:
        outcome = Outcome(error=Cancelled())
    except OSError as error:
        outcome = Outcome(error=storage_failure(error))
    outcome = outcome._replace(usage=shell.usage, seconds=time.monotonic() - started)
    try:
        _record(shell, text[:LONGEST_REQUEST], outcome)
    except (OSError, GrowshellError) as error:
        # The work is done, and its result matters more than the record of it.
        return outcome._replace(notes=(*outcome.notes, f"This was not entered in the history: {error}"))
    return outcome


def failure(error: GrowshellError) -> Outcome:
    return Outcome("declined" if isinstance(error, Declined) else None, error=error)


def _record(shell: Shell, text: str, outcome: Outcome) -> None:
    now, usage, error = time.time(), outcome.usage, outcome.error
    arguments = _bounded(dict(outcome.arguments), {})
    use = Use(
        time=now,
        request=text,
        route=outcome.route,
        capability=outcome.capability,
        function=outcome.function,
        arguments=arguments,
        error=f"{error.kind}: {error}" if error else None,
        seconds=outcome.seconds,
        calls=usage.calls,
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        scheduled=isinstance(shell.front, Scheduled),
    )
    shell.ledger.record(use)
    if shell.conversation:
        turn = Turn(
            time=now,
            request=text,
            route=outcome.route,
            capability=outcome.capability,
            function=outcome.function,
            arguments=arguments,
            result=_bounded(outcome.result, None),
            confidence=outcome.confidence,
            error=str(error or ""),
            seconds=outcome.seconds,
            tokens=usage.tokens,
            saw_content=outcome.saw_content,
            starts_afresh=shell.starts_afresh,
            waits=isinstance(error, Waiting),
            calls=outcome.calls,
            chart=outcome.chart,
            program=outcome.program,
            notes=_bounded(outcome.notes, ()),
            saved=outcome.saved,
        )
        conversations = Conversations(shell.home)
        conversations.append(shell.conversation, _with_result_kept(conversations, turn, outcome.result))


def _with_result_kept(conversations: Conversations, turn: Turn, result: object) -> Turn:
    if result is None:
        return turn
    encoded = encode(result)
    if turn.result is not None:
        return turn if encoded == encode(turn.result) else turn._replace(typed_result=encoded.decode())
    if len(encoded) <= _LARGEST_RESULT_MB * 1_000_000:
        # On a full disk the turn must still be entered, or an older result would be taken for the last.
        with suppress(StorageFailed):
            return turn._replace(large_result=conversations.keep_large_result(encoded))
    return turn._replace(large_result="not kept")


def with_whole_result(home: Home, turn: Turn) -> Turn:
    """The turn, with its result as it was computed. That is None for a large one that is not kept."""
    encoded = Conversations(home).large_result(turn.large_result) if turn.large_result else turn.typed_result
    return turn._replace(result=decode(encoded.encode())) if encoded else turn


def _bounded(value: object, instead: Any) -> Any:
    too_long = isinstance(value, list | dict | str) and len(value) > _LONGEST_SAVED_RESULT
    return instead if too_long or len(ascii(value)) > _LONGEST_SAVED_RESULT else plain(value)
