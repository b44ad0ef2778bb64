import click

from growshell.errors import BadInput
from growshell.leader.requests import serve_again_if_misrouted
from growshell.outcome import Outcome
from growshell.runner.arguments.stdin import read_piped
from growshell.runner.record import recorded
from growshell.shell import Shell


@click.command("correct", context_settings={"ignore_unknown_options": True})
@click.argument("value", required=False)
@click.option("--routing", is_flag=True, help="The request reached the wrong capability: forget its phrasing.")
@click.pass_obj
def command(shell: Shell, value: str | None, routing: bool) -> Outcome:
    """Say what the last result should have been.

    The call becomes a test of yours, the capability is mended, and the call is made again. If its input was piped,
    pipe it in again.
    """
    from growshell.evolution.correct import correct, last_call, misrouted

    if routing == (value is not None) or (value and value.startswith("--")):
        raise click.UsageError("Give the right result, or else --routing.")

    def work() -> Outcome:
        if not (last := last_call(shell, f"it should be {value}" if value else "it is wrong")):
            raise BadInput("Nothing has been run yet, so there is no result to correct.")
        piped = read_piped() if "-" in last.call.arguments.values() else b""

        def correction() -> Outcome:
            if routing:
                raise misrouted(shell, last)
            return correct(shell, last, value, piped)

        return serve_again_if_misrouted(shell, correction, piped)

    return recorded(shell, f"/correct {'--routing' if routing else value}", work)
