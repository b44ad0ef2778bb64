from datetime import datetime

import click

from growshell.disclosure import sent, standing_leave, withdraw_leave
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("sent")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many pieces to list.")
@click.option("--revoke", is_flag=True, help="Withdraw every standing approval to send content.")
@click.pass_obj
def command(shell: Shell, limit: int, revoke: bool) -> Report:
    """List the content of yours that was sent to a model's endpoint."""
    if revoke:
        withdraw_leave(shell.home)
        return said("Content is sent to an endpoint only if you approve it again.")
    pieces = sent(shell.home)[:limit]
    sections = [
        Section(piece.text, f"{datetime.fromtimestamp(piece.time):%Y-%m-%d %H:%M}, to {piece.to}: {piece.what}")
        for piece in pieces
    ]
    sections = sections or [Section("No content has been sent.")]
    for endpoint in standing_leave(shell.home):
        sections.append(Section(f"{endpoint} may always be sent content. To end that: growshell sent --revoke"))
    return Report([piece._asdict() for piece in pieces], sections)
