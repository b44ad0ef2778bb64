"""call: run a function of the library."""

from typing import Literal

from pydantic import Field

from growshell.errors import BadInput
from growshell.leader.actions.action import Action, PutOff
from growshell.leader.actions.arguments import checked, references_in
from growshell.leader.actions.run import Run, check_schedule
from growshell.leader.context import Context, Mistake
from growshell.leader.progress import Json, Pick
from growshell.leader.stored_names import with_stored_names
from growshell.leader.trust.picks import followed_up, is_trusted
from growshell.leader.trust.witnessed import is_witnessed
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import missing
from growshell.runner.call import Call, find_function
from growshell.runner.functions import StoredFunction, functions_of
from growshell_validators.syntax import calls_input


class CallFunction(Action):
    action: Literal["call"]
    function: str
    arguments: Json
    standalone: bool = False
    facts: list[int] = Field(default_factory=list)
    schedule: str = ""
    id: str = ""

    @property
    def title(self) -> str:
        return self.function

    def carry_out(self, context: Context) -> Outcome | PutOff:
        stored = self.stored(context)
        fresh = stored.entry.name in context.progress.built
        arguments = self.arguments | self._carried_over(context, stored)
        is_proved = not (fresh or context.profile.trusted) and is_witnessed(context, stored, arguments)
        if not (fresh or is_proved or is_trusted(context, stored, arguments, self.standalone, self.schedule)):
            context.progress.doubted = Pick(function=stored.name, arguments=arguments)
            context.progress.blind = True
            return PutOff()
        asks = bool(context.request.piped) and calls_input(context.shell.source(stored.entry))
        arguments = checked(context, stored.signature, with_stored_names(context, stored, arguments), asks)
        check_schedule(context, self.schedule, stored.signature, arguments)
        if stored.signature.keeps_data or stored.uses_web:
            context.confirm_after_content(f"call {Call(stored.entry.name, stored.signature.name, arguments)}")
        fields = self.model_dump(include={"facts", "schedule", "id"})
        fields["standalone"] = self.standalone or is_proved
        return Run(function=stored.name, arguments=arguments, **fields).carry_out(context)

    def _carried_over(self, context: Context, stored: StoredFunction) -> Json:
        """A small model's follow-up gives only what changes. A new record shares nothing with the last, though."""
        turn = followed_up(context, stored, self.standalone)
        if turn is None or context.profile.trusted or stored.signature.keeps_data:
            return {}
        names = [parameter.name for parameter in missing(stored.signature, self.arguments)]
        return {name: turn.arguments[name] for name in names if turn.arguments.get(name, "-") != "-"}

    def may_overlap(self, context: Context) -> bool:
        try:
            stored = self.stored(context)
        except Mistake:
            return False
        is_ready = not references_in(self.arguments) and not missing(stored.signature, self.arguments)
        has_order = stored.signature.keeps_data or stored.takes_files or stored.signature.is_stream or self.schedule
        return is_ready and not has_order and context.profile.trusted

    def stored(self, context: Context) -> StoredFunction:
        """The function by its full name, or by its own where only one that is in view has that."""
        shell = context.shell
        built = [entry for name in context.progress.built for entry in shell.index.named(name)]
        in_view = {each.name: each for each in (*context.listed, *functions_of(built))}
        alike = [each for each in in_view.values() if each.signature.name == self.function]
        try:
            stored = alike[0] if len(alike) == 1 else StoredFunction(*find_function(shell, self.function))
        except BadInput:
            raise Mistake(f"there is no function {self.function}; call a listed one, or build it") from None
        if f"{stored.entry.name}.{stored.signature.name}" == context.request.excluded:
            raise Mistake(f"the user says that {stored.name} is the wrong function for this")
        if context.progress.blind and stored.name not in in_view:
            raise Mistake(f"{self.function} is not listed, so build the function that the request needs")
        return stored
