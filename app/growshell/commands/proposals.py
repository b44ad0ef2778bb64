from datetime import datetime

import click

from growshell.commands._for_leader import LeaderCommands
from growshell.data_manager.state.conversations import COMMAND_LINE
from growshell.data_manager.state.inbox import all_held, find
from growshell.leader.inbox import accept, reject
from growshell.outcome import Outcome
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("proposals")
@click.argument("action", type=click.Choice(["list", "show", "accept", "reject"]), default="list")
@click.argument("held_id", required=False, metavar="[ID]")
@click.option("--answer", help="A choice's number or words, or the text that the question asks for.")
@click.pass_obj
def command(shell: Shell, action: str, held_id: str | None, answer: str | None) -> Report | Outcome:
    """List, show, accept or reject what waits for you."""
    if action == "list":
        rows = [
            {
                "id": held.id,
                "kind": held.kind,
                "since": f"{datetime.fromtimestamp(held.time):%Y-%m-%d %H:%M}",
                "question": held.question.text,
            }
            for held in all_held(shell.home)
        ]
        return Report(rows, [Section(rows or "Nothing is waiting.")])
    if not held_id:
        raise click.UsageError(f"Say which one to {action}: `growshell proposals` lists the ids.")
    held = find(shell.home, held_id)
    if action == "show":
        question = held.question
        value = {"id": held.id, "kind": held.kind, "question": question.text, "evidence": question.evidence}
        if held.kind == "proposal":
            from growshell.gate.pending import read_held

            proposal = read_held(held).proposal
            value |= {"source": proposal.note("waiting").source, "request": proposal.request}
        return Report(value, [Section(held.asked), Section(question.evidence, syntax=question.syntax)])
    if action == "reject":
        return reject(shell, held)
    shell.conversation = shell.conversation or COMMAND_LINE  # so that its result can be followed up
    return accept(shell, held, answer, LeaderCommands(shell))
