"""A spec: the module that is to be written."""

import ast
import builtins
import keyword
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.data_manager.library.names import safe_name
from growshell.errors import BadInput
from growshell.generator.json_reply import Form
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.known_packages import known_among
from growshell_validators.matrix import ResultKind
from growshell_validators.signature import Parameter, Signature
from growshell_validators.static import ALWAYS_ALLOWED
from growshell_validators.trees import module_tree

MOST_FUNCTIONS = 16
_LONGEST_TEXT = 3_000
_ALWAYS_INSTALLED = {*sys.stdlib_module_names, *ALWAYS_ALLOWED, "tzdata"}


@dataclass(frozen=True)
class FunctionSpec:
    signature: Signature
    description: str
    returns: str = ""
    """The shape of its result, where the type does not say it all."""
    raises: str = ""
    """When it refuses its input."""
    asks: bool = False
    """Whether it puts questions to the user, with `input`."""

    @property
    def name(self) -> str:
        return self.signature.name


@dataclass(frozen=True)
class Spec:
    name: str
    topic: str
    functions: tuple[FunctionSpec, ...]
    """The first is the one that the request calls."""
    description: str = ""
    """Of the module, if it is more than its first function."""
    records: str = ""
    """The tables and fields that it keeps in its data."""
    result_kind: ResultKind = ResultKind.EXACT
    needs: Needs = Needs()
    uses: tuple[str, ...] = ()
    """The capabilities that it may import."""

    @property
    def main(self) -> FunctionSpec:
        return self.functions[0]

    @property
    def signatures(self) -> list[Signature]:
        return [function.signature for function in self.functions]

    @property
    def keeps_data(self) -> bool:
        return any(signature.keeps_data for signature in self.signatures)

    @property
    def uses_model(self) -> bool:
        return any(signature.uses_model for signature in self.signatures)

    @property
    def asks(self) -> bool:
        return any(function.asks for function in self.functions)

    @property
    def is_stream(self) -> bool:
        return any(signature.is_stream for signature in self.signatures)

    @property
    def takes_paths(self) -> bool:
        types = [parse_type(each.annotation) for signature in self.signatures for each in signature.inputs]
        return any(kind.is_path for kind in types)

    @property
    def is_exact(self) -> bool:
        """Whether right programs give equal results."""
        return self.result_kind in (ResultKind.EXACT, ResultKind.CLOCK)


class FunctionForm(Form):
    """One function, as a model states it."""

    description: str = Field(min_length=1)
    signature: str = Field(json_schema_extra={"pattern": r'^[^{}"\\]+$'})
    """The pattern keeps a small model, after `list[int]`, from closing its JSON inside the text."""
    returns: str = ""
    raises: str = ""
    asks: bool = False

    def parsed(self) -> FunctionSpec:
        description, returns, raises = map(one_line, (self.description, self.returns, self.raises))
        return FunctionSpec(parse_signature(self.signature), description, returns, raises, self.asks)

    def parsed_as_new(self) -> FunctionSpec:
        """Under a name that pytest does not take for a test, and that hides no built-in from the function's body."""
        unclosed = self.signature.count("[") - self.signature.count("]")  # a small model runs `]` and `"` together
        name, bracket, rest = (self.signature.strip() + "]" * unclosed).removeprefix("def ").partition("(")
        name = safe_name(name, lambda each: hasattr(builtins, each))
        parameters = re.sub(r"\w+(?=\s*:)", lambda found: parameter_name(found[0]), rest)
        return self.model_copy(update={"signature": name + bracket + _with_types_as_meant(parameters)}).parsed()


def _with_types_as_meant(text: str) -> str:
    """A model writes `any` for any value, and `tuple[int]` for a tuple of any length."""
    text = re.sub(r"""("[^"]*"|'[^']*')|\bany\b(?!\s*:)""", lambda found: found[1] or "object", text)
    return re.sub(r"\b([tT]uple\[\w+)\]", r"\1, ...]", text)


def parameter_name(name: str) -> str:
    """A model may call one `from` or `class`."""
    return f"{name}_" if keyword.iskeyword(name) and name.islower() else name


def one_line(text: str) -> str:
    """Runs of spaces stay, since an example may be about them."""
    return re.sub(r"\s*[^\S ]\s*", " ", text.strip())[:_LONGEST_TEXT]


def needs_of(packages: Sequence[str], hosts: Sequence[str], secrets: Sequence[str], programs: Sequence[str]) -> Needs:
    """What a model asks for, in the form of a header. Raises BadInput for what no header could hold."""
    spelt = [next((known.name for known in known_among([name])), name) for name in packages]
    needs = Needs(
        packages=tuple(name for name in dict.fromkeys(spelt) if name.lower() not in _ALWAYS_INSTALLED),
        hosts=tuple(re.sub(r"^\w+://|/.*", "", host.lower()) for host in hosts),
        secrets=tuple(secrets),
        programs=tuple(programs),
    )
    return read_needs(with_needs("", needs))


def parse_signature(text: str) -> Signature:
    """A signature such as `area(width: float, height: float = 1) -> float`. Raises BadInput for any other text."""
    try:
        (function,) = module_tree(f"def {text.strip().removeprefix('def ').rstrip(':')}: ...").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadInput(f"{text[:200]!r} is not a Python signature") from None
    if not isinstance(function, ast.FunctionDef) or function.args.vararg or function.args.kwarg:
        raise BadInput("the signature must name each of its parameters")
    parameters = _parameters(function.args)
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise BadInput("each parameter needs a name of its own")
    if not function.returns or not all(parameter.annotation for parameter in parameters):
        raise BadInput("the signature needs a type for each parameter and for the result")
    parameters.sort(key=lambda parameter: parameter.default is not None)
    signature = Signature(function.name, tuple(parameters), ast.unparse(function.returns))
    for parameter in signature.inputs:
        parse_type(parameter.annotation)
    return signature


def _parameters(arguments: ast.arguments) -> list[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = [None] * (len(positional) - len(arguments.defaults))
    defaults = [*required, *arguments.defaults, *arguments.kw_defaults]
    parameters = []
    for node, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True):
        annotation = ast.unparse(node.annotation) if node.annotation else ""
        parameters.append(Parameter(node.arg, annotation, ast.unparse(default) if default else None))
    return parameters
