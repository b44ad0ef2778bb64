"""A request to change an earlier job."""

from collections.abc import Sequence

from growshell.errors import Declined
from growshell.leader.outcome import Outcome
from growshell.leader.request import Request
from growshell.leader.routing import Stored
from growshell.shell import Shell


def change(shell: Shell, request: Request, offered: Sequence[Stored]) -> Outcome:
    raise Declined("To change a capability, edit its module and run: growshell check NAME")
