"""Whether the model may see the user's content, and the record of what an endpoint was sent.

The embedded model may see anything that the user named. An endpoint sees names and shapes, and content only with leave.
"""

import os
import time
from typing import NamedTuple

from growshell.data_manager.state.conversations import COMMAND_LINE, COMMAND_LINE_SECONDS
from growshell.data_manager.state.database import Records, transaction
from growshell.front import ALWAYS, NO, YES, Choice, Question
from growshell.home import Home
from growshell.shell import Shell

MOST_KEPT = 200
_THIS_REQUEST = "content"
"""The key, among a request's answers, of the one that covers all its content."""
_CONVERSATION = Choice("c", "this conversation")


class Sent(NamedTuple):
    time: float
    to: str
    """Empty for the embedded model."""
    what: str
    text: str


def may_disclose(shell: Shell, what: str, text: str) -> bool:
    """Whether `text` may go into a prompt. If so, it is kept on record. Raises Unanswered."""
    remote = shell.model.remote
    if remote and not (_has_standing_leave(shell) or _asks(shell, what, text)):
        return False
    log = Records(shell.home, "sent")
    with transaction(shell.home):
        log.put(os.urandom(6).hex(), Sent(time.time(), recipient(shell) if remote else "", what, text)._asdict())
        for key in list(log.all())[:-MOST_KEPT]:
            log.delete(key)
    return True


def give_leave(shell: Shell) -> None:
    """For work that goes on with leave that the user gave when it began."""
    shell.answers[_THIS_REQUEST] = YES.key


def shown(home: Home) -> list[Sent]:
    """Newest first."""
    return [Sent(**record) for record in reversed(Records(home, "sent").all().values())]


def sent(home: Home) -> list[Sent]:
    return [each for each in shown(home) if each.to]


def standing_leave(home: Home) -> list[str]:
    """The endpoints that may always be sent content."""
    return [endpoint for endpoint, leave in _leave(home).all().items() if leave["conversation"] is None]


def withdraw_leave(home: Home) -> None:
    for endpoint in _leave(home).all():
        _leave(home).delete(endpoint)


def end_leave_for_conversation(shell: Shell) -> None:
    for endpoint, leave in _leave(shell.home).all().items():
        if leave["conversation"] == shell.conversation:
            _leave(shell.home).delete(endpoint)


def _asks(shell: Shell, what: str, text: str) -> bool:
    if _THIS_REQUEST not in shell.answers:
        choices = (NO, YES, _CONVERSATION, ALWAYS) if shell.conversation else (NO, YES, ALWAYS)
        asked = f"Send {what} to {shell.model.name}? A yes also covers any other content that this request needs."
        answer = shell.answers[_THIS_REQUEST] = shell.ask(Question(asked, choices, text))
        if answer in (_CONVERSATION.key, ALWAYS.key):
            conversation = shell.conversation if answer == _CONVERSATION.key else None
            _leave(shell.home).put(recipient(shell), {"conversation": conversation, "time": time.time()})
    return shell.answers[_THIS_REQUEST] != NO.key


def _has_standing_leave(shell: Shell) -> bool:
    leave = _leave(shell.home).get(recipient(shell))
    if leave is None or leave["conversation"] not in (None, shell.conversation):
        return False
    # The command line's conversation never ends, so leave for it lasts as long as a request can follow up.
    return bool(leave["conversation"] != COMMAND_LINE or time.time() - leave["time"] < COMMAND_LINE_SECONDS)


def _leave(home: Home) -> Records:
    return Records(home, "content leave")


def recipient(shell: Shell) -> str:
    from growshell.models.choice import describe_model

    return describe_model(shell.home, shell.settings).endpoint or shell.model.name
