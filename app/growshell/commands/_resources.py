"""What `harness` shares with `log`, `rollback` and `freeze`, which take the name of a resource too."""

from datetime import datetime

from growshell.errors import BadInput
from growshell.gate.history import steps_of
from growshell.report import Report, Section, said
from growshell.resources.catalog import PREFIX, kind_of
from growshell.resources.stored import revisions
from growshell.shell import Shell


def resource_named(name: str) -> str:
    if not kind_of(bare := name.removeprefix(PREFIX)):
        raise BadInput(
            f"There is no resource named {name!r}. `growshell harness` lists them. "
            "A new role is named like coder.terse or tester.dates."
        )
    return bare


def means_a_resource(shell: Shell, name: str) -> bool:
    """A capability of the same name goes first, even a retired one."""
    return name.startswith(PREFIX) or bool(
        kind_of(name) and not (shell.index.named(name) or steps_of(shell.library, name))
    )


def commit_row(commit: str, time: float, subject: str) -> dict[str, object]:
    return {"commit": commit[:8], "time": f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}", "change": subject}


def resource_log(shell: Shell, name: str) -> Report:
    rows = [
        {"version": number} | commit_row(commit.id, commit.time, commit.subject)
        for number, commit, _ in reversed(revisions(shell.library, name))
    ]
    return Report(rows, [Section(rows or f"The library has never had its own {name}.")])


def rolled_back(shell: Shell, name: str, to: int | None) -> Report:
    from growshell.evolution.harness.overrides import roll_back_resource

    version = roll_back_resource(shell, name, to)
    state = f"as it was in version {version}" if version else "as growshell ships it"
    return said(f"{name} is {state}.", name=name, version=version)
