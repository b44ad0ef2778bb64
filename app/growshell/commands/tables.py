import click

from growshell.data_manager.state.table_answers import ID_LENGTH, all_answers, forget_answers
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("tables")
@click.argument("action", type=click.Choice(["list", "forget"]), default="list")
@click.argument("answer_id", required=False, metavar="[ID]")
@click.pass_obj
def command(shell: Shell, action: str, answer_id: str | None) -> Report:
    """List or forget your answers about how to read tables."""
    if action == "list":
        rows = [
            {"id": each.key[:ID_LENGTH], "tables like": each.table, "about": each.about, "answer": each.answer}
            for each in all_answers(shell.home)
        ]
        return Report(rows, [Section(rows or "You have not been asked about any table.")])
    if not answer_id:
        raise click.UsageError("Say which answer to forget: `growshell tables` lists the ids.")
    forgotten = forget_answers(shell.home, answer_id)
    return said(f"Forgot your answer about {forgotten[0].about}. You will be asked again.")
