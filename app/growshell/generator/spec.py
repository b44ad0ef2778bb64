"""What is to be built."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.sandbox.jobs import Program
from growshell_validators.matrix import ResultKind, Test
from growshell_validators.signature import Parameter, Signature


@dataclass(frozen=True)
class Spec:
    """General, and free of the user's values: all of it may go into git."""

    name: str
    topic: str
    signature: Signature
    description: str
    result_kind: ResultKind = ResultKind.EXACT
    needs: Needs = Needs()
    uses: tuple[str, ...] = ()
    """The capabilities that it may import."""

    @property
    def keeps_data(self) -> bool:
        return any(parameter.is_data for parameter in self.signature.parameters)

    @property
    def takes_paths(self) -> bool:
        return any(parse_type(parameter.annotation).is_path for parameter in self.signature.inputs)


@dataclass(frozen=True)
class Order:
    """A spec, with the private request that it is built for."""

    spec: Spec
    request: str
    given: Mapping[str, Any]
    """The request's arguments as the user gave them."""
    arguments: Mapping[str, object] | None
    """The same, typed. None if the request makes no call."""
    program: Program
    grant: Grant = Grant()
    examples: tuple[Test, ...] = ()
    background: tuple[str, ...] = ()
    """What every prompt may be told, such as the capabilities that can be imported."""
    needs_sample: bool = False
    """Whether the format of the user's content cannot be guessed."""
    current: str = ""
    """The module that candidates change. Empty for a new capability."""
    objection: Callable[[str], str] = lambda source: ""
    """Why a candidate cannot take part although it passes the static checks, or nothing."""
    passed_on: frozenset[str] = frozenset()
    """The arguments that are earlier results, and so content rather than words of the request."""

    @property
    def written(self) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if name not in self.passed_on}


def parse_signature(text: str) -> Signature:
    """A signature such as `area(width: float, height: float = 1) -> float`. Raises BadInput for any other text."""
    try:
        (function,) = ast.parse(f"def {text.strip().removeprefix('def ').rstrip(':')}: ...").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadInput(f"{text[:200]!r} is not a Python signature") from None
    if not isinstance(function, ast.FunctionDef) or function.args.vararg or function.args.kwarg:
        raise BadInput("the signature must name each of its parameters")
    named = [*function.args.posonlyargs, *function.args.args]
    defaults = [
        *[None] * (len(named) - len(function.args.defaults)),
        *function.args.defaults,
        *function.args.kw_defaults,
    ]
    parameters = [
        Parameter(
            name.arg, ast.unparse(name.annotation) if name.annotation else "", ast.unparse(default) if default else None
        )
        for name, default in zip([*named, *function.args.kwonlyargs], defaults, strict=True)
    ]
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise BadInput("each parameter needs a name of its own")
    if not function.returns or not all(parameter.annotation for parameter in parameters):
        raise BadInput("the signature needs a type for each parameter and for the result")
    signature = Signature(
        function.name,
        tuple(sorted(parameters, key=lambda each: each.default is not None)),
        ast.unparse(function.returns),
    )
    for parameter in signature.inputs:
        parse_type(parameter.annotation)
    return signature
