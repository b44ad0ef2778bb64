import click

from growshell.errors import ExitCode
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("check")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.pass_obj
def command(shell: Shell, names: tuple[str, ...]) -> Report:
    """Rerun the stored tests, and commit hand edits that pass them."""
    from growshell.evolution.check import check, check_overrides

    results = [check(shell, entry) for entry in ([shell.entry(name) for name in names] or shell.index.entries())]
    results += [] if names else check_overrides(shell)
    lines = [
        line
        for each in results
        for line in (
            f"{'ok  ' if each.ok else 'FAIL'} {each.name}: {each.result}",
            *(f"     {detail}" for detail in each.details),
        )
    ]
    code = min((each.exit_code for each in results if not each.ok), default=ExitCode.DONE)
    return Report([each._asdict() for each in results], [Section("\n".join(lines) or "The library is empty.")], code)
