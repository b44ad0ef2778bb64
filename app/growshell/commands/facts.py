import click

from growshell.data_manager.state.facts import facts, forget_fact, remember_fact
from growshell.privacy.approval import note_forgotten_fact
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("facts")
@click.argument("action", type=click.Choice(["list", "add", "forget"]), default="list")
@click.argument("what", required=False, metavar="[TEXT|NUMBER]")
@click.pass_obj
def command(shell: Shell, action: str, what: str | None) -> Report:
    """List, add or forget what growshell remembers about you."""
    if action == "list":
        rows = [{"number": number, "fact": fact} for number, fact in enumerate(facts(shell.home), 1)]
        return Report(rows, [Section(rows or "Nothing is remembered.")])
    if action == "add" and what:
        remember_fact(shell.home, what)
        return said(f"I will remember: {what}")
    known = facts(shell.home)
    if not (what and (what.isdecimal() or what in known)):
        raise click.UsageError("`add` takes the fact, and `forget` its number or its exact text.")
    fact = forget_fact(shell.home, int(what) if what.isdecimal() else known.index(what) + 1)
    if note_forgotten_fact(shell, fact):
        shell.notice("Some of it stands in the library, and will not leave unasked. `growshell privacy` shows where.")
    return said(f"Forgot: {fact}")
