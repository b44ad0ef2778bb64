import click

from growshell.data_manager.library.packages import folder_for
from growshell.gate.history import edited_by_hand, history, numbered
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("diff")
@click.argument("name")
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.pass_obj
def command(shell: Shell, name: str, old: str | None, new: str | None) -> Report:
    """Show what changed between two versions of a capability.

    OLD and NEW are version numbers or commits from `growshell log NAME`. Without NEW it ends at the files as they
    are. Without either it shows the last change, which may be a hand edit.
    """
    steps = history(shell, name)
    entry = shell.index.get(steps[-1].entry.name) if steps else shell.entry(name)
    start: str | None
    if old:
        start = numbered(steps, old, name).commit
    else:
        earlier = steps if entry and edited_by_hand(shell.library, entry) else steps[:-1]
        start = earlier[-1].commit if earlier else None
    paths = {path for step in steps for path in (step.entry.path, step.entry.tests_path)}
    paths |= {folder_for(path) for path in paths if any(step.entry.is_package for step in steps)}
    text = shell.library.diff(start, new and numbered(steps, new, name).commit, sorted(paths)) if paths else ""
    return Report({"diff": text}, [Section(text, syntax="diff") if text else Section("There is no difference.")])
