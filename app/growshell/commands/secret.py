import click

from growshell.front import Question
from growshell.report import Report, Section, said
from growshell.runner.arguments.stdin import read_piped
from growshell.runner.services.secrets import remove_secret, secret_names, set_secret
from growshell.shell import Shell


@click.command("secret")
@click.argument("action", type=click.Choice(["list", "set", "remove"]), default="list")
@click.argument("name", required=False)
@click.pass_obj
def command(shell: Shell, action: str, name: str | None) -> Report:
    """List, set or remove the keys that capabilities send to their hosts.

    `set` takes the value from a pipe, or asks for it.
    """
    if action == "list":
        names = secret_names(shell.home)
        return Report(names, [Section("\n".join(names) or "No secret is set.")])
    if not name:
        raise click.UsageError(f"Say which secret to {action}.")
    if action == "remove":
        remove_secret(shell.home, name)
        return said(f"Removed {name}.")
    value = read_piped().decode(errors="replace") or shell.ask(
        Question("The secret's value:", (), approvable=False, secret=True)
    )
    set_secret(shell.home, name, value)
    return said(f"Stored {name}.")
