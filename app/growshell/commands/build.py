from pathlib import Path

import click

from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("build")
@click.argument("brief", type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="BRIEF.md")
@click.option("--name", required=True, help="The package's name. If it exists, the brief says what is to change.")
@click.option(
    "--tests", type=click.Path(exists=True, path_type=Path), metavar="DIR", help="Your pytest tests, which must pass."
)
@click.option("--topic", help="The folder of the library for it.")
@click.option(
    "--budget", type=click.IntRange(1), metavar="TOKENS", help="Where to stop, in place of task_token_budget."
)
@click.option("--background", is_flag=True, help="Return at once. `growshell tasks` follows it.")
@click.pass_obj
def command(
    shell: Shell, brief: Path, name: str, tests: Path | None, topic: str | None, budget: int | None, background: bool
) -> Outcome:
    """Build a package of many modules from a brief."""
    from growshell.evolution.add import read_tests
    from growshell.evolution.tasks.package import LONGEST_BRIEF, inputs_for
    from growshell.evolution.tasks.queue import BUILD, start_task

    def work() -> Outcome:
        with brief.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(2 * LONGEST_BRIEF)
        inputs = inputs_for(shell, name, text, read_tests(tests) if tests else "", topic)
        return start_task(shell, BUILD, name, inputs, budget, background)

    return recorded(shell, f"/build {brief} --name {name}", work)
