"""Making a call whose function is settled. A model cannot ask for this: `call` and `build` lead to it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from growshell.data_manager.state.schedules import next_time
from growshell.errors import BadInput
from growshell.leader.actions.action import Action
from growshell.leader.actions.arguments import filled, is_a_fixed_day, not_in_the_request, references_in, with_floats
from growshell.leader.calling import make_call
from growshell.leader.context import Context, Mistake
from growshell.leader.progress import Json
from growshell.leader.trust.made_up import in_place_of_made_up
from growshell.outcome import Outcome, Route
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.written import is_written
from growshell.runner.call import Call, find_function, stored_needs
from growshell.runner.schedules import add_schedule, announced
from growshell_validators.signature import Signature


class Run(Action):
    action: Literal["run"] = "run"
    function: str
    arguments: Json
    route: Route = "reused"
    standalone: bool = False
    """Whether the request's words would mean this call on any day, in any conversation."""
    facts: list[int] = Field(default_factory=list)
    schedule: str = ""
    id: str = ""

    @property
    def title(self) -> str:
        return self.function.rpartition(".")[2]

    def carry_out(self, context: Context) -> Outcome:
        entry, function = find_function(context.shell, self.function)
        self.arguments |= in_place_of_made_up(context, entry.name, function.signature, self.arguments)
        call = Call(entry.name, function.signature.name, filled(context, self.arguments))
        if self.schedule:
            schedule = add_schedule(context.shell, self.schedule, call, context.words)
            return Outcome(self.route, entry.name, arguments=schedule.arguments, result=announced(schedule))
        if context.request.piped and "-" not in self.arguments.values():
            context.shell.piped_answers = iter(context.request.piped.decode(errors="replace").splitlines())
        outcome = context.perform(call) if context.perform else make_call(context.shell, call, context.words)
        if outcome.error is None or outcome.error.kind == "waiting":
            self._remember_phrasing(context, call, function.signature)
        notes = (*self._sources(context, function.signature), *outcome.notes)
        return outcome._replace(route="revised" if outcome.route == "revised" else self.route, notes=notes)

    def _remember_phrasing(self, context: Context, call: Call, signature: Signature) -> None:
        """Only a request that came to this one call, and to nothing else, stands for it."""
        request, progress = context.request, context.progress
        did_more = progress.queue or any(step.outcome for step in progress.steps)
        if did_more or request.client_words is not None or references_in(self.arguments):
            return
        # A small model cannot be relied on to know where a value came from, and content may change by the next time.
        elsewhere = not_in_the_request(self.arguments, request.text)
        needs = stored_needs(context.shell, context.shell.entry(call.capability), signature)
        from_content = progress.saw_content and elsewhere.keys() - {
            name for need in needs for name in need.column_arguments
        }
        vouched_for = (context.profile.trusted and not from_content) or not elsewhere
        replayable = self.standalone and vouched_for and not (self.facts or progress.answers)
        if self.route != "revised" and (self.standalone or not request.turns):
            arguments = with_floats(signature, self.arguments)
            context.shell.phrasings.remember(request.text, call.capability, call.function, arguments, replayable)

    def _sources(self, context: Context, signature: Signature) -> list[str]:
        """A note for each argument that the request does not spell out. A fact is named if the model cites it."""
        request, notes = context.request, []
        cited = [fact for number, fact in enumerate(request.facts, 1) if number in self.facts]
        defaults = {parameter.name: parameter.default for parameter in signature.inputs}
        said = "\n".join([request.text, *context.progress.answers])
        for name, value in not_in_the_request(self.arguments, said).items():
            fact = next((fact for fact in cited if is_written(value, fact)), None)
            if fact:
                notes.append(f'Took {name} = {value!r:.200} from what you told me: "{fact}"')
            elif repr(value) != defaults.get(name):
                notes.append(f"Took {name} = {value!r:.200}.")
        return notes


def check_schedule(context: Context, cron: str, signature: Signature, arguments: Json) -> None:
    """Raises Mistake for times that are none, and for a date that would be stale by the second run."""
    if not cron:
        return
    if context.request.client_words is not None:
        raise Mistake("this request cannot schedule anything")
    try:
        next_time(cron, datetime.now())
    except BadInput as error:
        raise Mistake(str(error)) from None
    worked_out = not_in_the_request(arguments, context.request.text)
    today = str(datetime.now().year)
    for parameter in signature.inputs:
        value = worked_out.get(parameter.name)
        is_date = parse_type(parameter.annotation).kind in ("date", "datetime") or today in str(value)
        if is_date and is_a_fixed_day(value):
            raise Mistake(f'{parameter.name} would stay {value!r} at every run; pass a date as "today" or "yesterday"')
    context.confirm_after_others_words(f"schedule {signature.name}")
