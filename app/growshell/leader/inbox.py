"""Going on with what waited for the user."""

import os
from contextlib import chdir

from growshell.data_manager.state.inbox import Held, release
from growshell.errors import BadInput, GrowshellError
from growshell.front import NO, YES
from growshell.leader.calling import revised_if_chosen
from growshell.leader.checkpoints import Paused, forget_paused, paused_behind, take_paused
from growshell.leader.commands import Commands
from growshell.leader.request import Request
from growshell.leader.requests import serve
from growshell.outcome import Outcome
from growshell.report import Report, said
from growshell.runner.pending import call_from_record, resume_call
from growshell.runner.record import failure, recorded
from growshell.runner.rejection import drop
from growshell.shell import Shell

_WORTH_ANOTHER_TRY = ("model_unavailable", "cancelled", "storage")


def accept(shell: Shell, held: Held, answer: str | None = None, commands: Commands | None = None) -> Outcome | Report:
    """Do exactly what was shown, and go on with the request that it was part of. A new question is asked afresh."""
    given, paused = _answer(held, answer), paused_behind(shell.home, held.id)
    if given == NO.key and held.kind in ("proposal", "changes"):
        return reject(shell, held)
    if held.kind not in ("request", "call") and not paused:
        return said(_apply(shell, held, given))
    if not os.path.isdir(held.folder):
        raise BadInput(f"This was asked in {held.folder}, which is gone. Reject it, and ask again.")
    with chdir(held.folder):
        if paused:
            return recorded(shell, paused.request.text, lambda: _go_on(shell, held, given, paused, commands))
        outcome = _start_again(shell, held, given, commands)
    if outcome.error is None or outcome.error.kind not in _WORTH_ANOTHER_TRY:
        release(shell.home, held)
    return outcome


def reject(shell: Shell, held: Held) -> Report:
    if held.kind == "proposal":
        from growshell.gate.submit import reject_held

        reject_held(shell, held)
    drop(shell, held)
    forget_paused(shell.home, held.id)
    return said(f"Rejected {held.id}. Nothing was changed.")


def _go_on(shell: Shell, held: Held, answer: str, paused: Paused, commands: Commands | None) -> Outcome:
    """The item leaves the inbox before any later step runs, so that a second `accept` repeats nothing."""
    from growshell.leader.graph import resume

    shell.answers = {**paused.answers, held.question.fingerprint: answer}
    settled = None if held.kind == "request" else _settled(shell, held, answer)
    if settled and settled.error and settled.error.kind in _WORTH_ANOTHER_TRY:
        return settled
    release(shell.home, held)
    if not take_paused(shell.home, held.id):
        raise BadInput(f"{held.id} was accepted just now, elsewhere.")
    return resume(shell, paused, commands, settled)


def _settled(shell: Shell, held: Held, answer: str) -> Outcome:
    if held.kind == "call":
        return _make_held_call(shell, held, answer)
    try:
        return Outcome("done", notes=(_apply(shell, held, answer),))
    except GrowshellError as error:
        return failure(error)


def _make_held_call(shell: Shell, held: Held, answer: str) -> Outcome:
    return revised_if_chosen(shell, call_from_record(held.work["call"]), resume_call(shell, held, answer))


def _start_again(shell: Shell, held: Held, answer: str, commands: Commands | None) -> Outcome:
    """Work that had done nothing yet when it had to wait."""
    if held.kind == "call":
        return recorded(shell, f"/{held.work['call']['capability']}", lambda: _make_held_call(shell, held, answer))
    shell.answers = {**held.work.get("answers", {}), held.question.fingerprint: answer}
    if "revise" in held.work:
        from growshell.evolution.revise import revise_or_hold

        return revise_or_hold(shell, *held.work["revise"])
    request = _request_of(held, answer)
    return recorded(shell, request.text, lambda: serve(shell, request, commands))


def _request_of(held: Held, answer: str) -> Request:
    """A request that was kept in format 1, with no checkpoint. The model may now put its question in other words."""
    record = held.work.get("request")
    if record is None:
        return Request(held.work["text"])
    request = Request.from_record(record)._replace(results=record["values"], client_words=record["whole"] or None)
    told = [f'{name} stands for the earlier result {{"$ref": "{name}"}}.' for name in request.results]
    if not held.question.choices:
        told.append(f"{held.question.text} {answer}")
    return request._replace(text="\n".join([request.text, *told]))


def _apply(shell: Shell, held: Held, answer: str) -> str:
    if held.kind == "proposal":
        from growshell.gate.submit import accept_held

        return f"Accepted: {accept_held(shell, held).summary}"
    release(shell.home, held)
    if held.kind == "changes":
        from growshell.runner.effects import accept_changes

        return " ".join(accept_changes(shell, held, answer))
    return f"Dismissed {held.id}."


def _answer(held: Held, answer: str | None) -> str:
    choices = held.question.choices
    if not choices and not answer and held.kind != "result":
        raise BadInput(f"{held.question.text} Give the answer: growshell proposals accept {held.id} --answer ANSWER")
    if not choices or (answer is None and held.can_be_accepted):
        return answer or YES.key
    for choice in choices:
        if answer in (choice.key, choice.label):
            return choice.key
    raise BadInput(f"Give --answer, with one of: {', '.join(choice.label for choice in choices)}.")
