"""decline: say why the request cannot be served."""

from typing import Literal, NoReturn

from growshell.errors import Declined
from growshell.leader.actions.action import Action
from growshell.leader.context import Context


class Decline(Action):
    action: Literal["decline"]
    text: str

    @property
    def title(self) -> str:
        return "decline"

    def carry_out(self, context: Context) -> NoReturn:
        # What follows a line break is taken for content, when a later request is told of this one.
        gap = "\n" if context.progress.saw_content else " "
        raise Declined(f"This is not a job that growshell can do. The model says:{gap}{self.text}")
