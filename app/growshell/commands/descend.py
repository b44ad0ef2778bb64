import shlex
from pathlib import Path

import click

from growshell.evolution.lineage.descend import descend
from growshell.rendering.text import counted
from growshell.report import Report, said
from growshell.shell import Shell


@click.command("descend")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--name", required=True, help="The new library's name.")
@click.option("--mission", required=True, help="What it is for, in one sentence.")
@click.pass_obj
def command(shell: Shell, folder: Path, name: str, mission: str) -> Report:
    """Make a new home whose library descends from this one.

    It gets the committed capabilities, once they have passed their tests and the privacy check, and none of this
    home's private state.
    """
    folder = folder.expanduser().resolve()
    identity, capabilities, unverified = descend(shell, folder, name, mission)
    count = counted(len(capabilities), "capability", "capabilities")
    lines = [f"{identity.name}, generation {identity.generation}, starts with {count}."]
    if unverified:
        lines.append(f"Unverified until `growshell check` passes them there: {', '.join(unverified)}.")
    lines.append(f"Open it: growshell --home {shlex.quote(str(folder))}")
    facts = {"home": str(folder), "capabilities": capabilities, "unverified": unverified}
    return said("\n".join(lines), **identity.to_record(), **facts)
