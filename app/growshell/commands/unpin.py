import click

from growshell.data_manager.state.pins import changing_pins
from growshell.errors import BadInput
from growshell.rendering.text import counted
from growshell.report import Report, said
from growshell.shell import Shell


@click.command("unpin")
@click.argument("name", metavar="NAME[.FUNCTION]")
@click.pass_obj
def command(shell: Shell, name: str) -> Report:
    """Take a capability's pins off the home screen, or those of one of its functions."""
    capability, _, function = name.replace("-", "_").partition(".")
    with changing_pins(shell.home) as pins:
        going = [pin for pin in pins if pin.capability == capability and function in ("", pin.function)]
        if not going:
            raise BadInput(f"{name} is not pinned. `growshell pin` lists what is.")
        pins[:] = [pin for pin in pins if pin not in going]
    return said(f"Took {counted(len(going), 'pin')} of {name} off the home screen.")
