"""A request's call. Unlike a bare `run`, it may lead to a revision, if the user chooses that for a table."""

from growshell.errors import GrowshellError
from growshell.outcome import Outcome
from growshell.runner.call import Call
from growshell.runner.pending import perform_or_hold
from growshell.shell import Shell


def make_call(shell: Shell, call: Call, words: str) -> Outcome:
    return revised_if_chosen(shell, call, perform_or_hold(shell, call, words))


def revised_if_chosen(shell: Shell, call: Call, outcome: Outcome) -> Outcome:
    if outcome.error is None or outcome.error.kind != "other_layout":
        return outcome
    from growshell.evolution.other_layout import revise_for

    try:
        revise_for(shell, call)
    except GrowshellError as error:
        return outcome._replace(error=error)
    shell.answers.clear()  # or a column that is still missing would be answered in the same way
    return perform_or_hold(shell, call)._replace(route="revised")
