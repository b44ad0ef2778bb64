import click

from growshell.data_manager.state.pins import Pin, changing_pins, read_pins
from growshell.errors import BadInput
from growshell.report import Report, Section, said
from growshell.runner.arguments.binding import parse_options
from growshell.runner.arguments.consent import unnamed
from growshell.runner.arguments.saved import lasting
from growshell.runner.call import find_function, typed_arguments, usable_entry
from growshell.shell import Shell

MOST_PINS = 24


@click.command("pin", context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False, metavar="[NAME[.FUNCTION]]")
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[--PARAMETER VALUE]...")
@click.pass_obj
def command(shell: Shell, name: str | None, options: tuple[str, ...]) -> Report:
    """Show a function's result on the home screen, or list what is pinned.

    NAME alone pins the first panel of its screen. A pin is kept up to date, and its runs change nothing.
    """
    if name is None:
        rows = [pin._asdict() for pin in read_pins(shell.home)]
        return Report(rows, [Section(rows or "Nothing is pinned.")])
    from growshell.screens.boards import pin_tile

    pin = _pin(shell, name, options)
    with changing_pins(shell.home) as pins:
        if pin not in pins:
            pins.append(pin)
        if len(pins) > MOST_PINS:
            raise BadInput(f"The home screen holds {MOST_PINS} pins. Take one off first: growshell unpin NAME")
    return said(f"Pinned to the home screen (f5 in the app): {pin_tile(shell, pin).panel.heading}.", **pin._asdict())


def places_in(shell: Shell, name: str, options: tuple[str, ...]) -> list[str]:
    """The paths and URLs that such a pin would use."""
    signature = find_function(shell, name)[1].signature
    return list(unnamed(signature, parse_options(signature, options, _no_input), ""))


def _pin(shell: Shell, name: str, options: tuple[str, ...]) -> Pin:
    from growshell.screens.boards import app_titles

    if "." not in name and not options and (apps := app_titles(shell, [usable_entry(shell, name)])):
        return Pin(next(iter(apps)), "")
    entry, function = find_function(shell, name)
    given = parse_options(function.signature, options, _no_input)
    typed_arguments(shell, function.signature, given, None)
    return Pin(entry.name, function.signature.name, lasting(function.signature, given))


def _no_input() -> bytes:
    raise BadInput("Standard input (-) will not be there when it is shown. Give a value or a file.")
