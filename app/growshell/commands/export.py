import shlex
from pathlib import Path

import click

from growshell.data_manager.library.evidence import standing
from growshell.report import Report, said
from growshell.sharing.skill import NO_SANDBOX, export_skill
from growshell.shell import Shell


@click.command("export")
@click.argument("name")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--replace", "replacing", is_flag=True, help="Write over an earlier export.")
@click.pass_obj
def command(shell: Shell, name: str, folder: Path, replacing: bool) -> Report:
    """Write a capability as an Agent Skill, which runs without growshell and so without its sandbox."""
    entry = shell.entry(name)
    script = export_skill(shell, entry, folder.expanduser(), replacing)
    skill, state = script.parents[1], standing(shell.library, entry)
    lines = [f"Wrote {skill}. Try it: uv run {shlex.quote(str(script))} --help", NO_SANDBOX]
    if state != "verified":
        lines.append(f"{entry.name} is {state}, so read it first.")
    return said("\n".join(lines), skill=str(skill), script=str(script))
