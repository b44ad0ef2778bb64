"""Going on with what waited for the user."""

import os
from contextlib import chdir

from growshell.data_manager.state.inbox import Held, release
from growshell.errors import BadInput
from growshell.front import NO, YES
from growshell.leader.request import Request
from growshell.leader.requests import recorded, serve
from growshell.outcome import Outcome
from growshell.report import Report, said
from growshell.runner.pending import resume_call
from growshell.shell import Shell


def accept(shell: Shell, held: Held, answer: str | None = None) -> Outcome | Report:
    """Do exactly what was shown. If the work now leads to any other question, that one is asked afresh."""
    given = _answer(held, answer)
    if given == NO.key and held.kind in ("proposal", "changes"):
        return reject(shell, held)
    if held.kind not in ("request", "call"):
        return _apply(shell, held, given)
    shell.answers = {**held.work.get("answers", {}), held.question.fingerprint: given}
    if not os.path.isdir(held.folder):
        raise BadInput(f"This was asked in {held.folder}, which is gone. Reject it, and ask again.")
    with chdir(held.folder):
        outcome = _resumed(shell, held)
    if outcome.error is None or outcome.error.kind not in ("model_unavailable", "cancelled", "storage"):
        release(shell.home, held)
    return outcome


def _resumed(shell: Shell, held: Held) -> Outcome:
    if "revise" in held.work:
        from growshell.leader.revising import revise_or_hold

        return revise_or_hold(shell, *held.work["revise"])
    if held.kind == "request":
        request = Request.from_record(held.work["request"])
        return recorded(shell, request.text, None, lambda: serve(shell, request))
    answer = shell.answers[held.question.fingerprint]
    return recorded(shell, f"/{held.work['call']['capability']}", None, lambda: resume_call(shell, held, answer))


def reject(shell: Shell, held: Held) -> Report:
    if held.kind == "proposal":
        from growshell.gate.submit import reject_held

        reject_held(shell, held)
    if held.kind == "changes":
        from growshell.runner.staging.changesets import discard

        discard(shell.home, held.work["changes"])
    release(shell.home, held)
    return said(f"Rejected {held.id}. Nothing was changed.")


def _apply(shell: Shell, held: Held, answer: str) -> Report:
    if held.kind == "proposal":
        from growshell.gate.submit import accept_held

        return said(f"Accepted: {accept_held(shell, held).summary}")
    release(shell.home, held)
    if held.kind == "changes":
        from growshell.runner.effects import accept_changes

        return said(" ".join(accept_changes(shell, held, answer)))
    return said(f"Dismissed {held.id}.")


def _answer(held: Held, answer: str | None) -> str:
    choices = held.question.choices
    if not choices and not answer and held.kind != "result":
        raise BadInput(f"{held.question.text} Give the answer: growshell proposals accept {held.id} --answer ANSWER")
    if not choices or answer is None:
        return answer or YES.key
    if key := next((choice.key for choice in choices if answer in (choice.key, choice.label)), None):
        return key
    raise BadInput(f"The answer is one of: {', '.join(choice.label for choice in choices)}.")
