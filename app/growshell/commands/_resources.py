"""What `harness` shares with `log` and `rollback`, which take the name of a resource too."""

from datetime import datetime

from growshell.evolution.harness.overrides import revisions, roll_back_resource
from growshell.report import Report, Section, said
from growshell.shell import Shell


def commit_row(commit: str, time: float, subject: str) -> dict[str, object]:
    return {"commit": commit[:8], "time": f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}", "change": subject}


def resource_log(shell: Shell, name: str) -> Report:
    rows = [
        {"version": number} | commit_row(commit.id, commit.time, commit.subject)
        for number, commit, _ in reversed(revisions(shell, name))
    ]
    return Report(rows, [Section(rows or f"The library has never had its own {name}.")])


def rolled_back(shell: Shell, name: str, to: int | None) -> Report:
    version = roll_back_resource(shell, name, to)
    state = f"as it was in version {version}" if version else "as growshell ships it"
    return said(f"{name} is {state}.", name=name, version=version)
