"""try: run throwaway code on the user's input, to learn something. Whatever it changes is dropped."""

from contextlib import ExitStack
from typing import Literal

from pydantic import Field

from growshell.data_manager.index.outline import outline
from growshell.errors import BadInput
from growshell.leader.actions.action import Action, Seen
from growshell.leader.actions.arguments import filled
from growshell.leader.context import Context, Mistake
from growshell.leader.looking import as_json
from growshell.leader.progress import Json
from growshell.runner.arguments.binding import paths_in
from growshell.runner.call import typed_arguments
from growshell.runner.effects import staged
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell_validators.mending import mend_imports


class TryCode(Action):
    action: Literal["try"]
    code: str
    arguments: Json = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return "try some code"

    def carry_out(self, context: Context) -> Seen:
        shell, source = context.shell, mend_imports(self.code)
        entry = outline("trial", "", source)
        main = next((each.signature for each in entry.public if each.signature.name == "main"), None)
        if main is None or main.keeps_data:
            raise Mistake(entry.problem or "the code must define main(), with typed parameters and no db")
        try:
            arguments = typed_arguments(shell, main, filled(context, self.arguments), context.words)
        except BadInput as error:
            return Seen(context.disclosed("an error", str(error), "Its arguments could not be read."))
        shell.status("Trying some code")
        with ExitStack() as stack:
            paths = paths_in(arguments)
            stage = stack.enter_context(staged(shell, paths)) if paths else None
            returned = call(
                shell.home,
                shell.settings,
                Program("trial", source),
                "main",
                arguments,
                stage=stage,
                seconds=shell.settings.timeout_seconds,
                cancel=shell.front.cancel,
            )
        ending = f"{returned.fault.message}\n{returned.fault.trace}" if returned.fault else as_json(returned.value)
        output = "\n".join(filter(None, [returned.printed, ending, *(f"Denied: {each}" for each in returned.denials)]))
        return Seen(
            context.disclosed("the output of a trial", output) if arguments else output[: context.profile.characters]
        )
