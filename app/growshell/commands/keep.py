import click

from growshell.data_manager.state.computations import last_computation
from growshell.report import Report, said
from growshell.runner.arguments.binding import usage
from growshell.shell import Shell


@click.command("keep")
@click.argument("name")
@click.option("--description", default="", help="What it does. The default is your request.")
@click.option("--topic", default="files", help="Its folder in the library.")
@click.pass_obj
def command(shell: Shell, name: str, description: str, topic: str) -> Report:
    """Make a capability of the program behind the last computed answer."""
    from growshell.evolution.keep import keep

    computation = last_computation(shell.home)
    signature = keep(shell, computation, name, description, topic)
    text = f"Kept {name}. It was checked on one input alone."
    return said(f"{text} To run it: growshell run {name} {usage(signature)}", capability=name)
