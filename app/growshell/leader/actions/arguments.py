"""From the arguments that a model wrote to those of a call. They are never rewritten."""

from collections.abc import Mapping
from typing import Any

from growshell.errors import BadInput
from growshell.front import Question
from growshell.leader.context import Context, Mistake
from growshell.runner.arguments.annotations import Type, parse_type
from growshell.runner.arguments.binding import Piped, missing
from growshell.runner.arguments.conversion import RELATIVE_DAYS, convert
from growshell.runner.arguments.written import is_written, leaves
from growshell_validators.signature import Signature

_REFERENCE = "$ref"


def references_in(value: object) -> list[str]:
    """The names of the results that a value stands for, as in {"$ref": "last"}."""
    if isinstance(value, dict):
        return [str(value[_REFERENCE])] if _REFERENCE in value else references_in(list(value.values()))
    if isinstance(value, list):
        return [name for item in value for name in references_in(item)]
    return []


def checked(context: Context, signature: Signature, arguments: Mapping[str, Any], asks: bool) -> dict[str, Any]:
    """The arguments, with the user's answer for each that is missing. Raises Mistake for one that does not fit.

    If the function `asks` questions, piped input may be their answers.
    """
    data = {parameter.name for parameter in signature.parameters if parameter.fixture}
    given = {name: value for name, value in arguments.items() if name not in data}
    check_types(signature, given)
    if context.request.piped and "-" not in given.values() and not (context.progress.steps or asks):
        raise Mistake('input is piped in, so one argument must be "-"')
    for parameter in missing(signature, given):
        label = parameter.name.replace("_", " ")
        question = Question(f"What is the {label} ({parameter.annotation})?", (), str(signature), "python", False)
        given[parameter.name] = typed_answer(context, question, label)
    return given


def check_types(signature: Signature, arguments: Mapping[str, Any]) -> None:
    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}
    for name, value in arguments.items():
        if name not in types:
            raise Mistake(f"{signature} has no parameter {name}")
        is_data = value == "-" or references_in(value) or types[name].is_path or types[name].is_rows
        if value is not None and not is_data:
            try:
                convert(types[name], value, None)
            except BadInput as error:
                raise Mistake(f"{name}: {error}") from None


def typed_answer(context: Context, question: Question, wanted: str) -> str:
    answer = context.shell.ask(question)
    if not answer:
        raise BadInput(f"Nothing was run, for want of the {wanted}. Ask again with it.")
    context.shell.answers[question.fingerprint] = answer
    context.progress.answers.append(answer)
    return answer


def filled(context: Context, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with piped input and earlier results in their places."""

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if isinstance(value, dict):
            return _referred_to(context, value) if _REFERENCE in value else {key: fill(value[key]) for key in value}
        return Piped(context.request.piped) if value == "-" and context.request.piped else value

    return {name: fill(value) for name, value in arguments.items()}


def _referred_to(context: Context, reference: Mapping[str, Any]) -> object:
    value: Any = context.result(str(reference[_REFERENCE]))
    keys = reference.get("at", [])
    for key in keys if isinstance(keys, list) else [keys]:
        try:
            value = value[key]
        except (LookupError, TypeError):
            raise Mistake(f"the result {reference[_REFERENCE]!r} has nothing at {key!r}") from None
    return value


def not_in_the_request(arguments: Mapping[str, Any], text: str) -> dict[str, Any]:
    """The arguments whose values the model took from somewhere else, or worked out."""
    found = {}
    for name, value in arguments.items():
        values = [leaf for leaf in leaves(value) if not isinstance(leaf, bool | None) and leaf != "-"]
        if not references_in(value) and not is_written(values, text):
            found[name] = value
    return found


def is_a_fixed_day(value: object) -> bool:
    return isinstance(value, str) and value.lower() not in (*RELATIVE_DAYS, "now")


def with_floats(signature: Signature, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """JSON writes 68.0 as 68. A remembered phrasing goes by the type, to know that 98.6 may stand in its place."""

    def typed(wanted: Type, value: Any) -> Any:
        if wanted.kind == "list" and isinstance(value, list):
            return [typed(wanted.items[0], item) for item in value]
        return float(value) if wanted.kind == "float" and type(value) is int and abs(value) < 2**53 else value

    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}
    return {name: typed(types[name], value) for name, value in arguments.items()}
