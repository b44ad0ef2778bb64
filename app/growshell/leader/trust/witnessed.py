"""The quickest proof of a pick: programs written from the request alone behave as the picked function does."""

from copy import copy

from growshell.errors import BadInput
from growshell.front import Quiet
from growshell.generator.build import Build
from growshell.generator.equivalence import Match, proved_match
from growshell.generator.inputs import content_of
from growshell.generator.spec import FunctionSpec, Spec
from growshell.generator.task import RealCall, Task
from growshell.generator.witnesses import FEWEST_WITNESSES
from growshell.leader.actions.arguments import not_in_the_request, references_in
from growshell.leader.context import Context
from growshell.leader.progress import Json
from growshell.runner.arguments.binding import bind
from growshell.runner.functions import StoredFunction, is_repeatable
from growshell.runner.sandbox.jobs import Program
from growshell_validators.generalising import generalised

_NAME = "_witnessed"


def is_witnessed(context: Context, stored: StoredFunction, arguments: Json) -> bool:
    """Their values are made parameters, so that they are compared with it on other inputs too.

    They are not shown the conversation, so a request that they bear out also stands alone.
    """
    task = _task(context, stored, arguments)
    if task is None or task.call is None:
        return False
    context.shell.status(f"Checking that {stored.name} does this job")
    shell, signature = copy(context.shell), task.spec.main.signature
    shell.front = Quiet(shell.front)  # nothing is being built, as far as the user is concerned
    with Build(shell, task) as build:
        witnesses = build.judge.witnesses
        build.search.sample([], witnesses.prompts(FEWEST_WITNESSES))
        if len(witnesses.sources) == 1:  # the other crashed, or only guessed
            build.search.sample([], witnesses.prompts(1))
        if witnesses.are_split:
            build.search.sample([], witnesses.prompts(FEWEST_WITNESSES))
        for source in witnesses.sources:
            if twin := generalised(source, "answer", signature, task.call.arguments):
                build.judge.take_candidate(twin)
        same_call = Match(stored, {name: name for name in arguments}, {})
        return proved_match(shell, build, [same_call]) is not None


def _task(context: Context, stored: StoredFunction, arguments: Json) -> Task | None:
    """None unless the call is all that the request asks for, and the request spells out each of its values."""
    progress, text = context.progress, context.request.text
    is_whole = not (progress.queue or any(step.outcome for step in progress.steps))
    is_spelled_out = not (context.request.piped or references_in(arguments) or not_in_the_request(arguments, text))
    if (
        not (arguments and is_whole and is_spelled_out)
        or stored.takes_files
        or not is_repeatable(context.shell, stored)
    ):
        return None
    try:
        call = RealCall(arguments, bind(stored.signature, arguments))
    except BadInput:
        return None
    given = tuple(each._replace(default=None) for each in stored.signature.inputs if each.name in arguments)
    spec = Spec(_NAME, "", (FunctionSpec(stored.signature._replace(parameters=given), ""),))
    task = Task(spec, text, Program(_NAME, ""), call=call, question=text)
    return None if content_of(task) else task
