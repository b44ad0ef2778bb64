"""Every action that a user can name, for both fronts.

Each module here holds one click `command`, named as the module is. Its callback is passed the Shell, prints nothing,
and returns a Report or an Outcome for the front to show.
"""

import os
from importlib import import_module

import click


def command_names() -> list[str]:
    files = os.listdir(os.path.dirname(__file__))
    return sorted(file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_"))


def load_command(name: str) -> click.Command | None:
    if name not in command_names():
        return None
    command: click.Command = import_module(f"{__name__}.{name}").command
    return command
