import click

from growshell.outcome import Outcome
from growshell.report import Report, Section
from growshell.runner.arguments.binding import usage
from growshell.runner.arguments.stdin import read_standard_input
from growshell.runner.call import find_function, usable_entry
from growshell.runner.run import run
from growshell.shell import Shell


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.argument("name", metavar="NAME[.FUNCTION]")
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[--PARAMETER VALUE]...")
@click.pass_obj
def command(shell: Shell, name: str, options: tuple[str, ...]) -> Outcome | Report:
    """Run a capability, which is a module of your library. No model is called, unless the capability itself asks one.

    All that follows NAME belongs to the capability. `growshell run NAME --help` lists its options.
    """
    if options == ("--help",):
        text = "\n\n".join(_help_for(shell, target) for target in _targets(shell, name))
        return Report({"usage": text}, [Section(text)])
    return run(shell, name, options, stdin=read_standard_input)


def _targets(shell: Shell, name: str) -> list[str]:
    """The name of a capability with several functions stands for each of them."""
    functions = () if "." in name else usable_entry(shell, name).public
    return [f"{name}.{each.signature.name}" for each in functions] if len(functions) > 1 else [name]


def _help_for(shell: Shell, target: str) -> str:
    entry, function = find_function(shell, target)
    return f"Usage: growshell run {target} {usage(function.signature)}\n\n{function.description or entry.description}"
