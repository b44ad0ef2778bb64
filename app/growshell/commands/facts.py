from datetime import datetime

import click

from growshell.data_manager.state.facts import (
    erase_facts_history,
    facts,
    facts_history,
    forget_fact,
    remember_fact,
    roll_back_facts,
)
from growshell.privacy.approval import note_forgotten_fact
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("facts")
@click.argument("action", type=click.Choice(["list", "add", "forget", "log", "rollback", "erase"]), default="list")
@click.argument("what", required=False, metavar="[TEXT|NUMBER]")
@click.pass_obj
def command(shell: Shell, action: str, what: str | None) -> Report:
    """List, add or forget what growshell remembers about you.

    `log` lists the versions of the list, `rollback` goes back to one, and `erase` deletes all but the present one.
    """
    match action:
        case "list":
            rows = [{"number": number, "fact": fact} for number, fact in enumerate(facts(shell.home), 1)]
            return Report(rows, [Section(rows or "Nothing is remembered.")])
        case "log":
            return _log(shell)
        case "erase" if not what:
            erase_facts_history(shell.home)
            return said("The earlier versions of the facts are erased.")
        case "rollback" if not what or what.isdecimal():
            before = facts(shell.home)
            version = roll_back_facts(shell.home, int(what) if what else None)
            _note_forgotten(shell, [fact for fact in before if fact not in version.facts])
            return said(f"The facts are as they were in version {version.number}.")
        case "add" if what:
            remember_fact(shell.home, what)
            return said(f"I will remember: {what}")
        case "forget" if what and (what.isdecimal() or what in facts(shell.home)):
            fact = forget_fact(shell.home, int(what) if what.isdecimal() else facts(shell.home).index(what) + 1)
            _note_forgotten(shell, [fact])
            shell.notice("It stays in the private history of the facts until: growshell facts erase")
            return said(f"Forgot: {fact}")
    raise click.UsageError("`add` takes the fact, `forget` its number or its exact text, and `rollback` a version.")


def _log(shell: Shell) -> Report:
    rows = [
        {
            "version": version.number,
            "time": f"{datetime.fromtimestamp(version.time):%Y-%m-%d %H:%M}" if version.time else "",
            "change": version.change,
        }
        for version in reversed(facts_history(shell.home))
    ]
    return Report(rows, [Section(rows)])


def _note_forgotten(shell: Shell, forgotten: list[str]) -> None:
    if [fact for fact in forgotten if note_forgotten_fact(shell, fact)]:
        shell.notice("Some of it stands in the library, and will not leave unasked. `growshell privacy` shows where.")
