import shlex
from pathlib import Path

import click

from growshell.report import Report, said
from growshell.sharing.library import share_library
from growshell.shell import Shell


@click.command("share")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.pass_obj
def command(shell: Shell, folder: Path) -> Report:
    """Write a copy of the library for other people, once it is checked for private text.

    DIR becomes a git repository of the committed files, with none of their history.
    """
    folder = folder.expanduser().resolve()
    paths = share_library(shell, folder)
    lines = [f"Wrote {folder}, with no history. Others read it with: growshell learn {shlex.quote(str(folder))}"]
    if shell.library.git("status", "--porcelain"):
        lines.append("Edits that are not committed were left out. `growshell check` commits those that pass.")
    return said("\n".join(lines), folder=str(folder), files=paths)
