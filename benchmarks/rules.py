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
from growshell.data_manager.state.model_replies import forget_replies, keep_reply, replies_of
from growshell.errors import Declined
from growshell.evolution.add import add_file
from growshell.evolution.reflect.rules import rules_for
from growshell.gate.submit import submit
from growshell.generator.profiles.profile import SMALL, STRONG
from growshell.home import Home, open_home
from growshell.runner.run import run_values
from growshell.shell import Shell

QUESTION = "Which of {} does this ask for? Reply with that name.\n"
MODULE = '''\
# /// script
# [tool.growshell]
# model = true
# ///
"""Name the intent of each utterance."""

from collections.abc import Callable


def intents(utterances: list[str], model: Callable[[str], str]) -> list[str]:
    return [model(QUESTION + each) for each in utterances]
'''


def approving_shell(home: Home) -> Shell:
    shell, _ = shell_on_real_model(home)
    shell.front = Approving()
    return shell


def classified(home: Home, utterances: list[str]) -> list[str]:
    shell = approving_shell(home)
    shell.timeout = 10**6
    outcome = run_values(shell, "intents", {"utterances": utterances})
    if outcome.error:
        raise outcome.error
    assert isinstance(outcome.result, list)
    return outcome.result


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--paid", default=500, help="How many replies the capability has before `reflect`.")
@click.option("--unseen", default=200, help="How many further utterances judge the rules.")
@click.option("--writer", nargs=2, metavar="NAME URL", help="A strong model that writes the rules.")
@click.option("--labels", is_flag=True, help="Record the data's own labels as the replies, in place of the model's.")
def main(data: Path, paid: int, unseen: int, writer: tuple[str, str] | None, labels: bool) -> None:
    with gzip.open(data / "snips.jsonl.gz") as file:
        intents = {case["text"].strip(): case["intent"] for case in map(json.loads, file)}
    texts = sorted(intents)
    random.Random(0).shuffle(texts)
    question = QUESTION.format(", ".join(sorted(set(intents.values()))))
    with tempfile.TemporaryDirectory() as folder:
        home, source = open_home(Path(folder, "home")), Path(folder, "intents.py")
        source.write_text(MODULE.replace("QUESTION", repr(question)))
        add_file(approving_shell(home), source, None, None)
        later = texts[paid : paid + unseen]
        if labels:
            recorded = [intents[text] for text in later]
            for text in texts[:paid]:
                keep_reply(home, "intents", "labels", question + text, intents[text])
        else:
            recorded = classified(home, later)
            forget_replies(home, "intents")
            classified(home, texts[:paid])
        shell = approving_shell(home)
        if writer:
            settings = replace(shell.settings, model=writer[0], base_url=writer[1], model_timeout_seconds=1800)
            shell = Shell(home, Approving(), settings)
        room = (STRONG if writer else SMALL).characters
        try:
            proposal = rules_for(shell, shell.entry("intents"), replies_of(home, "intents"), room)
        except Declined as declined:
            raise click.ClickException(f"Nothing is proposed. {declined}") from None
        click.echo(proposal.expectation)
        submit(shell, proposal)
        answers, asked = classified(home, later), replies_of(home, "intents")
    rows = zip(later, answers, recorded, strict=True)
    agreeing = [ours == theirs for text, ours, theirs in rows if question + text not in asked]
    click.echo(f"Unseen: {len(agreeing)} of {unseen} calls saved, and {sum(agreeing)} of those agree.")


if __name__ == "__main__":
    main()
