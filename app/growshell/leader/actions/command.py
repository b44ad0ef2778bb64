"""command: run one of the user's own commands, under its usual approval."""

import shlex
from typing import Literal

from growshell.errors import BadInput, CapabilityFailed, ExitCode
from growshell.leader.actions.action import Action
from growshell.leader.context import Context, Mistake
from growshell.outcome import Outcome
from growshell.report import Report


class Command(Action):
    action: Literal["command"]
    line: str
    id: str = ""

    @property
    def title(self) -> str:
        return self.line

    def carry_out(self, context: Context) -> Outcome:
        if context.commands is None:
            raise Mistake("no command can be run here")
        try:
            words = shlex.split(self.line.strip().removeprefix("growshell ").removeprefix("/"))
            command = context.commands.parse(words or [""])
        except (BadInput, ValueError) as error:
            raise Mistake(f"{error}. The commands are: {'; '.join(context.commands.usage())}") from None
        context.confirm_places(list(command.places))
        line = f"growshell {shlex.join(words)}"
        if command.changes and context.profile.trusted:
            context.confirm_after_others_words(f"run `{line}`")
        elif command.changes:
            context.confirm(f"Is this the command that you mean? {line}")
        ending = command.run()
        outcome = ending if isinstance(ending, Outcome) else _as_outcome(ending)
        return outcome._replace(notes=(f"Ran: {line}", *outcome.notes), calls=(f"`{shlex.join(words)}`",))


def _as_outcome(report: Report) -> Outcome:
    bodies = [section.body for section in report.sections]
    texts = [body for body in bodies if isinstance(body, str)]
    tables = [list(body) for body in bodies if not isinstance(body, str)]
    if report.exit_code != ExitCode.DONE:
        return Outcome(error=CapabilityFailed("\n".join(texts)))
    if tables:
        return Outcome("done", result=tables[0], notes=tuple(texts))
    capability = report.value.get("capability") if isinstance(report.value, dict) else None
    return Outcome("done", capability, result="\n".join(texts))
