"""Which requests run after one model call, with a router that always picks the stored function. It needs no model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from growshell.data_manager.index.entries import Function
from growshell.data_manager.phrasings.store import Phrasing
from growshell.generator.spec import parse_signature
from growshell.leader.clarity import is_clear
from growshell.leader.request import Request
from growshell.leader.routing import misfit

TUNED_ON = Path(__file__).with_name("wordings-tuning.jsonl")
HELD_OUT = Path(__file__).with_name("wordings-held-out.jsonl")


class Case(NamedTuple):
    function: str
    text: str
    is_paraphrase: bool
    runs: bool


def judged(file: Path) -> Iterator[Case]:
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        signature = parse_signature(row["signature"])
        function = Function(signature, row["description"], 1, 1)
        first = Phrasing(row["first"]["text"], signature.name, row["first"]["arguments"])
        for kind in ("same", "other"):
            for each in row[kind]:
                request, arguments = Request(each["text"]), each["arguments"]
                runs = not misfit(signature, arguments, request) and is_clear(request, arguments, function, [first])
                yield Case(
                    f"{signature}  # {function.description} [{first.request}]", request.text, kind == "same", runs
                )


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path), default=HELD_OUT)
@click.option("--doubted", is_flag=True, help="Also list the paraphrases that go to proof.")
def main(file: Path, doubted: bool) -> None:
    cases = list(judged(file))
    for case in cases:
        if case.runs != case.is_paraphrase and (case.runs or doubted):
            click.echo(f"{'WRONG' if case.runs else 'doubted'}: {case.text} -> {case.function}")
    for label, wanted in (("paraphrases", True), ("near misses", False)):
        runs = [case.runs for case in cases if case.is_paraphrase == wanted]
        click.echo(f"{label} that run at once: {sum(runs)} of {len(runs)}")


if __name__ == "__main__":
    main()
