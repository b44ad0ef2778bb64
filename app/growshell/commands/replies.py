import click

from growshell.data_manager.state.model_replies import forget_replies, replies_of, reply_counts
from growshell.errors import BadInput
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("replies")
@click.argument("name", required=False)
@click.option("--forget", is_flag=True, help="Delete them, so that the model is asked again.")
@click.pass_obj
def command(shell: Shell, name: str | None, forget: bool) -> Report:
    """List the model's replies that are remembered for capabilities."""
    if forget and not name:
        raise BadInput("Name the capability whose replies are to be forgotten.")
    if forget and name:
        return said(f"Replies forgotten: {forget_replies(shell.home, name):,}.")
    rows: list[dict[str, object]]
    if name:
        rows = [{"text": text, "reply": reply} for text, reply in replies_of(shell.home, name).items()]
    else:
        rows = [{"capability": each, "replies": count} for each, count in reply_counts(shell.home).items()]
    return Report(rows, [Section(rows or "No reply is remembered.")])
