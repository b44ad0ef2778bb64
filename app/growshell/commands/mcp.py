from pathlib import Path

import click

from growshell.report import Report
from growshell.runner.services.web.hosts import valid_host
from growshell.shell import Shell


@click.command("mcp")
@click.option(
    "--allow",
    "folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder whose files the client may name, instead of the working folder. May be repeated.",
)
@click.option("--allow-host", "hosts", multiple=True, metavar="HOST", help="A host whose URLs the client may name.")
@click.pass_obj
def command(shell: Shell, folders: tuple[Path, ...], hosts: tuple[str, ...]) -> Report:
    """Serve the library to an MCP client, over standard input and output.

    Calls run in the sandbox, under your grants. What needs approval waits in `growshell proposals`, even with --yes.
    """
    from growshell.sharing.server import serve_library
    from growshell.sharing.tools import Reach

    if wrong := [host for host in hosts if not valid_host(host)]:
        raise click.UsageError(f"{wrong[0]!r} is not a host. Write it as name or name:port.")
    # Desktop clients start their servers in / or the user's home folder, which nobody means to open by that.
    here = () if Path.home().resolve().is_relative_to(Path.cwd()) else (Path.cwd(),)
    serve_library(shell.home, Reach(folders or here, tuple(host.lower() for host in hosts)))
    return Report(None, [])
