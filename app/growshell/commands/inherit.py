from pathlib import Path

import click

from growshell.commands._clashes import rename_option, replace_option
from growshell.evolution.add import read_source
from growshell.evolution.lineage.inherit import Change, Inheritance
from growshell.evolution.lineage.parent import opened_parent
from growshell.rendering.text import counted
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("inherit")
@click.argument("offered", required=False, metavar="[NAME]")
@click.option("--all", "everything", is_flag=True, help="Also list what an earlier look showed.")
@click.option("--parent", metavar="SOURCE", help="Where the parent is now: a home, a folder or a git URL.")
@click.option(
    "--migration",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A module whose migrate(row) gives your stored rows the shape that the parent's version needs.",
)
@rename_option
@replace_option
@click.pass_obj
def command(
    shell: Shell,
    offered: str | None,
    everything: bool,
    parent: str | None,
    migration: Path | None,
    renames: dict[str, str],
    replacing: bool,
) -> Report:
    """List what the parent library has changed, or propose one change for this library.

    The list holds what is new since birth or the last look. If both libraries changed NAME, the two changes are
    joined so that the tests of both pass.
    """
    shell.status("Reading the parent library")
    with opened_parent(shell.library, parent) as repository:
        inheritance = Inheritance(shell, repository)
        if not offered:
            fresh, seen = inheritance.look()
            return _listing(fresh + seen, 0) if everything else _listing(fresh, len(seen))
        proposal = inheritance.take(offered, renames, replacing, read_source(migration) if migration else "")
    if not proposal:
        return said(f"The parent has no change to {offered} that this library lacks.", capabilities=[])
    return said(f"Accepted: {proposal.summary}.", capabilities=list(proposal.bases))


def _listing(changes: list[Change], left_out: int) -> Report:
    rows = [{"name": change.name, "change": change.kind, "description": change.description} for change in changes]
    hints = ["Take one: growshell inherit NAME"] if rows else []
    if left_out:
        hints.append(f"{counted(left_out, 'change')} seen before and not taken: growshell inherit --all")
    return Report(rows, [Section(rows or "The parent has nothing new."), *map(Section, hints)])
