"""A call that has to wait for the user: keeping it, and making it once they have answered."""

import base64
from typing import Any

from growshell.data_manager.state.inbox import Held, find, hold, release
from growshell.errors import GrowshellError
from growshell.front import Unanswered
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import Piped
from growshell.runner.call import Call, Crashed, as_given, perform
from growshell.runner.services.web.waiting import key_of
from growshell.runner.values import plain
from growshell.shell import Shell
from growshell.storage import locked


def perform_or_hold(shell: Shell, call: Call, words: str | None = None) -> Outcome:
    """Make the call. Whatever stops it is in the outcome, beside what was called."""
    stopped = Outcome("reused", call.capability, call.function, as_given(call.arguments))
    try:
        outcome = perform(shell, call, words)
    except Unanswered as stop:
        work = {"call": call_record(call), "words": words, "answers": dict(shell.answers)}
        return stopped._replace(error=hold(shell.home, "call", stop.question, work).stop())
    except GrowshellError as error:
        return stopped._replace(error=error)
    if isinstance(outcome.error, Crashed):
        from growshell.runner.crashes import noted

        return noted(shell, call, words, outcome, outcome.error)
    return outcome


def resume_call(shell: Shell, held: Held, answer: str) -> Outcome:
    """Make a call that waited. The working folder is the one that it was asked in."""
    shell.answers = {**held.work.get("answers", {}), held.question.fingerprint: answer}
    call = call_from_record(held.work["call"])
    if key_of(call.capability) in shell.answers:
        # Taken out of the inbox first, so that neither a kill nor a second accept can send its request twice.
        with locked(shell.home.state / "accepting.lock"):
            release(shell.home, find(shell.home, held.id))
    return perform_or_hold(shell, call, held.work["words"])


def call_record(call: Call) -> dict[str, Any]:
    piped = [value for value in call.arguments.values() if isinstance(value, Piped)]
    content = base64.b64encode(piped[0].content).decode() if piped else None
    return call._asdict() | {"arguments": plain(as_given(call.arguments)), "piped": content}


def call_from_record(record: dict[str, Any]) -> Call:
    arguments = dict(record["arguments"])
    if record["piped"] is not None:
        piped = Piped(base64.b64decode(record["piped"]))
        arguments = {name: piped if value == "-" else value for name, value in arguments.items()}
    return Call(record["capability"], record["function"], arguments)
