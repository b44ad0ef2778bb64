import os
import re
import shlex

import click

from growshell.data_manager.state.connections import Connection, connections, remove_connection, save_connection
from growshell.errors import BadInput
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("connect")
@click.argument("name", required=False)
@click.argument("words", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--env", "variables", multiple=True, metavar="NAME", help="A variable of yours that the server is given.")
@click.option("--remove", is_flag=True, help="Disconnect the server.")
@click.pass_obj
def command(shell: Shell, name: str | None, words: tuple[str, ...], variables: tuple[str, ...], remove: bool) -> Report:
    """Connect an MCP server, whose tools then serve your requests.

    With no COMMAND, the server's tools are read again, and calls ask first again. With no NAME, all are listed.
    """
    known = connections(shell.home)
    if not name:
        rows = [row for connection in known.values() for row in _rows(connection)]
        return Report(rows, [Section(rows or "No server is connected.")])
    if name not in known and (remove or not words):
        raise BadInput(f"No server is named {name!r}. Connect one: growshell connect NAME -- COMMAND")
    if remove:
        remove_connection(shell.home, name)
        return said(f"Disconnected {name}.")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", name, re.ASCII):
        raise BadInput("A server's name has up to 40 letters, digits, `-` and `_`, and starts with a letter.")
    if any("=" in variable for variable in variables):
        raise BadInput("--env takes a variable's name. Its value is read from your environment at each call.")
    from growshell.runner.connections.client import list_tools

    connection = Connection(name, words, os.getcwd(), variables) if words else known[name]
    connection = connection._replace(tools=list_tools(shell, connection), approved=())
    save_connection(shell.home, connection)
    rows = _rows(connection)
    told = f"Connected {name}. `{shlex.join(connection.command)}` is not confined, so each call asks first."
    return Report(rows, [Section(rows or "It has no tools."), Section(told)])


def _rows(connection: Connection) -> list[dict[str, object]]:
    return [
        {
            "tool": tool.full_name,
            "description": " ".join(tool.description.split())[:200],
            "asks first": tool.digest not in connection.approved,
        }
        for tool in connection.tools
    ]
