"""change: make the next version of a capability, as the user wishes it."""

from typing import ClassVar, Literal

from growshell.evolution.revise import revise
from growshell.leader.actions.action import Action, Seen
from growshell.leader.actions.run import Run
from growshell.leader.context import Context, Mistake
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import missing
from growshell.runner.functions import functions_of


class Change(Action):
    action: Literal["change"]
    module: str
    wish: str = ""
    """What is to change, where the request does not say it by itself."""
    go_on: bool = False
    """Whether the model is to decide again afterwards."""

    small_form: ClassVar = ("action", "module", "wish")

    @property
    def title(self) -> str:
        return f"change {self.module}"

    def carry_out(self, context: Context) -> Outcome | Seen | None:
        name, text = self._capability(context), context.request.text
        context.confirm_after_others_words(f"change {name}")
        wish = text if self.wish.strip() in ("", text) else f"{self.wish} (In the user's words: {text})"
        outcome = revise(context.shell, name, wish)
        if outcome.route != "revised" or outcome.error:  # a package's task has stopped, or goes on by itself
            return outcome
        if self.go_on:
            context.shell.notice(str(outcome.result))
            context.progress.found.append(outcome.capability or name)
            return Seen(f"{name} is changed, and is listed as it is now.")
        if context.progress.queue or not (again := _last_call_again(context, name)):
            return outcome
        context.progress.queue.append(again.model_dump(mode="json"))
        return None

    def _capability(self, context: Context) -> str:
        name = self.module.partition(".")[0]
        if name.isidentifier() and context.shell.index.named(name):
            return name
        for stored in context.listed:
            if stored.signature.name == name:
                return stored.entry.name
        raise Mistake(f"there is no module {name} to change")


def _last_call_again(context: Context, name: str) -> Run | None:
    """The conversation's last call, to show the new result, if it can do no harm."""
    turn = context.request.last_call
    if turn is None or turn.capability != name or "-" in turn.arguments.values():
        return None
    for stored in functions_of(context.shell.index.named(name)):
        signature = stored.signature
        has_effects = (
            signature.keeps_data or stored.uses_web or any("Path" in each.annotation for each in signature.inputs)
        )
        if signature.name == turn.function and not has_effects and not missing(signature, turn.arguments):
            return Run(function=stored.name, arguments=turn.arguments, route="revised")
    return None
