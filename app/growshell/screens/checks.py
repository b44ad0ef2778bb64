"""Whether a screen and its sentences fit the functions of their module."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from growshell.errors import BadInput
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.conversion import convert
from growshell.screens.declaration import Action, Panel
from growshell.screens.sentences import Sentence, wording_problem
from growshell_validators.signature import Signature

Part = Panel | Action | Sentence


def problem_of(part: Part, signatures: Sequence[Signature]) -> str:
    """Empty if it fits."""
    if isinstance(part, Panel) and part.records:
        return ""
    name = part.show if isinstance(part, Panel) else part.call
    signature = next((each for each in signatures if each.name == name), None)
    if signature is None:
        return f"there is no function {name!r}"
    if isinstance(part, Action):
        return _argument_problem(signature, part.arguments, [*part.from_row, *part.choices], may_ask=True)
    if isinstance(part, Sentence):
        return _argument_problem(signature, part.arguments, part.gaps) or wording_problem(part, signature)
    if signature.returns == "None":
        return f"{name} returns nothing for a panel to show"
    return _argument_problem(signature, part.arguments, [])


def _argument_problem(
    signature: Signature, fixed: Mapping[str, Any], others: Collection[str], may_ask: bool = False
) -> str:
    parameters = {parameter.name: parameter for parameter in signature.inputs}
    for name in (*fixed, *others):
        if name not in parameters:
            return f"{signature.name} has no parameter {name!r}"
    for name, parameter in parameters.items():
        if parameter.default is None and not may_ask and name not in (*fixed, *others):
            return f"nothing gives {signature.name} its {name}"
    for name, value in fixed.items():
        wanted = parse_type(parameters[name].annotation)
        # A header comes from a model or another library, and must not choose which of the user's files is opened.
        if wanted.is_path or wanted.is_rows or value is None or "://" in str(value):
            return f"{name} of {signature.name} cannot be fixed to a path, a URL or nothing"
        try:
            convert(wanted, value, None)
        except BadInput as error:
            return f"{name} of {signature.name}: {error}"
    return ""
