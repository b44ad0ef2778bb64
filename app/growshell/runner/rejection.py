"""Dropping a run that waits in the inbox."""

from growshell.data_manager.state.inbox import Held, release
from growshell.shell import Shell


def drop(shell: Shell, held: Held) -> None:
    """Take it out of the inbox, with the changes that it would have made."""
    if held.kind == "changes":
        from growshell.runner.staging.changesets import discard

        discard(shell.home, held.work["changes"])
    release(shell.home, held)
