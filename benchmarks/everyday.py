"""Everyday requests, their paraphrases and near misses, all in one home, on the real model."""

import json
import math
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.real_model import shell_on_real_model
from growshell.data_manager.state.conversations import COMMAND_LINE
from growshell.home import Home, open_home
from growshell.leader.requests import ask
from growshell.runner.values import plain

_EXPECTED = {"request": "expected", "paraphrase": "paraphrase_expected", "near_miss": "near_miss_expected"}


class Answer(NamedTuple):
    row: int
    field: str
    grade: str
    route: str | None
    capability: str | None
    calls: int
    round_trips: int


def matches(result: object, expected: object) -> bool:
    if isinstance(expected, list):
        return isinstance(result, list) and len(result) == len(expected) and all(map(matches, result, expected))
    if isinstance(expected, int | float) and not isinstance(expected, bool):
        is_number = isinstance(result, int | float) and not isinstance(result, bool)
        return is_number and math.isclose(float(str(result)), expected, rel_tol=0.005)
    return type(result) is type(expected) and result == expected


def answer(home: Home, number: int, row: dict[str, object], field: str) -> Answer:
    shell, model = shell_on_real_model(home)
    shell.conversation = COMMAND_LINE
    outcome = ask(shell, str(row[field]))
    right = matches(plain(outcome.result), row[_EXPECTED[field]])
    grade = "declined" if outcome.error else "right" if right else "wrong"
    said = outcome.error or repr(outcome.result)
    how = f"{outcome.route} {outcome.capability} {outcome.confidence}"
    cost = f"{outcome.usage.calls} calls, {model.round_trips} trips, {outcome.seconds:.0f} s"
    click.echo(f"{number:2} {grade:8} {row[field]} -> {said} [{how}; {cost}]")
    return Answer(number, field, grade, outcome.route, outcome.capability, outcome.usage.calls, model.round_trips)


def report(answers: list[Answer]) -> None:
    for field in _EXPECTED:
        click.echo(f"{field}: {dict(Counter(each.grade for each in answers if each.field == field))}")
    built = {each.row: each.capability for each in answers if each.field == "request" and each.capability}
    paraphrases = [each for each in answers if each.field == "paraphrase"]
    reused = [
        each
        for each in paraphrases
        if each.row in built and (each.route, each.capability) == ("reused", built[each.row])
    ]
    fooled = [each for each in answers if (each.field, each.route, each.grade) == ("near_miss", "reused", "wrong")]
    click.echo(
        f"paraphrases that reused their capability: {len(reused)} of {sum(each.row in built for each in paraphrases)}"
    )
    click.echo(
        f"paraphrases reused with at most one call: {sum(each.calls <= 1 for each in reused)} of {len(paraphrases)}"
    )
    click.echo(f"wrong answers from reusing a near miss: {len(fooled)}")
    trips = Counter(each.round_trips for each in answers if each.route == "built")
    click.echo(f"builds by round trips: {dict(sorted(trips.items()))}")


@click.command()
@click.argument("cases", type=click.Path(exists=True, path_type=Path))
@click.option("--rows", default=20, help="How many rows to take.")
@click.option("--only", type=click.Choice(list(_EXPECTED)), multiple=True, help="Ask only these fields.")
def main(cases: Path, rows: int, only: tuple[str, ...]) -> None:
    """Ask the rows of CASES, a requests.jsonl file."""
    loaded = [json.loads(line) for line in cases.read_text().splitlines()][:rows]
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        report(
            [answer(home, number, row, field) for number, row in enumerate(loaded, 1) for field in only or _EXPECTED]
        )


if __name__ == "__main__":
    main()
