"""Now and then the model adds a role, which the next builds then try."""

from contextlib import suppress
from typing import Any

from growshell.errors import BadInput, Declined, ModelUnavailable, Waiting
from growshell.evolution.harness.overrides import files_for
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.generator.json_reply import Form, json_reply
from growshell.generator.roles import CODER, TESTER, builds_since_new_role, records_of, set_builds_since_new_role
from growshell.generator.spec import one_line
from growshell.models.interface import Prompt
from growshell.resources.catalog import kind_of
from growshell.resources.checks import problems_of
from growshell.resources.stored import revisions
from growshell.shell import Shell

MOST_ROLES = 8
"""Of a coder, and of a tester."""


class _Role(Form):
    name: str
    role: str


def add_role_if_due(shell: Shell) -> None:
    """The model sees only the other roles. A failure here is no failure of the request."""
    every = shell.tuned_settings.new_role_every
    if not every or builds_since_new_role(shell) < every:
        return
    set_builds_since_new_role(shell, 0)
    job = min(CODER, TESTER, key=lambda each: len(shell.resources.roles(each)))
    if len(shell.resources.roles(job)) >= MOST_ROLES:
        return
    with suppress(Declined, ModelUnavailable, Waiting):
        name, text = _written(shell, job)
        proposal = Proposal(
            (), f"Add the role {name}", files=files_for(shell, {name: text}), source="the roles' bandit"
        )
        submit(shell, proposal, only_propose=shell.settings.review_all)
        shell.notice(f"Builds will also try the new role {name}. To remove it: growshell harness rollback {name}")


def _written(shell: Shell, job: str) -> tuple[str, str]:
    roles = shell.resources.roles(job)

    def read(reply: dict[str, Any]) -> tuple[str, str]:
        form = _Role.model_validate(reply)
        name, text = f"{job}.{form.name.lower().removeprefix(f'{job}.')}", one_line(form.role) + "\n"
        if not kind_of(name) or name in roles or revisions(shell.library, name):
            raise BadInput("the name must be one word that has not been used")
        if problems := problems_of(name, text):
            raise BadInput(problems[0])
        return name, text

    messages = shell.resources.render("role", job=job, roles=roles, records=records_of(shell, job))
    return json_reply(shell, Prompt("role", messages, 300, 0.8, schema=_Role.model_json_schema()), read)
