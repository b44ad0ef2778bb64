"""Calls that are made at set times."""

from growshell.errors import Declined
from growshell.leader.outcome import Outcome
from growshell.leader.request import Request
from growshell.shell import Shell


def schedule_request(shell: Shell, request: Request, cron: str, text: str) -> Outcome:
    raise Declined("To repeat a call, put `growshell run` in your crontab.")
