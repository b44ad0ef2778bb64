from pathlib import Path

import click

from growshell.evolution.harness.strategies import DEFAULT, STRATEGIES
from growshell.models.presets import PRESETS
from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("improve")
@click.option(
    "--cases",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.jsonl",
    help="Requests with their right results or calls, in place of your history.",
)
@click.option("--strategy", type=click.Choice(list(STRATEGIES)), default=DEFAULT, show_default=True)
@click.option(
    "--budget", type=click.IntRange(1), metavar="TOKENS", help="Where to stop, in place of task_token_budget."
)
@click.option("--trials", type=click.IntRange(50), help="How many times the search may try a variant on a case.")
@click.option("--proposer", metavar="MODEL", help="A preset, or a model's name, to propose the edits.")
@click.option("--proposer-url", metavar="URL", help="That model's endpoint.")
@click.option("--background", is_flag=True, help="Return at once. `growshell tasks` follows it.")
@click.pass_obj
def command(
    shell: Shell,
    cases: Path | None,
    strategy: str,
    budget: int | None,
    trials: int | None,
    proposer: str | None,
    proposer_url: str | None,
    background: bool,
) -> Outcome:
    """Look for better prompts, roles, settings or workflow, and prove them on untouched cases.

    What it finds always waits for you in the inbox.
    """
    from growshell.evolution.tasks.queue import start_task
    from growshell.leader.improving import IMPROVE, plan_for

    other = [proposer, proposer_url] if proposer or proposer_url else []
    if proposer in PRESETS and not proposer_url:
        other = [PRESETS[proposer].model, PRESETS[proposer].base_url]
    elif proposer and not proposer_url:
        other = [proposer, shell.settings.base_url]

    def work() -> Outcome:
        plan = plan_for(shell, cases, strategy, trials, other)
        # The embedded model's tokens cost nothing, and it has read most of them before. The trials bound its work.
        usual = None if shell.model.remote or other else 100 * shell.settings.task_token_budget
        return start_task(shell, IMPROVE, "harness", plan._asdict(), budget or usual, background)

    return recorded(shell, "/improve", work)
