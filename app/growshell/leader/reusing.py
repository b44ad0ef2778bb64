"""Running a stored function for a request, and remembering the phrasing."""

from collections.abc import Mapping
from typing import Any

from growshell.data_manager.search.words import stems
from growshell.errors import BadInput
from growshell.front import Question
from growshell.leader.clarity import says_nothing_but_values
from growshell.leader.grounding import is_replayable, leaves, sources_in_words, with_data
from growshell.leader.request import Request
from growshell.leader.routing import Pick, Stored
from growshell.leader.terms import covers
from growshell.leader.understanding import Job
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import missing
from growshell.runner.call import Call
from growshell.runner.pending import perform_or_hold
from growshell.runner.services.web.hosts import hosts_in
from growshell.shell import Shell
from growshell_validators.signature import Signature


def completed(
    shell: Shell, signature: Signature, arguments: Mapping[str, Any], request: Request
) -> tuple[dict[str, Any], Request]:
    """The arguments with the user's answer for each that is missing, and the request with those answers."""
    answers = {}
    for parameter in missing(signature, arguments):
        label = parameter.name.replace("_", " ")
        answer = shell.ask(
            Question(f"What is the {label} ({parameter.annotation})?", (), str(signature), "python", approvable=False)
        )
        if not answer:
            raise BadInput(f"Nothing was run, for want of the {label}. Ask again with it.")
        answers[parameter.name] = answer
    return {**arguments, **answers}, request._replace(answers=(*request.answers, *answers.values()))


def reuse(shell: Shell, request: Request, pick: Pick) -> Outcome:
    entry, signature = pick.stored.entry, pick.stored.function.signature
    arguments, request = completed(shell, signature, pick.arguments, request)
    return run_and_remember(shell, request, Call(entry.name, signature.name, arguments))


def run_and_remember(shell: Shell, request: Request, call: Call) -> Outcome:
    key = repr(filled := call._replace(arguments=with_data(call.arguments, request)))
    if request.instead:
        return request.instead(filled)
    if request.done is not None and key in request.done:
        return request.done[key]
    outcome = perform_or_hold(shell, filled, request.words)
    if request.done is not None and not outcome.error:
        request.done[key] = outcome
    served = outcome.error is None or outcome.error.kind == "waiting"
    if served and not request.whole and not says_nothing_but_values(request.text, call.arguments):
        replayable = is_replayable(call.arguments, request) and not request.follows_up
        shell.phrasings.remember(request.text, *call, replayable=replayable)
    return outcome._replace(notes=(*sources_in_words(call.arguments, request), *outcome.notes))


def may_do(stored: Stored, job: Job) -> bool:
    """Whether its name and description hold the words of the job's name."""
    return covers(f"{stored.function.signature.name} {stored.description}", job.spec.signature.name)


def settles_doubt(shell: Shell, request: Request, pick: Pick, job: Job) -> bool:
    """Whether to reuse a function that cannot be proved by behaviour.

    The pick and the job are two readings of the request, made apart. If they differ, the pick is dropped. If they
    agree, a function without effects is run, and for any other the user sees the call.
    """
    stored, spec = pick.stored, job.spec
    wants_web = bool(spec.needs.hosts or hosts_in(job.arguments))
    theirs = {str(leaf).casefold() for value in pick.arguments.values() for leaf in leaves(value)}
    mine = {str(leaf).casefold() for value in job.arguments.values() for leaf in leaves(value)}
    same_values = {value.removesuffix(".0") for value in mine} <= {value.removesuffix(".0") for value in theirs}
    named = set(stems(spec.signature.name))
    shared = named & set(stems(f"{stored.function.signature.name} {stored.description}"))
    if (
        stored.keeps_data != spec.keeps_data
        or stored.uses_web != wants_web
        or not (shared or (same_values and (mine or not theirs)))
    ):
        return False
    if stored.keeps_data and _only_writes(stored.function.signature) != _only_writes(spec.signature):
        return False
    same_words = same_values and (shared == named or (wants_web and 2 * len(shared) >= len(named)))
    if same_words and not stored.keeps_data:
        return True
    call = Call(stored.entry.name, stored.function.signature.name, pick.arguments)
    return shell.approves(Question(f"Is this the call that you mean? {call}", evidence=stored.description))


def _only_writes(signature: Signature) -> bool:
    return signature.name.partition("_")[0] in ("add", "log", "record", "save", "store", "note", "insert", "track")
