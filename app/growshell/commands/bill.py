import click

from growshell.rendering.text import counted, duration
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("bill")
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="How many requests to list.")
@click.pass_obj
def command(shell: Shell, limit: int) -> Report:
    """Show the model calls, tokens and time of recent requests, and in total."""
    bill = shell.ledger.bill()
    rows = [
        {
            "request": use.request[:60],
            "route": use.route,
            "calls": use.calls,
            "tokens": use.prompt_tokens + use.completion_tokens,
            "seconds": round(use.seconds, 2),
        }
        for use in shell.ledger.recent(limit)
    ]
    total = (
        f"{counted(bill.requests, 'request')}, {counted(bill.calls, 'model call')}, {counted(bill.tokens, 'token')}, "
        f"{duration(bill.seconds)}. Reused with no model: {bill.free_reuses}."
    )
    return Report(bill._asdict() | {"recent": rows}, [*[Section(rows)] * bool(rows), Section(total)])
