from functools import partial

import click

from growshell.models.usage import Meter
from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("reflect")
@click.argument("theme", nargs=-1)
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="Stop here, instead of at token_budget.")
@click.pass_obj
def command(shell: Shell, theme: tuple[str, ...], budget: int | None) -> Outcome:
    """Read the history of use, and propose changes. None is applied.

    It looks for what keeps failing, near-duplicates, repeated sequences and what is unused. With a THEME, or if the
    library has a mission, it also thinks of new capabilities.
    """
    from growshell.evolution.reflect.rounds import reflect
    from growshell.generator.profiles.profile import profile_of
    from growshell.leader.routing import route

    if budget:
        shell.meter = Meter(budget)
    text = " ".join(theme)
    return recorded(
        shell,
        f"/reflect {text}".strip(),
        lambda: reflect(shell, text, partial(route, shell), lambda: profile_of(shell).characters),
    )
