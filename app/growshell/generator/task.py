"""A task: a spec, with the private request that it is built for and all that a build may use."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from growshell.data_manager.state.grants import Grant
from growshell.generator.search import Constraint
from growshell.generator.spec import Spec
from growshell.runner.data import Tables
from growshell.runner.replay import hidden_call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.services.web.hosts import hosts_in
from growshell.runner.tables.rows import Rows
from growshell_validators.assertions import call_test
from growshell_validators.matrix import Origin, Test
from growshell_validators.syntax import calls_input

PRIVATE = -1
"""The `sample` of a test that holds the user's values, and so stays out of git."""
_ROWS_FOR_A_MODEL = 4


@dataclass(frozen=True)
class RealCall:
    """The call of the spec's first function that the user wants made."""

    given: Mapping[str, Any]
    """The arguments as the user gave them."""
    arguments: Mapping[str, object]
    """The same, typed."""
    passed_on: frozenset[str] = frozenset()
    """The arguments that are earlier results, and so content rather than words of the request."""
    data: Tables = field(default_factory=dict)
    """The capability's stored rows. Each candidate gets a copy."""


@dataclass(frozen=True)
class Task:
    spec: Spec
    request: str
    program: Program
    grant: Grant = Grant()
    call: RealCall | None = None
    examples: tuple[Test, ...] = ()
    """The user's own. A winner must pass them."""
    notes: tuple[str, ...] = ()
    """What every prompt is told, such as the capabilities that can be imported."""
    current: str = ""
    """The module that candidates change. Empty for a new capability."""
    constraints: tuple[Constraint, ...] = ()
    """What a candidate must meet, besides the static checks."""
    on_reply: Constraint | None = None
    """What the reply that holds a candidate must meet."""
    needs_sample: bool = False
    """Whether the format of the user's content cannot be guessed."""
    characters: int = 1_500
    """How much of that content the model is shown."""
    has_strong_model: bool = False
    """Such a model needs no example of a reply, and fewer samples to start with."""
    question: str = ""
    """The request with all that it refers to, if programs written from that alone are to check the answer."""

    @property
    def given_hosts(self) -> set[str]:
        return hosts_in(self.call.given) if self.call else set()

    @property
    def uses_web(self) -> bool:
        return bool(self.spec.needs.hosts or self.given_hosts)

    @property
    def asks(self) -> bool:
        return self.spec.asks or calls_input(self.current)

    def real_test(self) -> Test | None:
        if self.call is None:
            return None
        signature, arguments = self.spec.main.signature, self.call.arguments
        if signature.uses_model:
            arguments = {name: _first_items(value) for name, value in arguments.items()}
        if signature.keeps_data:
            test = hidden_call(signature, arguments, self.call.data)
        else:
            test = call_test(signature, arguments, Origin.REQUEST)
        return replace(test, sample=PRIVATE)


def _first_items(value: object) -> object:
    """Of a table, since each candidate pays for its own calls of the model. One in doubt must stay whole."""
    is_whole = not isinstance(value, Rows) or any(receipt.doubts for receipt in value.receipts)
    return value[:_ROWS_FOR_A_MODEL] if isinstance(value, list) and not is_whole else value
