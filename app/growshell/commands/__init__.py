"""Every action that a user can name, for both fronts.

Each module here holds one click `command`, named as the module is. Its callback is passed the Shell, prints nothing,
and returns a Report or an Outcome for the front to show.
"""

import ast
import os
from importlib import import_module
from pathlib import Path

import click

BY_TASK = {
    "Everyday": ("ask", "run", "open", "undo", "proposals", "tree", "show"),
    "Files and results": ("look", "program", "keep", "tables", "prefer"),
    "Apps and records": ("data", "pin", "unpin", "schedule", "facts"),
    "Change what it does": ("revise", "correct", "repair", "rename", "log", "diff", "rollback", "retire", "restore"),
    "Your own code and large builds": ("add", "check", "build", "redevelop", "tasks"),
    "Models and set-up": ("model", "config", "doctor", "bill", "completion"),
    "Permissions and privacy": ("grants", "secret", "sent", "replies", "privacy", "freeze"),
    "Other people and programs": ("share", "export", "mcp", "connect", "learn"),
    "Related libraries": ("identity", "descend", "inherit", "lineage"),
    "Let it improve itself": ("reflect", "journal", "improve", "harness"),
}
"""As the help and the manual list them."""


def command_names() -> list[str]:
    files = os.listdir(os.path.dirname(__file__))
    return sorted(file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_"))


def load_command(name: str) -> click.Command | None:
    if name not in command_names():
        return None
    command: click.Command = import_module(f"{__name__}.{name}").command
    return command


def summary_of(name: str) -> str:
    """The first sentence of a command's help. Its file is parsed, since loading every command takes half a second."""
    tree = ast.parse(Path(__file__).with_name(f"{name}.py").read_bytes())
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    help_text = next(ast.get_docstring(function) for function in functions if function.name == "command")
    return click.Command(name, help=help_text).get_short_help_str(200)
