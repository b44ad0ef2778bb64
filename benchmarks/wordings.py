"""Which paraphrases and near misses run without proof, on the real model.

Each row's function is put into an empty library, and each request is routed in a conversation of its own. Nothing is
built or run. With --check-only the model's turn is left out, and it is taken to pick the function every time.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.everyday import matches
from benchmarks.real_model import shell_on_real_model
from growshell.generator.json_reply import Misunderstood
from growshell.generator.profiles.check import Claim, chance_of
from growshell.generator.profiles.profile import profile_of
from growshell.home import open_home
from growshell.leader.actions.build import BuildModule
from growshell.leader.actions.call import CallFunction
from growshell.leader.context import Context, Mistake
from growshell.leader.decide import action_of, decide, list_functions
from growshell.leader.request import Request
from growshell.shell import Shell

HELD_OUT = Path(__file__).with_name("wordings-held-out.jsonl")


class Case(NamedTuple):
    text: str
    is_paraphrase: bool
    arguments: Mapping[str, Any] | None
    """Those of the model's pick; None if it made none."""
    right_arguments: bool
    chance: float


def _picked_arguments(shell: Shell, text: str) -> dict[str, Any] | None:
    context = Context(shell, Request(text), profile_of(shell))
    list_functions(context)
    try:
        action = action_of(decide(context)[0])
        pick = action.as_pick(context) if isinstance(action, BuildModule) else action
        return pick.arguments if isinstance(pick, CallFunction) and pick.stored(context) else None
    except (Misunderstood, Mistake):
        return None


def cases_of(row: dict[str, Any], check_only: bool) -> Iterator[Case]:
    name, first = row["signature"].partition("(")[0], row["first"]
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        (home.library / f"{name}.py").write_text(f"def {row['signature']}:\n    {row['description']!r}\n")
        shell, _ = shell_on_real_model(home)
        shell.phrasings.remember(first["text"], name, name, first["arguments"], replayable=False)
        for kind in ("same", "other"):
            for each in row[kind]:
                arguments = each["arguments"] if check_only else _picked_arguments(shell, each["text"])
                if arguments is None:
                    yield Case(each["text"], kind == "same", None, False, 0)
                    continue
                right = all(matches(arguments.get(key), value) for key, value in each["arguments"].items())
                chance = chance_of(shell, Claim(each["text"], name, row["description"], arguments))
                yield Case(each["text"], kind == "same", arguments, right, chance)


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path), default=HELD_OUT)
@click.option("--rows", default=1000, help="How many rows to take.")
@click.option("--check-only", is_flag=True, help="Skip the model's pick.")
def main(file: Path, rows: int, check_only: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        threshold = profile_of(shell_on_real_model(open_home(folder))[0]).sure_above or 1
    cases = []
    for line in file.read_text(encoding="utf-8").splitlines()[:rows]:
        for case in cases_of(json.loads(line), check_only):
            click.echo(
                f"{'same ' if case.is_paraphrase else 'other'} {case.chance:.5f} {case.text} -> {case.arguments}"
            )
            cases.append(case)
    paraphrases = [case for case in cases if case.is_paraphrase]
    near_misses = [case for case in cases if not case.is_paraphrase]
    running = [case for case in paraphrases if case.chance > threshold]
    click.echo(f"paraphrases that run without proof: {len(running)} of {len(paraphrases)}")
    click.echo(f"of those, with other arguments than the row's: {sum(not case.right_arguments for case in running)}")
    click.echo(f"near misses that do: {sum(case.chance > threshold for case in near_misses)} of {len(near_misses)}")


if __name__ == "__main__":
    main()
