"""Rules in place of calls: a capability classifies utterances on the real model, and `reflect` learns from that."""

import gzip
import json
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.files import Approving
from benchmarks.real_model import shell_on_real_model
from growshell.data_manager.state.model_replies import forget_replies, replies_of
from growshell.evolution.add import add_file
from growshell.evolution.reflect.rules import rules_for
from growshell.gate.submit import submit
from growshell.generator.profiles.profile import SMALL, STRONG
from growshell.home import Home, open_home
from growshell.outcome import Outcome
from growshell.runner.run import run_values
from growshell.shell import Shell

MODULE = '''\
# /// script
# [tool.growshell]
# model = true
# ///
"""Name the intent of each utterance."""

from collections.abc import Callable


def intents(utterances: list[str], model: Callable[[str], str]) -> list[str]:
    return [model("Which of NAMES does this ask for? Reply with that name.\\n" + each) for each in utterances]
'''


def approving_shell(home: Home) -> Shell:
    shell, _ = shell_on_real_model(home)
    shell.front = Approving()
    return shell


def classified(home: Home, utterances: list[str]) -> Outcome:
    shell = approving_shell(home)
    shell.timeout = 10**6
    outcome = run_values(shell, "intents", {"utterances": utterances})
    if outcome.error:
        raise outcome.error
    return outcome


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--paid", default=500, help="How many replies the capability has before `reflect`.")
@click.option("--unseen", default=200, help="How many further utterances judge the rules.")
@click.option("--writer", nargs=2, metavar="NAME URL", help="A strong model that writes the rules.")
def main(data: Path, paid: int, unseen: int, writer: tuple[str, str] | None) -> None:
    with gzip.open(data / "snips.jsonl.gz") as file:
        cases = [json.loads(line) for line in file]
    texts = sorted({case["text"].strip() for case in cases})
    random.Random(0).shuffle(texts)
    with tempfile.TemporaryDirectory() as folder:
        home, source = open_home(Path(folder, "home")), Path(folder, "intents.py")
        source.write_text(MODULE.replace("NAMES", ", ".join(sorted({case["intent"] for case in cases}))))
        add_file(approving_shell(home), source, None, None)
        later = texts[paid : paid + unseen]
        recorded = classified(home, later).result
        forget_replies(home, "intents")
        classified(home, texts[:paid])
        shell = approving_shell(home)
        if writer:
            settings = replace(shell.settings, model=writer[0], base_url=writer[1], model_timeout_seconds=1800)
            shell = Shell(home, Approving(), settings)
        room = (STRONG if writer else SMALL).characters
        proposal = rules_for(shell, shell.entry("intents"), replies_of(home, "intents"), room)
        click.echo(proposal.expectation)
        submit(shell, proposal)
        outcome = classified(home, later)
    assert isinstance(outcome.result, list) and isinstance(recorded, list)
    by_rules = unseen - outcome.usage.calls
    differing = sum(ours != theirs for ours, theirs in zip(outcome.result, recorded, strict=True))
    click.echo(f"Unseen: {by_rules} of {unseen} calls saved, and {by_rules - differing} of those agree.")


if __name__ == "__main__":
    main()
