"""A short exam of near misses and small jobs, which an unknown model takes once."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from growshell.errors import BadInput
from growshell.generator.json_reply import object_in
from growshell.generator.profiles.check import Claim, chance_of
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.shell import Shell
from growshell_validators.matrix import Test
from growshell_validators.mending import code_in, mend_imports

_LEAST_SURE = 0.97
_JOBS_THAT_MAY_FAIL = 1


class Marks(NamedTuple):
    tells_near_misses: bool
    writes_well: bool
    sure_above: float | None


def take_exam(shell: Shell) -> Marks:
    shell.status("Giving the model a short exam, this once")
    paper = json.loads(Path(__file__).with_name("exam.json").read_bytes())
    claims = [Claim(each["request"], each["function"], each["does"], each["arguments"]) for each in paper["calls"]]
    truths = [each["right"] for each in paper["calls"]]
    prompts = [
        Prompt("exam_calls", render("exam_calls", claims=claims), 1000),
        Prompt("exam_jobs", render("exam_jobs", jobs=paper["jobs"]), 3000),
    ]
    replies = {reply.prompt.purpose: reply.text for reply in shell.model.replies(prompts)}
    right_ones = [number for number, right in enumerate(truths, 1) if right]
    return Marks(
        tells_near_misses=_numbers_in(replies["exam_calls"]) == right_ones,
        writes_well=_failed_jobs(shell, replies["exam_jobs"], paper["jobs"]) <= _JOBS_THAT_MAY_FAIL,
        sure_above=None if shell.model.remote else _threshold(shell, claims, truths),
    )


def _numbers_in(reply: str) -> object:
    try:
        return object_in(reply).get("right")
    except BadInput:
        return None


def _failed_jobs(shell: Shell, reply: str, jobs: list[dict[str, Any]]) -> int:
    tests = [Test("\n".join(job["tests"])) for job in jobs]
    with Trials(shell.home, shell.settings, Program("exam", ""), shell.front.cancel) as run:
        (cells,) = run([mend_imports(code_in(reply))], tests)
    return sum(not cell.passed for cell in cells)


def _threshold(shell: Shell, claims: list[Claim], truths: list[bool]) -> float | None:
    """Well above the likeliest near miss, if half of the right calls still are."""
    chances = [chance_of(shell, claim) for claim in claims]
    worst = max(chance for chance, right in zip(chances, truths, strict=True) if not right)
    threshold = max(1 - (1 - worst) / 10, _LEAST_SURE)
    passing = sum(chance > threshold for chance in chances)
    return threshold if 2 * passing >= sum(truths) else None
