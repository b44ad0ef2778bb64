"""The roles in which candidates and tests are written. Those that have done well with this model are used more."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

from growshell.data_manager.state.database import Records, transaction
from growshell.models.interface import Prompt
from growshell.shell import Shell
from growshell_validators.agreement import ran, same_behaviour
from growshell_validators.bandit import Record, choose

if TYPE_CHECKING:
    from growshell.generator.matrix import Matrix

CODER, TESTER = "coder", "tester"


def records_of(shell: Shell, job: str) -> dict[str, Record]:
    stored = _records(shell).all()
    return {name: Record(**stored.get(_key(shell, name), {})) for name in shell.resources.roles(job)}


def chosen_roles(shell: Shell, job: str) -> list[str]:
    """The embedded model gets none. It writes the samples of one prompt at once, and those of two in turn."""
    return choose(records_of(shell, job), shell.tuned_settings.roles) if shell.model.remote else []


def in_roles(shell: Shell, prompt: Prompt, roles: Sequence[str]) -> list[Prompt]:
    """The prompt's samples, shared out among the roles."""
    prompts, seed = [], prompt.seed
    for place, role in enumerate(roles[: prompt.samples]):
        samples = len(range(place, prompt.samples, len(roles)))
        prompts.append(replace(with_advice(prompt, shell.resources.text(role)), role=role, samples=samples, seed=seed))
        seed += samples
    return prompts or [prompt]


def with_advice(prompt: Prompt, advice: str) -> Prompt:
    *earlier, last = prompt.messages
    return replace(prompt, messages=(*earlier, replace(last, content=f"{last.content}\n{advice}".strip())))


def credits_in(
    matrix: "Matrix", winner: int, candidates: Iterable[tuple[str, str]], test_sets: Iterable[tuple[str, set[str]]]
) -> dict[str, float]:
    """Each role's share of candidates that do what the winner does, or of test sets that expose one that does not.

    Both come as sources, each with its role. Where nobody lost, the tests could earn nothing, and are not counted.
    """
    best = matrix.cells[winner]
    winning = {
        source
        for source, row in zip(matrix.candidates, matrix.cells, strict=True)
        if all(
            ours.passed == its.passed and (not ran(its) or same_behaviour(ours, its))
            for ours, its in zip(row, best, strict=True)
        )
    }
    exposing = {
        test.source
        for column, test in enumerate(matrix.tests)
        if best[column].passed and not all(row[column].passed for row in matrix.cells)
    }
    earned = defaultdict(list)
    for role, source in candidates:
        earned[role].append(source in winning)
    for role, sources in test_sets if winning != set(matrix.candidates) else ():
        earned[role].append(not exposing.isdisjoint(sources))
    return {role: fmean(marks) for role, marks in earned.items() if role}


def add_credits(shell: Shell, credits: Mapping[str, float]) -> None:
    records = _records(shell)
    with transaction(shell.home):
        for role, credit in credits.items():
            before = Record(**records.get(_key(shell, role)) or {})
            records.put(_key(shell, role), Record(before.credit + credit, before.tries + 1)._asdict())
        set_builds_since_new_role(shell, builds_since_new_role(shell) + 1)


def builds_since_new_role(shell: Shell) -> int:
    return int((_records(shell).get("builds") or {"count": 0})["count"])


def set_builds_since_new_role(shell: Shell, count: int) -> None:
    _records(shell).put("builds", {"count": count})


def _records(shell: Shell) -> Records:
    return Records(shell.home, "role credit")


def _key(shell: Shell, role: str) -> str:
    """A role with other words, or for another model, starts afresh."""
    return hashlib.sha256(ascii((shell.model.name, role, shell.resources.text(role))).encode()).hexdigest()[:16]
