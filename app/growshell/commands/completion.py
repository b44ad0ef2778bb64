import click

from growshell.report import Report, Section
from growshell.sharing.completion import SHELLS, completer


@click.command("completion")
@click.argument("dialect", type=click.Choice(SHELLS))
@click.pass_context
def command(context: click.Context, dialect: str) -> Report:
    """Print the script that makes Tab complete commands, capabilities and their options.

    For bash, put this in ~/.bashrc: eval "$(growshell completion bash)"
    """
    script = completer(context.find_root().command, dialect).source()
    return Report(script, [Section(script)])
