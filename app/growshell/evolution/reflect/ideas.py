"""A new capability that the model thinks of, on a theme or for the library's mission."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from growshell.data_manager.library.names import safe_topic
from growshell.errors import Declined
from growshell.evolution.build import proposal_for, task_for
from growshell.gate.proposal import Proposal
from growshell.generator.build import Build
from growshell.generator.equivalence import matches_by_type, proved_match
from growshell.generator.json_reply import Form, json_reply
from growshell.generator.spec import FunctionForm, Spec
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.functions import functions_of
from growshell.shell import Shell

IDEA = "new "
"""With a name after it, the journal's word for such an idea."""
_NEIGHBOURS = 12
_MOST_TRIED = 20


class _Idea(Form):
    description: str
    signature: str
    topic: str


def think_of(shell: Shell, theme: str, mission: str, tried: Collection[str], seed: int) -> Spec:
    """The model is shown what the library has and which names were `tried`, and none of the user's requests."""
    near = shell.search.shortlist(f"{theme} {mission}", _NEIGHBOURS)
    messages = render("idea", theme=theme, mission=mission, near=near, tried=list(tried)[-_MOST_TRIED:])
    return json_reply(shell, Prompt("idea", messages, 300, 0.8, seed=seed, schema=_Idea.model_json_schema()), _spec_in)


def _spec_in(reply: dict[str, Any]) -> Spec:
    idea = _Idea.model_validate(reply)
    function = FunctionForm(description=idea.description, signature=idea.signature).parsed_as_new()
    return Spec(function.name, safe_topic(idea.topic), (function,))


def built(shell: Shell, spec: Spec) -> Proposal:
    """Raises Declined if the build is not convincing, or if a stored function proves to do the same."""
    description = spec.main.description
    matches = matches_by_type(shell, spec, functions_of(shell.search.shortlist(description)))
    with Build(shell, task_for(shell, spec, description)) as build:
        attempt = build.finish()
        if not attempt.accepted:
            raise Declined(attempt.tried)
        if match := proved_match(shell, build, matches):
            raise Declined(f"{match.stored.entry.name} does that already.")
        proposal = proposal_for(shell, attempt, build.matrix, "")
    return replace(proposal, request="", expectation=description, idea=IDEA + spec.name)
