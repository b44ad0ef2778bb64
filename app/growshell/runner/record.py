"""Entering a request or a run in the ledger and in its conversation."""

import time
from collections.abc import Callable
from typing import Any

from growshell.data_manager.state.conversations import Conversations, Turn
from growshell.data_manager.state.ledger import Use
from growshell.errors import Cancelled, Declined, GrowshellError, Waiting, storage_failure
from growshell.front import Scheduled
from growshell.outcome import Outcome
from growshell.runner.values import plain
from growshell.shell import Shell

LONGEST_REQUEST = 4_000
_LONGEST_SAVED_RESULT = 20_000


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
        )
        Conversations(shell.home).append(shell.conversation, turn)


def _bounded(value: object, instead: Any) -> Any:
    too_long = isinstance(value, list | dict | str) and len(value) > _LONGEST_SAVED_RESULT
    return instead if too_long or len(ascii(value)) > _LONGEST_SAVED_RESULT else plain(value)
