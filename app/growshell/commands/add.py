from pathlib import Path

import click

from growshell.report import Report, said
from growshell.shell import Shell

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PLACE = click.Path(exists=True, path_type=Path)


@click.command("add")
@click.argument("file", type=_PLACE, metavar="FILE.py|DIR")
@click.option("--tests", type=_PLACE, help="A pytest file that imports the module by its name, or a folder of them.")
@click.option("--topic", help="The folder of the library for a new module.")
@click.option("--migration", type=_FILE, help="A module whose migrate(row) gives each stored row its new shape.")
@click.pass_obj
def command(shell: Shell, file: Path, tests: Path | None, topic: str | None, migration: Path | None) -> Report:
    """Add a module or a package of your own, once it passes the checks.

    If the name exists, this is its next version. No model is needed.
    """
    from growshell.evolution.add import add_file

    version = add_file(shell, file, tests, topic, migration)
    untested = "" if version.tests else " It has no tests, and shows as untested."
    return said(
        f"{'Revised' if version.base else 'Added'} {version.module.entry.location}.{untested}", capability=version.name
    )
