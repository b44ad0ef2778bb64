"""A new capability that the model thinks of, on a theme or for the library's mission."""

import builtins
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from growshell.data_manager.library.names import safe_name, safe_topic
from growshell.errors import BadInput, Declined
from growshell.evolution.build import order_for, proposal_for
from growshell.evolution.next_version import held_in
from growshell.gate.proposal import Proposal
from growshell.generator.bench import Bench
from growshell.generator.building import Build
from growshell.generator.spec import Spec, parse_signature
from growshell.leader.consulting import consult
from growshell.leader.proof import proved, rivals_for
from growshell.leader.request import Request
from growshell.leader.revising import values_written
from growshell.leader.routing import shortlist
from growshell.leader.understanding import Job
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.shell import Shell

IDEA = "new "
"""With a name after it, the journal's word for such an idea."""
_NEIGHBOURS = 12
_MOST_TRIED = 20
_FIELDS = ("description", "signature", "topic")


def think_of(shell: Shell, theme: str, mission: str, tried: Collection[str], seed: int) -> Spec:
    """The model is shown what the library has and which names were `tried`, and none of the user's requests."""
    near = shell.search.shortlist(f"{theme} {mission}", _NEIGHBOURS)
    schema = {
        "type": "object",
        "properties": {field: {"type": "string"} for field in _FIELDS},
        "required": list(_FIELDS),
        "additionalProperties": False,
    }

    def read(reply: dict[str, Any], _: bool) -> Spec:
        if not all(isinstance(reply.get(field), str) for field in _FIELDS):
            raise BadInput(f"give {', '.join(_FIELDS)}")
        if values := held_in(str(reply), values_written(theme)):
            raise BadInput(f"keep it general, without {values[0]}")
        signature = parse_signature(reply["signature"])
        name, description = (
            safe_name(signature.name, vars(builtins).__contains__),
            " ".join(reply["description"].split()),
        )
        return Spec(name, safe_topic(reply["topic"]), signature._replace(name=name), description[:300])

    messages = render("idea", theme=theme, mission=mission, near=near, tried=list(tried)[-_MOST_TRIED:])
    return consult(shell, Prompt("idea", messages, 300, 0.8, seed=seed, schema=schema), read, tries=2)


def built(shell: Shell, spec: Spec) -> Proposal:
    """Raises Declined if the build is not convincing, or if a stored function proves to do the same."""
    rivals = rivals_for(shell, Job(spec, {}), None, shortlist(shell, Request(spec.description)))
    order = order_for(shell, spec, spec.description, {}, None)
    with Bench(shell, order) as bench:
        build = Build(shell, order, bench)
        attempt = build.finish(build.next_round())
        if not attempt.accepted:
            raise Declined(attempt.tried)
        if rival := proved(shell, build, rivals):
            raise Declined(f"{rival.stored.entry.name} does that already.")
        proposal = proposal_for(shell, attempt, bench, "")
    return replace(proposal, request="", expectation=spec.description, idea=IDEA + spec.name)
