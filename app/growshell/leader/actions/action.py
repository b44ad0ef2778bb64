"""What every action has."""

from typing import ClassVar, NamedTuple

from growshell.generator.json_reply import Form
from growshell.leader.context import Context
from growshell.outcome import Outcome


class Seen(NamedTuple):
    """What the model is told before it decides again."""

    text: str


class PutOff(NamedTuple):
    """The action was not carried out. The model is told this, if anything, and may then ask for the same."""

    text: str = ""


class Action(Form):
    small_form: ClassVar[tuple[str, ...]] = ()
    """If set, a small model is offered only these keys, since it fills any other with nonsense."""

    @property
    def title(self) -> str:
        """A few words for the user."""
        raise NotImplementedError

    def carry_out(self, context: Context) -> Outcome | Seen | PutOff | None:
        """None means that it has put the rest of its work at the head of the queue.

        If a question finds nobody there, the action starts again once it has the answer. So it asks before it acts.
        """
        raise NotImplementedError

    def may_overlap(self, context: Context) -> bool:
        """Whether it can run beside others of its kind, in any order."""
        return False
